//! The walk through the sequences of victims, for one batch of rows and one stretch of columns.

use std::ops::Range;

use super::jumps::{KINDS, can_take};
use super::paths::{BATCH_ROWS, Batch, Path};
use super::prey::Source;
use super::priorities::Priorities;
use super::run_ups::RunUps;
use super::scoring::Scoring;
use super::survivors::Survivors;
use super::trail::Trail;
use crate::game::{Kind, Rules, Square, SquareSet};
use crate::matrix::{Aligned, Chunk, Simd, Words, ones};
use crate::solver::axis::Axis;

/// The most words that are worked on at once, and the most that are quicker one by one.
const WIDE: usize = 8;
const NARROW: usize = 2;

/// What all walks of a section share.
pub(super) struct CaptureTree<'a, T> {
    pub own: &'a Axis,
    pub foe_has_runs: bool,
    pub priorities: Priorities,
    pub survivors: &'a [Survivors<'a, T>],
}

/// The captures that have jumped one sequence of squares, with one kind of victim on each. All kinds share their paths.
struct Node<'a, T> {
    survivors: &'a Survivors<'a, T>,
    /// Those of their columns that the stretch leads to.
    columns: Range<usize>,
    sequence: usize,
    /// The kind of the last one.
    victim: Option<Kind>,
    /// Whether a man may take them all.
    men_may: bool,
}

/// A node whose captures end here.
struct Stopping<'a, 'p, T> {
    node: Node<'a, T>,
    step: usize,
    paths: &'p [Path],
}

pub(super) struct Walk<'a, S, V: Scoring> {
    simd: S,
    tree: &'a CaptureTree<'a, V::Table>,
    rules: &'static Rules,
    batch: Batch<'a>,
    /// The sheets, and then the keys of each column of the stretch.
    memory: Words,
    columns: usize,
    /// The current nodes come last, after those that they came from. Each has the step of its own number in the
    /// `trail`.
    nodes: Vec<Node<'a, V::Table>>,
    trail: Trail<'a>,
    run_ups: RunUps,
    /// By row: the columns in which the current path must go on. It is 0 between paths.
    going_on: Aligned<[Chunk<WIDE>; BATCH_ROWS]>,
    /// Lists of paths by the square that they jump, for nodes to borrow.
    spare_lists: Vec<Vec<Vec<Path>>>,
}

impl<'a, S: Simd, V: Scoring> Walk<'a, S, V> {
    /// A walk for stretches of up to `words`.
    pub fn new(simd: S, tree: &'a CaptureTree<'a, V::Table>, words: usize) -> Self {
        let columns = 64 * words;
        let bytes = columns * size_of::<V::Keys>() + WIDE * size_of::<V::Sheet>();
        Self {
            simd,
            tree,
            rules: tree.own.variant.rules(),
            batch: Batch::new(tree.own),
            memory: Words::zeroed(bytes / 8),
            columns,
            nodes: Vec::new(),
            trail: Trail::new(tree.foe_has_runs),
            run_ups: RunUps::default(),
            going_on: Aligned([Chunk::ZERO; BATCH_ROWS]),
            spare_lists: Vec::new(),
        }
    }

    /// The key of the best capture in each column of these `words`, and on to a whole chunk, for the rows of a
    /// `batch`. Cells that are not positions mean nothing. The caller must leave them all 0 again.
    #[inline(always)]
    pub fn keys(&mut self, batch: usize, words: Range<usize>) -> &mut [V::Keys] {
        self.batch.set(batch);
        self.trail.start(64 * words.start..64 * words.end);
        self.columns = 64 * words.len().next_multiple_of(WIDE);
        let starts: Vec<Path> = self.batch.starts().collect();
        self.nodes.clear();
        self.nodes.push(Node {
            survivors: &self.tree.survivors[0],
            columns: 64 * words.start..64 * words.end,
            sequence: Priorities::NO_SEQUENCE,
            victim: None,
            men_may: true,
        });
        // A node has one priority.
        let apart = self.tree.priorities.depend_on_the_piece();
        for paths in starts.chunk_by(|first, second| !apart || first.piece == second.piece) {
            self.visit(0, paths);
        }
        split::<V>(&mut self.memory, self.columns).0
    }

