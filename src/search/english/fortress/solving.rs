//! Solving the endings of a plan, from the smallest up.

use std::sync::atomic::{AtomicBool, Ordering};

use super::axis::Axis;
use super::captures::{Aftermath, Captures};
use super::placement::Role;
use super::plan::{Ending, Pieces, Scope};
use super::siege::Siege;
use super::strips::Plane;
use crate::matrix::Simd;

/// An ending whose planes of [successes](super::siege) are final.
pub(super) struct Solved {
    pub pieces: Pieces,
    pub rows: Axis,
    /// With the defender to move, the cells that are not proved to hold.
    lost: Plane,
    /// With the attacker to move, those that are. Only a whole ending has this.
    pub held: Option<Plane>,
}

pub(super) struct Solving<'a> {
    /// The attacker's axes, by one less than their pieces.
    pub columns: &'a [Axis],
    pub stop: &'a AtomicBool,
    pub solved: Vec<Solved>,
}

impl Solving<'_> {
    /// Gives `None` if it is stopped.
    pub fn add<S: Simd>(&mut self, simd: S, Ending { pieces, scope, rows }: Ending) -> Option<()> {
        let rows = Axis::new(rows, Role::Defender);
        let axes = [&self.columns[pieces[0] - 1], &rows];
        let mut defences = self.captures(simd, axes, Role::Defender)?;
        let (lost, held) = match scope {
            Scope::Whole => {
                let mut planes = [defences, self.captures(simd, axes, Role::Attacker)?];
                self.besiege(simd, axes, &mut planes)?;
                let [lost, held] = planes;
                (lost, Some(held))
            }
            Scope::Recaptures => {
                defences.invert();
                (defences, None)
            }
        };
        self.solved.push(Solved { pieces, rows, lost, held });
        Some(())
    }

    fn go_on(&self) -> Option<()> {
        (!self.stop.load(Ordering::Relaxed)).then_some(())
    }

    /// The cells in which `role` has a capture that succeeds, with its foe's placements as rows.
    fn captures<S: Simd>(&self, simd: S, axes: [&Axis; 2], role: Role) -> Option<Plane> {
        let own = axes[role as usize];
        let foe = axes[role.foe() as usize];
        let aftermaths = (1..foe.pieces()).map_while(|taken| {
            let mut pieces = axes.map(Axis::pieces);
            pieces[role.foe() as usize] -= taken;
            self.aftermath(pieces, role)
        });
        let mut captures = Captures::new(own, foe, aftermaths.collect());
        let mut plane = Plane::new(foe.placements.len(), own.strips());
        for strip in 0..own.strips() {
            self.go_on()?;
            simd.run(
                #[inline(always)]
                || captures.find(simd, strip, plane.strip_mut(strip)),
            );
        }
        Some(plane)
    }

    /// That of a capture by `role` which leaves these `pieces`, unless the defender is given up for lost there.
    fn aftermath(&self, pieces: Pieces, role: Role) -> Option<Aftermath<'_>> {
        let solved = self.solved.iter().find(|solved| solved.pieces == pieces);
        let columns = &self.columns[pieces[0] - 1];
        match role {
            Role::Attacker => solved.map(|it| Aftermath { own: columns, foe: &it.rows, successes: &it.lost }),
            Role::Defender => {
                let whole = solved.and_then(|it| Some((&it.rows, it.held.as_ref()?)));
                let (own, successes) = whole.expect("the defender's captures lead to whole endings");
                Some(Aftermath { own, foe: columns, successes })
            }
        }
    }

    fn besiege<S: Simd>(&self, simd: S, axes: [&Axis; 2], planes: &mut [Plane; 2]) -> Option<()> {
        for attack in &axes[0].segments {
            for defence in &axes[1].segments {
                simd.run(
                    #[inline(always)]
                    || {
                        let mut siege = Siege::new(axes, planes, [attack, defence]);
                        let mut is_backwards = false;
                        while siege.sweep(simd, is_backwards) {
                            self.go_on()?;
                            is_backwards = !is_backwards;
                        }
                        Some(())
                    },
                )?;
            }
        }
        Some(())
    }
}
