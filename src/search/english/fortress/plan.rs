//! The endings that captures lead to, and the placements that each side has in them.

use std::collections::HashSet;
use std::hash::BuildHasherDefault;

use super::placement::{Placement, Role, singles};
use crate::game::SquareSet;
use crate::index::subsets;
use crate::probe::Premixed;

/// With more attackers than this, an ending in which the defender has fallen behind costs too much to solve whole.
const SMALL_ARMY: usize = 3;
/// After an exchange the defender needs room, so it may go so many steps from where captures leave it.
const ROAMING_STEPS: usize = 2;

type Placements = HashSet<Placement, BuildHasherDefault<Premixed>>;

/// The pieces of each role.
pub(super) type Pieces = [usize; 2];

/// What is worked out of an ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Whole,
    /// The defender has fallen behind, and is taken to lose unless it captures at once.
    Recaptures,
}

pub(super) struct Ending {
    pub pieces: Pieces,
    pub scope: Scope,
    pub rows: Vec<Placement>,
}

/// Every placement that a side can reach from `start`, by one less than its pieces.
pub(super) fn reachable(start: Placement, role: Role) -> Vec<Vec<Placement>> {
    let mut sets_of_men = vec![start.men()];
    let mut known = HashSet::from([start.men()]);
    let mut next = 0;
    while let Some(&pieces) = sets_of_men.get(next) {
        let men = Placement { pieces, kings: 0 };
        let moved = men.stepped(role).chain(men.jumped(role));
        for after in moved.chain(singles(pieces).map(|man| men.without(man))) {
            if known.insert(after.men()) {
                sets_of_men.push(after.men());
            }
        }
        next += 1;
    }
    let with_pieces = |pieces: usize| {
        let mut placements = Vec::new();
        for &men in &sets_of_men {
            let Some(kings) = pieces.checked_sub(men.count_ones() as usize) else { continue };
            let sets = subsets(SquareSet((!men).into()), kings).map(|kings| kings.0 as u32);
            placements.extend(sets.map(|kings| Placement { pieces: men | kings, kings }));
        }
        placements
    };
    (1..=start.count()).map(with_pieces).collect()
}

/// The endings that captures lead to from the one of these `pieces` and `rows`, and that one last. Each needs only those
/// before it. If the defender falls two more pieces behind, it is taken to lose.
pub(super) fn endings(pieces: Pieces, rows: Vec<Placement>) -> Vec<Ending> {
    let [most_attackers, most_defenders] = pieces;
    let surplus = most_attackers.saturating_sub(most_defenders);
    let mut endings = vec![Ending { pieces, scope: Scope::Whole, rows }];
    for attackers in (1..=most_attackers).rev() {
        for defenders in (1..=most_defenders).rev().skip(usize::from(attackers == most_attackers)) {
            let scope = match attackers.saturating_sub(defenders + surplus) {
                0 => Scope::Whole,
                1 if attackers <= SMALL_ARMY => Scope::Whole,
                1 => Scope::Recaptures,
                _ => continue,
            };
            let pieces = [attackers, defenders];
            let mut rows = left_by_captures(&endings, pieces);
            if scope == Scope::Whole && defenders <= attackers {
                for _ in 0..ROAMING_STEPS {
                    let steps = Vec::from_iter(rows.iter().flat_map(|row| row.stepped(Role::Defender)));
                    rows.extend(steps);
                }
            }
            endings.push(Ending { pieces, scope, rows: Vec::from_iter(rows) });
        }
    }
    endings.reverse();
    endings
}

/// The rows that one jump leaves of those in the `larger` endings. After its own jump the defender may go back.
fn left_by_captures(larger: &[Ending], [attackers, defenders]: Pieces) -> Placements {
    let rows_of =
        |pieces: Pieces| larger.iter().filter(move |it| it.pieces == pieces).flat_map(|it| &it.rows);
    let mut rows = Placements::default();
    for row in rows_of([attackers + 1, defenders]) {
        rows.insert(*row);
        rows.extend(row.jumped(Role::Defender));
    }
    for row in rows_of([attackers, defenders + 1]) {
        rows.extend(singles(row.pieces).map(|victim| row.without(victim)));
    }
    rows
}