    /// Follows the `paths` of the nodes from the `first` on.
    #[inline(always)]
    fn visit(&mut self, first: usize, paths: &[Path]) {
        self.simd.run(
            #[inline(always)]
            || {
                for step in first.max(1)..self.nodes.len() {
                    let node = Node { columns: self.nodes[step].columns.clone(), ..self.nodes[step] };
                    self.stop(&Stopping { node, step, paths });
                }
                if self.nodes[first].survivors.army.pieces() == 1 {
                    self.take_the_last(first, paths);
                } else {
                    self.take_another(first, paths);
                }
            },
        );
    }

    #[inline(always)]
    fn take_another(&mut self, first: usize, paths: &[Path]) {
        let end = self.nodes.len();
        let mut lists = self.spare_lists.pop().unwrap_or_else(|| vec![Vec::new(); Square::COUNT]);
        let squares = self.nodes[first..].iter().flat_map(|node| node.survivors.squares);
        let targets = squares.fold(SquareSet::EMPTY, |all, squares| all | squares);
        let mut reached = SquareSet::EMPTY;
        for path in paths {
            self.batch.each_jump(
                path,
                #[inline(always)]
                |target, next| {
                    if targets.contains(target) {
                        lists[target.index()].push(next);
                        reached = reached.with(target);
                    }
                },
            );
        }
        for target in reached {
            (first..end).for_each(
                #[inline(always)]
                |step| self.take(step, target),
            );
            let paths = &mut lists[target.index()];
            if self.nodes.len() > end {
                if first == 0 {
                    self.run_ups.take_from(&self.batch, paths);
                }
                let was_empty = self.batch.block(target);
                self.visit(end, paths);
                self.batch.unblock(target, was_empty);
                self.nodes.truncate(end);
                self.trail.truncate(end);
            }
            paths.clear();
        }
        self.spare_lists.push(lists);
    }

    /// Adds the nodes that the one of this `step` makes by taking a piece on `target`.
    #[inline(always)]
    fn take(&mut self, step: usize, target: Square) {
        let Node { survivors, sequence, men_may, .. } = self.nodes[step];
        for victim in KINDS.into_iter().filter(|&victim| survivors.squares[victim as usize].contains(target))
        {
            let Some((left, removals)) = &survivors.after[victim as usize] else { continue };
            let removals = &removals[target.index()];
            let columns = removals.left_of(&self.nodes[step].columns);
            if !columns.is_empty() {
                self.trail.push(step, removals, columns.clone());
                self.nodes.push(Node {
                    survivors: &self.tree.survivors[*left],
                    columns,
                    sequence: Priorities::extend(sequence, victim),
                    victim: Some(victim),
                    men_may: men_may && can_take(self.rules, Kind::Man, victim),
                });
            }
        }
    }

    /// Takes the only piece that is left, whose lanes are simply its squares.
    #[inline(always)]
    fn take_the_last(&mut self, first: usize, paths: &[Path]) {
        let board = self.rules.board;
        // By target and by the kind that jumps it.
        let mut rows = [[0u64; 2]; Square::COUNT];
        let mut targets = SquareSet::EMPTY;
        for path in paths {
            self.batch.each_jump(
                path,
                #[inline(always)]
                |target, next| {
                    rows[target.index()][next.jumper as usize] |= next.rows;
                    targets = targets.with(target);
                },
            );
        }
        let (keys, _) = split::<V>(&mut self.memory, self.columns);
        let simd = self.simd;
        let rank = self.tree.priorities.last_rank(paths[0].piece);
        let wins = self.tree.priorities.last_wins;
        for (step, node) in self.nodes.iter().enumerate().skip(first) {
            let victim = if node.survivors.army.men == 1 { Kind::Man } else { Kind::King };
            let men_may = node.men_may && can_take(self.rules, Kind::Man, victim);
            // A man is never on its last row.
            let first_square = usize::from(node.survivors.army.men) * board.width() / 2;
            let columns = SquareSet::first(node.columns.end.min(board.squares()))
                - SquareSet::first(node.columns.start);
            for target in targets & board.turn_set(SquareSet(columns.0 << first_square) & board.all()) {
                let column = board.turn_square(target).index() - first_square;
                let [by_men, by_kings] = rows[target.index()];
                let rows = if men_may { by_men | by_kings } else { by_kings };
                let rows = self.run_ups.with_further_rows(&self.batch, rows, target);
                self.trail.put_back(
                    step,
                    column / 64,
                    1 << (column % 64),
                    #[inline(always)]
                    |_, place| V::finish(simd, &mut keys[place], rows, rank, wins),
                );
            }
        }
    }

