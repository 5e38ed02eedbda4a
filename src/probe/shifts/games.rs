//! The games that probes are compiled for: English and International each by itself, and all the others together.

use std::marker::PhantomData;
use std::ops::Deref;

use super::Geometry;
use crate::game::Variant;
use crate::index::Word;
use crate::matrix::{Cpu, UsualCpu};

/// What the compiler is told of a variant and of the processor.
pub(in crate::probe) trait Game: Copy {
    /// Bitboards that have room for its board.
    type Word: Word;

    fn geometry(&self) -> &Geometry;

    fn cpu(self) -> Cpu;
}

/// The variant that has this number. Its rules are constants, which makes a search's probes a tenth quicker.
#[derive(Clone, Copy)]
pub(in crate::probe) struct Fixed<const VARIANT: usize>(pub UsualCpu);

impl<const VARIANT: usize> Game for Fixed<VARIANT> {
    type Word = u64;

    #[inline(always)]
    fn geometry(&self) -> &Geometry {
        const { &Geometry::new(Variant::ALL[VARIANT]) }
    }

    #[inline(always)]
    fn cpu(self) -> Cpu {
        self.0.cpu()
    }
}

/// Any variant whose board fits a `W`, on any processor.
#[derive(Clone, Copy)]
pub(in crate::probe) struct Any<'a, W>(&'a Geometry, Cpu, PhantomData<W>);

impl<'a, W> Any<'a, W> {
    #[inline(always)]
    pub fn new(geometry: &'a Geometry, cpu: Cpu) -> Self {
        Self(geometry, cpu, PhantomData)
    }
}

impl<W: Word> Game for Any<'_, W> {
    type Word = W;

    #[inline(always)]
    fn geometry(&self) -> &Geometry {
        self.0
    }

    #[inline(always)]
    fn cpu(self) -> Cpu {
        self.1
    }
}

/// The moves of a game.
#[derive(Clone, Copy)]
pub(in crate::probe) struct Shifts<G>(pub G);

impl<G: Game> Shifts<G> {
    #[inline(always)]
    pub fn cpu(self) -> Cpu {
        self.0.cpu()
    }
}

impl<G: Game> Deref for Shifts<G> {
    type Target = Geometry;

    #[inline(always)]
    fn deref(&self) -> &Geometry {
        self.0.geometry()
    }
}

/// Evaluates `$body` with `$shifts` bound to the quickest [`Shifts`] for a geometry and a processor.
macro_rules! with_shifts {
    ($geometry:expr, $cpu:expr, $shifts:ident => $body:expr) => {{
        use $crate::game::Variant;
        use $crate::probe::shifts as games;
        match ($geometry.variant, $cpu.if_usual()) {
            (Variant::English, Some(usual)) => {
                let $shifts = games::Shifts(games::Fixed::<{ Variant::English as usize }>(usual));
                $body
            }
            (Variant::International, Some(usual)) => {
                let $shifts = games::Shifts(games::Fixed::<{ Variant::International as usize }>(usual));
                $body
            }
            _ if $geometry.fits_64_bits() => {
                let $shifts = games::Shifts(games::Any::<u64>::new($geometry, $cpu));
                $body
            }
            _ => {
                let $shifts = games::Shifts(games::Any::<u128>::new($geometry, $cpu));
                $body
            }
        }
    }};
}
pub(in crate::probe) use with_shifts;
