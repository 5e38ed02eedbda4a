//! Carrying out one task: fetching its inputs, solving and coding.

use std::ops::Range;
use std::sync::Arc;

use super::digests::Digests;
use super::{Task, code};
use crate::codec::Coded;
use crate::index::Section;
use crate::matrix::{BitMatrix, Pick, Simd, with_simd};
use crate::sections::{Leaves, Sections};
use crate::solver::captures::{Pass, quiet_and_capturing};
use crate::solver::needs::Rows;
use crate::solver::ply::Escapes;
use crate::solver::results::{self, Player};
use crate::solver::{
    Axes, AxisPair, Captures, Counts, Crew, Decided, Gains, InnerManMoves, Planes, QuietMoves, Values, dtc,
    dtw, folded,
};
use crate::store::{Metric, NewSection, Summary, TableError, assemble};

/// The bytes of the file of `task`, whose needs must all be finished. Its results also go to any `digests`.
pub(super) fn make(
    sections: &Sections,
    Task { unit, metric }: Task,
    digests: Option<&Digests>,
) -> Result<Vec<u8>, TableError> {
    let pair = AxisPair::of_unit(sections.cutter(), unit);
    let made = with_simd!(sections.kernel, simd => {
        let maker = Maker { simd, sections, crew: sections.crew(), digests, sides: pair.both_ways() };
        match metric {
            Metric::Wld if folded::is_folded(sections.cutter(), unit.balance) => maker.folded_results()?,
            Metric::Wld => maker.results()?,
            Metric::Dtc => maker.dtc(None)?,
            Metric::Limit(plies) => maker.dtc(Some(plies))?,
            Metric::Dtw => maker.dtw()?,
        }
    });
    Ok(assemble(sections.cutter(), unit, metric, &made))
}

/// Makes the sections of one unit.
pub(super) struct Maker<'a, S> {
    pub simd: S,
    pub sections: &'a Sections,
    pub crew: Crew<'a>,
    pub digests: Option<&'a Digests>,
    /// The unit with each side to move.
    pub sides: Vec<Axes<'a>>,
}

impl<'a, S: Simd> Maker<'a, S> {
    fn results(&self) -> Result<Vec<NewSection>, TableError> {
        let captures = |side: usize| self.sections.captures(self.sides[side], Metric::Wld);
        let (players, decided) = self.players(Metric::Wld, InnerManMoves::Steps, captures)?;
        let solved = results::solve(self.simd, &self.crew, &players, decided);
        for ((&axes, (planes, _)), player) in self.sides.iter().zip(&solved).zip(&players) {
            self.hash(axes, |lanes| {
                let [lost, not_won] = planes.band(self.simd, lanes.clone());
                let [rows, words] = [lanes, 0..axes.foe.width()].map(|range| [range]);
                [lost, not_won, player.quiet.picked(Pick { rows: &rows, words: &words })]
            });
        }
        self.code_results(Metric::Wld, players, solved)
    }

    fn hash(&self, axes: Axes, band: impl Fn(Range<usize>) -> [BitMatrix; 3]) {
        if let Some(digests) = self.digests {
            digests.add(axes.section, Leaves::in_bands(self.simd, axes, band));
        }
    }