    /// Raises the keys to the values of the captures that end with the last victim of `node`.
    #[inline(always)]
    fn stop(&mut self, stopping: &Stopping<'a, '_, V::Table>) {
        let node = &stopping.node;
        let survivors = node.survivors;
        let mut word = node.columns.start / 64;
        let end = node.columns.end.div_ceil(64);
        while word < end {
            let lane = survivors.first_lane + 64 * word as u64;
            let mut sources =
                survivors.tables.each_ref().map(|prey| prey.as_ref().map(|prey| Source::new(prey, lane)));
            let words = sources.iter().flatten().fold(end - word, |words, source| words.min(source.words));
            if words <= NARROW {
                self.stop_words::<1>(stopping, word..word + 1, &mut sources);
                word += 1;
            } else {
                self.stop_words::<WIDE>(stopping, word..word + words.min(WIDE), &mut sources);
                word += words.min(WIDE);
            }
        }
    }

    /// [`Walk::stop`] for up to `W` words that lie in one section of each of the `sources`.
    #[inline(always)]
    fn stop_words<const W: usize>(
        &mut self,
        Stopping { node, step, paths }: &Stopping<'a, '_, V::Table>,
        words: Range<usize>,
        sources: &mut [Option<Source<'a, V::Table>>; 2],
    ) {
        let empty = &*node.survivors.empty;
        let mut used = Chunk::<W>::ZERO;
        for (used, word) in used.0.iter_mut().zip(words.clone()) {
            *used = lanes_below(node.columns.end, word) & !lanes_below(node.columns.start, word);
        }
        // Taking the last piece wins, so it outranks a stop anyway.
        let checks_stops = !self.tree.priorities.prefer_longer && node.survivors.army.pieces() > 1;
        let stops_at_once = self.rules.stops_behind_king && node.victim == Some(Kind::King);
        let mut columns = Chunk::ZERO;
        let mut all_rows = 0;
        for path in paths.iter().filter(|path| node.men_may || path.jumper == Kind::King) {
            let mut open = used;
            for square in path.crossed {
                open = open & empty.chunk(square.index(), words.start);
            }
            if !open.any() {
                continue;
            }
            let mut hindered_rows = 0;
            if checks_stops {
                hindered_rows = self.find_going_on(node, path, words.start, &mut open);
            }
            columns = columns | open;
            all_rows |= path.rows;
            let kind = self.batch.ends_as(path);
            let source =
                sources[usize::from(kind != path.piece)].as_mut().expect("the needs cover every capture");
            let (_, sheets) = split::<V>(&mut self.memory, self.columns);
            let mut landing = path.at();
            let mut rows = path.rows;
            for passed in 0.. {
                let lanes = self.batch.lanes_after(path, kind, landing);
                for row in ones(rows) {
                    let open = open & !self.going_on.0[row % BATCH_ROWS].resized();
                    let (table, from) = source.row(lanes.of(row));
                    V::gather(self.simd, sheets, row, open, table, [from, source.word]);
                }
                let Some(next) = self.batch.next_landing(path, passed, rows).filter(|_| !stops_at_once)
                else {
                    break;
                };
                (landing, rows) = next;
                open = open & empty.chunk(landing.index(), words.start);
            }
            ones(hindered_rows).for_each(|row| self.going_on.0[row % BATCH_ROWS] = Chunk::ZERO);
        }
        let (_, sheets) = split::<V>(&mut self.memory, self.columns);
        for (nearest, squares) in self.run_ups.of(&self.batch, all_rows) {
            let mut clear = Chunk::<W>::FULL;
            for start in squares {
                clear = clear & empty.chunk(start.index(), words.start);
                let rows = self.batch.with_king_on(start);
                ones(rows).for_each(|row| V::copy(self.simd, sheets, [nearest, row], clear));
                all_rows |= rows;
            }
        }
        let rank = self.tree.priorities.rank(paths[0].piece, node.sequence);
        self.raise([*step, words.start], all_rows, columns, rank);
    }

    /// Raises the keys to the values under `rank` that the sheets have in these `rows` and `columns`, of the words of a
    /// `step` from `word` on. It clears the sheets.
    #[inline(always)]
    fn raise<const W: usize>(&mut self, [step, word]: [usize; 2], rows: u64, columns: Chunk<W>, rank: u16) {
        let (keys, sheets) = split::<V>(&mut self.memory, self.columns);
        if W == 1 && rows.count_ones() * columns.0[0].count_ones() <= V::FEW_CELLS {
            let sheet = &mut sheets[0];
            self.trail.put_back(
                step,
                word,
                columns.0[0],
                #[inline(always)]
                |column, place| {
                    let keys = &mut keys[place];
                    for row in ones(rows) {
                        V::raise_one(keys, sheet, [row % BATCH_ROWS, column], rank);
                    }
                },
            );
            ones(rows).for_each(|row| V::clear(sheet, row % BATCH_ROWS));
        } else if rows != 0 {
            V::raise(self.simd, keys, sheets, columns, rank, (&mut self.trail, step, word));
        }
    }

    /// Finds the columns in which `path` must go on, from any landing square. It takes them out of `open` where that
    /// holds for all its rows. Otherwise it adds them to `going_on`, and gives the rows that it has added to.
    #[inline(always)]
    fn find_going_on<const W: usize>(
        &mut self,
        node: &Node<'a, V::Table>,
        path: &Path,
        word: usize,
        open: &mut Chunk<W>,
    ) -> u64 {
        let Survivors { empty, holding, .. } = node.survivors;
        let going_on = &mut self.going_on.0;
        let mut added = 0;
        self.batch.each_jump(
            path,
            #[inline(always)]
            |target, next| {
                let mut columns = holding[Kind::Man as usize].chunk(target.index(), word);
                if can_take(self.rules, next.jumper, Kind::King) {
                    columns = columns | holding[Kind::King as usize].chunk(target.index(), word);
                }
                for square in next.crossed.without(target) - path.crossed {
                    columns = columns & empty.chunk(square.index(), word);
                }
                if next.rows == path.rows {
                    *open = *open & !columns;
                    return;
                }
                added |= next.rows;
                for row in ones(next.rows) {
                    let going_on = &mut going_on[row % BATCH_ROWS].0;
                    (Chunk::load(going_on, 0) | columns).store(going_on, 0);
                }
            },
        );
        added
    }
}

/// The keys of so many `columns`, and the sheets, in a walk's memory.
#[inline(always)]
fn split<V: Scoring>(memory: &mut [u64], columns: usize) -> (&mut [V::Keys], &mut [V::Sheet]) {
    let (sheets, keys) = memory.split_at_mut(WIDE * size_of::<V::Sheet>() / 8);
    let keys = &mut keys[..columns * size_of::<V::Keys>() / 8];
    (bytemuck::cast_slice_mut(keys), bytemuck::cast_slice_mut(sheets))
}

/// The lanes of `word` that come before `end`.
#[inline(always)]
fn lanes_below(end: usize, word: usize) -> u64 {
    !u64::MAX.unbounded_shl(end.saturating_sub(64 * word).min(64) as u32)
}
