//! Choosing the vector instructions at run time.

use std::array::from_fn;
use std::fmt;
use std::str::FromStr;

#[cfg(target_arch = "aarch64")]
use super::Neon;
use super::mismatch::{AT_ONCE, Line};
#[cfg(target_arch = "x86_64")]
use super::{Avx2, Avx512};
use super::{Band, Chunk, Cpu, Portable, Simd};

/// The environment variable that forces a kernel.
const VARIABLE: &str = "CROWNHEAD_KERNEL";
const NAMES: [&str; 4] = ["avx512", "avx2", "neon", "portable"];

/// A set of vector instructions that this processor can run. All give the same bytes.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(pub(crate) Choice);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

/// Evaluates `$body` with `$simd` bound to the [`Simd`] of `$kernel`.
macro_rules! with_simd {
    ($kernel:expr, $simd:ident => $body:expr) => {
        match $kernel.0 {
            $crate::matrix::Choice::Portable($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::matrix::Choice::Avx2($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::matrix::Choice::Avx512($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::matrix::Choice::Neon($simd) => $body,
        }
    };
}
pub(crate) use with_simd;

/// Why a kernel cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KernelError {
    /// There is no kernel of this name.
    #[error("unknown kernel {0:?}; {VARIABLE} takes {names}", names = NAMES.join(", "))]
    Unknown(String),
    /// The processor lacks the instructions.
    #[error("this processor cannot run the {0} kernel that {VARIABLE} asks for")]
    Unsupported(String),
}

impl Kernel {
    /// The kernels that this processor has and that pass a self-test, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let vector = [Avx512::detect().map(Choice::Avx512), Avx2::detect().map(Choice::Avx2)];
        #[cfg(target_arch = "aarch64")]
        let vector = [Some(Choice::Neon(Neon))];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let vector: [Option<Choice>; 0] = [];
        let vector = vector.into_iter().flatten().map(Self);
        let sound = vector.filter(|kernel| with_simd!(kernel, simd => agrees_with_portable(simd)));
        sound.chain([Self(Choice::Portable(Portable))])
    }

    pub(crate) fn fastest() -> Self {
        Self::available().next().unwrap_or(Self(Choice::Portable(Portable)))
    }

    /// The kernel that `CROWNHEAD_KERNEL` names, or else the fastest.
    pub fn from_env() -> Result<Self, KernelError> {
        match std::env::var_os(VARIABLE).filter(|name| !name.is_empty()) {
            Some(name) => name.to_string_lossy().parse(),
            None => Ok(Self::fastest()),
        }
    }

    /// The instructions that go with it, for the code that builds share with probes.
    pub(crate) fn cpu(self) -> Cpu {
        match self.0 {
            Choice::Portable(_) => Cpu::PORTABLE,
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => Cpu::detect().without_avx512(),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => Cpu::detect(),
            #[cfg(target_arch = "aarch64")]
            Choice::Neon(_) => Cpu::detect(),
        }
    }

    /// `"avx512"`, `"avx2"`, `"neon"` or `"portable"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Choice::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Choice::Neon(_) => "neon",
        }
    }
}

impl FromStr for Kernel {
    type Err = KernelError;

    fn from_str(text: &str) -> Result<Self, KernelError> {
        let name = text.trim().to_ascii_lowercase().replace('-', "");
        if !NAMES.contains(&&*name) {
            return Err(KernelError::Unknown(text.to_owned()));
        }
        // Release 1 took this name on such processors, and the bytes are the same.
        let wanted = if name == "avx512" && Cpu::detect().has_only_early_avx512() { "avx2" } else { &name };
        let found = Self::available().find(|kernel| kernel.name() == wanted);
        found.ok_or(KernelError::Unsupported(name))
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// No one machine can test every kernel, so each checks itself where it runs.
fn agrees_with_portable<S: Simd>(simd: S) -> bool {
    (0..16).all(|seed| simd.run(|| trial(simd, seed)) == trial(Portable, seed))
}

/// What each step makes of seeded data.
fn trial<S: Simd>(simd: S, seed: u64) -> ([u8; 64], [u16; 64], Band, [u64; 4], u16) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut keys: [u8; 64] = from_fn(|_| if random.bool() { 0 } else { random.u8(..) });
    simd.raise_keys(&mut keys, random.u64(..), random.u64(..), random.u8(..) & !3);
    let mut lanes = from_fn(|_| random.u16(..));
    let value = random.u16(..);
    simd.assign(&mut lanes, random.u64(..), value);
    let mut band: Band = from_fn(|_| Chunk(from_fn(|_| random.u64(..))));
    simd.transpose_band(&mut band);
    let eight = &mut band.as_chunks_mut().0[0];
    *eight = simd.transpose_words(*eight);
    simd.transpose_patch(eight);
    let mut patch = [lanes; 64];
    patch.iter_mut().for_each(|row| random.shuffle(row));
    simd.transpose_lanes(&mut patch);
    lanes = patch[random.usize(..64)];
    simd.raise_lanes(&mut lanes, &patch[0], random.u64(..));
    let mut kept = [0; 64];
    let mask = random.u64(..);
    simd.compress([&lanes], mask, [&mut kept]);
    let count = mask.count_ones() as usize;
    lanes[..count].copy_from_slice(&kept[..count]);
    let (low, high) = simd.key_bits(&keys);
    let masks = [low, high, simd.equal(&lanes, value), simd.above(&lanes, value)];
    let [line, references @ ..]: [Line; 1 + AT_ONCE] = from_fn(|_| from_fn(|_| random.u8(..12)));
    (keys, lanes, band, masks, simd.least_cost(&line, &references, &from_fn(|_| random.u16(..700))))
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    #[test]
    fn every_detected_kernel_passes_its_self_test() {
        #[cfg(target_arch = "x86_64")]
        assert!(
            Avx2::detect().is_none_or(agrees_with_portable)
                && Avx512::detect().is_none_or(agrees_with_portable)
        );
        #[cfg(target_arch = "aarch64")]
        assert!(agrees_with_portable(Neon));
    }
}