    /// They are too large to keep, so whatever needs some of them restores those from the file.
    fn folded_results(&self) -> Result<Vec<NewSection>, TableError> {
        let kernel = self.sections.kernel;
        let player = |&axes: &Axes<'a>| {
            let pass =
                Pass::new(kernel, axes).ready(self.sections.intake, self.sections.prey(Metric::Wld))?;
            Ok(folded::Player::new(kernel, axes, pass))
        };
        let players = self.sides.iter().map(player).collect::<Result<Vec<_>, TableError>>()?;
        self.sections.cache.shrink();
        let solved = folded::solve(self.simd, &players);
        drop(players);
        let code = |(&axes, results): (&Axes, folded::Results)| {
            self.hash(axes, |lanes| {
                let [quiet, _] = quiet_and_capturing(self.simd, &axes.own.band(lanes.clone()), axes.foe);
                let [lost, not_won] = results.band(self.simd, lanes);
                [lost, not_won, quiet]
            });
            code::results_in_bands(self.simd, axes, |lanes| results.band(self.simd, lanes))
        };
        Ok(self.sides.iter().zip(solved).map(code).collect())
    }

    /// The dtc or, with a `limit`, the results under that and their dtc.
    fn dtc(&self, limit: Option<u16>) -> Result<Vec<NewSection>, TableError> {
        let metric = limit.map_or(Metric::Wld, Metric::Limit);
        let results = self.sides.iter().map(|axes| self.sections.planes(axes.section, Metric::Wld));
        let results = results.collect::<Result<Vec<_>, _>>()?;
        let results: Vec<&Planes> = results.iter().map(Arc::as_ref).collect();
        let (players, decided) = self.players(metric, InnerManMoves::Exits, |side| match limit {
            Some(_) => self.sections.captures(self.sides[side], metric),
            None => Ok(dtc::known_captures(self.simd, self.sides[side], results[side])),
        })?;
        let last_ply = limit.unwrap_or(u16::MAX).min(u16::MAX - 1);
        let (solved, plies) = dtc::solve(self.simd, &self.crew, (&players, &decided), &results, last_ply);
        drop(decided);
        let coded = self.code_dtc(&solved, &plies);
        let distances = self.with_summaries(plies.into_iter().map(|plies| plies.summary), coded);
        if limit.is_none() {
            return Ok(distances);
        }
        let counts: Vec<Counts> =
            solved.iter().zip(&self.sides).map(|(planes, &axes)| planes.counts(axes)).collect();
        let mut made = self.code_results(metric, players, solved.into_iter().zip(counts).collect())?;
        made.extend(distances);
        Ok(made)
    }

    fn dtw(&self) -> Result<Vec<NewSection>, TableError> {
        let fetch = |section, pick: Option<Pick>| Ok(self.sections.gains(section)?.narrowed(pick));
        let mut players = Vec::new();
        let mut scores = Vec::new();
        let moves =
            self.quiet_moves(InnerManMoves::Steps, |next, rows| self.sections.rows_of_gains(next, rows))?;
        for (moves, &axes) in moves.into_iter().zip(&self.sides) {
            let (quiet, of_captures) = self.sections.pass(axes).scores(fetch)?;
            self.sections.cache.shrink();
            players.push(dtw::Player { moves, quiet });
            scores.push(of_captures);
        }
        let (gains, summaries) = dtw::solve(self.simd, &self.crew, &players, scores);
        let quiet: Vec<BitMatrix> = players.into_iter().map(|player| player.quiet).collect();
        let code = |((axes, gains), quiet): ((&Axes, Gains), &BitMatrix)| {
            let gains = self.sections.keep_solved(axes.section, Metric::Dtw, gains);
            code::dtw(self.sections.kernel, &gains, quiet)
        };
        let coded = self.sides.iter().zip(gains).zip(&quiet).map(code).collect();
        Ok(self.with_summaries(summaries.into_iter(), coded))
    }

    fn code_dtc(&self, solved: &[Planes], plies: &[dtc::Plies]) -> Vec<Coded> {
        let simd = self.simd;
        let lost: Vec<BitMatrix> = solved.iter().map(|planes| planes.lost.transposed(simd)).collect();
        let sources = plies.iter().zip(&lost).map(|(plies, lost)| code::Distances {
            size: [lost.rows() / 64, lost.width()],
            lanes: move |word: usize| plies.lanes(simd, word),
            lost: |word: usize| lost.words()[word],
        });
        code::distances(self.sections.kernel, simd, &sources.collect::<Vec<_>>(), true)
    }

    /// The sections of distances, whose `summaries` still lack their positions.
    fn with_summaries(&self, summaries: impl Iterator<Item = Summary>, coded: Vec<Coded>) -> Vec<NewSection> {
        let positions = self.positions();
        let section = |(summary, coded)| NewSection { summary: Summary { positions, ..summary }, coded };
        summaries.zip(coded).map(section).collect()
    }

    /// Each side has as many.
    fn positions(&self) -> u64 {
        self.sides[0].positions(self.simd)
    }

    fn quiet_moves<T: Send + Sync>(
        &self,
        inner: InnerManMoves,
        fetch: impl Fn(Section, Rows) -> Result<Arc<T>, TableError>,
    ) -> Result<Vec<QuietMoves<'a, T>>, TableError> {
        self.sides.iter().map(|&axes| QuietMoves::new(self.sections.kernel, axes, inner, &fetch)).collect()
    }

    /// The large inputs are fetched first, so that restoring them does not add to the unit's own planes.
    pub fn players(
        &self,
        metric: Metric,
        inner: InnerManMoves,
        captures: impl Fn(usize) -> Result<Captures, TableError>,
    ) -> Result<(Vec<Player<'a>>, Vec<Decided>), TableError> {
        let moves =
            self.quiet_moves(inner, |next, rows| self.sections.rows_of_planes((next, metric), rows))?;
        let player = |(side, moves)| {
            let (quiet, decided) = captures(side)?.split();
            Ok((Player { moves, quiet }, decided))
        };
        moves.into_iter().enumerate().map(player).collect()
    }

    fn code_results(
        &self,
        metric: Metric,
        players: Vec<Player>,
        solved: Vec<(Planes, Counts)>,
    ) -> Result<Vec<NewSection>, TableError> {
        let (solved, counts): (Vec<_>, Vec<_>) = solved.into_iter().unzip();
        let keep = |(axes, planes): (&Axes, Planes)| self.sections.keep_solved(axes.section, metric, planes);
        let solved: Vec<Arc<Planes>> = self.sides.iter().zip(solved).map(keep).collect();
        let fetch = |section: Section, rows| match self.sides.iter().position(|axes| axes.section == section)
        {
            Some(side) => Ok(solved[side].clone()),
            None => self.sections.rows_of_planes((section, metric), rows),
        };
        let positions = self.positions();
        let mut made = Vec::new();
        // One side at a time, since each takes several planes. The moves keep their sections in memory, which leaving out
        // threats reads again.
        for (side, Player { moves, quiet }) in players.into_iter().enumerate() {
            let axes = self.sides[side];
            let escapes = || Escapes::of(self.simd, axes, &moves.lists, fetch);
            let coded = code::results(self.simd, axes, metric, &solved[side], &quiet, escapes)?;
            made.push(NewSection { summary: code::summary(positions, counts[side]), coded });
        }
        Ok(made)
    }
}
