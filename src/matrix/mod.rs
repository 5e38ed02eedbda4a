//! Bit matrices, their transposes, and the choice of vector instructions.

mod bits;
mod buffer;
mod cpu;
mod pages;
mod prefetch;
mod region;

#[cfg(feature = "build")]
mod band;
#[cfg(feature = "build")]
mod chunk;
#[cfg(feature = "build")]
mod kernel;
#[cfg(feature = "build")]
mod lists;
#[cfg(feature = "build")]
mod matrices;
#[cfg(test)]
pub(crate) mod metering;
#[cfg(feature = "build")]
pub(crate) mod mismatch;
#[cfg(all(feature = "build", target_arch = "aarch64"))]
mod neon;
#[cfg(feature = "build")]
mod simd;
#[cfg(feature = "build")]
mod transpose;
#[cfg(all(feature = "build", target_arch = "x86_64"))]
mod x86;

pub(crate) use bits::ones;
pub(crate) use buffer::AtomicWords;
pub(crate) use cpu::{Cpu, UsualCpu};
#[cfg(feature = "build")]
pub use kernel::{Kernel, KernelError};
#[cfg(all(feature = "build", target_arch = "aarch64"))]
pub(crate) use neon::Neon;
pub(crate) use prefetch::prefetch;
#[cfg(all(feature = "build", target_arch = "x86_64"))]
pub(crate) use x86::{Avx2, Avx512};
#[cfg(feature = "build")]
pub(crate) use {
    band::Band,
    bits::count_ones,
    buffer::Words,
    chunk::{Aligned, Chunk, with_width},
    kernel::{Choice, with_simd},
    lists::Lists,
    matrices::{BitMatrix, Grid, PARALLEL_WORDS, Pick},
    pages::{Recycling, trim_heap},
    prefetch::PREFETCH_LINES,
    simd::{Portable, Simd},
    transpose::{transpose_patches, transpose_square},
};
