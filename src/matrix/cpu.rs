//! The one place that asks what the processor can do.

use std::sync::OnceLock;

/// The instructions that code may use. The values that it gives are the same with any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cpu(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86-64 has the later levels"))]
enum Level {
    Portable,
    /// With the bit instructions that came with it.
    Avx2,
    /// Without the byte instructions that the kernel needs, as in Skylake.
    EarlyAvx512,
    Avx512,
}

/// Proof that the processor has what nearly all of its kind have. Code that is given this need not test for that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UsualCpu(());

impl UsualCpu {
    const LEVEL: Level = if cfg!(target_arch = "x86_64") { Level::Avx2 } else { Level::Portable };

    #[inline(always)]
    pub fn cpu(self) -> Cpu {
        Cpu(Self::LEVEL)
    }
}

impl Cpu {
    /// No assumption about the processor.
    pub const PORTABLE: Self = Self(Level::Portable);

    /// All that this processor has.
    pub fn detect() -> Self {
        static FOUND: OnceLock<Level> = OnceLock::new();
        Self(*FOUND.get_or_init(detect))
    }

    #[inline(always)]
    pub fn if_usual(self) -> Option<UsualCpu> {
        (self.0 >= UsualCpu::LEVEL).then_some(UsualCpu(()))
    }

    #[inline(always)]
    pub fn has_avx2(self) -> bool {
        self.0 >= Level::Avx2
    }

    /// No more than the AVX2 kernel has.
    #[cfg(all(feature = "build", target_arch = "x86_64"))]
    pub fn without_avx512(self) -> Self {
        self.min(Self(Level::Avx2))
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn has_avx512(self) -> bool {
        self.0 >= Level::Avx512
    }

    #[cfg(feature = "build")]
    pub fn has_only_early_avx512(self) -> bool {
        self.0 == Level::EarlyAvx512
    }

    /// The bits of `word` that are `among` these, moved down next to each other.
    #[cfg(feature = "build")]
    #[inline(always)]
    pub fn extract(self, word: u64, among: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            // SAFETY: `detect` found BMI2.
            return unsafe { std::arch::x86_64::_pext_u64(word, among) };
        }
        super::ones(word & among).fold(0, |bits, from| bits | 1 << (among & !(!0 << from)).count_ones())
    }

    /// The lowest `bits`, moved up to the places that are `among` these.
    #[inline(always)]
    pub fn deposit(self, bits: u64, among: u64) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            // SAFETY: `detect` found BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(bits, among) };
        }
        super::ones(among).enumerate().fold(0, |word, (from, to)| word | (bits >> from & 1) << to)
    }

    /// A bit for each of the little-endian `numbers` that is beyond `bound`, by up to 2^31 and modulo 2^32.
    #[inline(always)]
    pub fn beyond(self, numbers: [u32; 16], bound: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            use std::arch::x86_64::*;
            // SAFETY: `detect` found AVX2.
            return unsafe {
                let [low, high]: [__m256i; 2] = bytemuck::cast(numbers);
                let bounds = _mm256_set1_epi32(bound as i32);
                let low_signs = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sub_epi32(bounds, low)));
                let high_signs = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sub_epi32(bounds, high)));
                (low_signs | high_signs << 8) as u32
            };
        }
        numbers.iter().rfold(0, |bits, &number| bits << 1 | bound.wrapping_sub(u32::from_le(number)) >> 31)
    }

    /// Runs `work`, compiled for AVX2 if there is that. It, and all that it calls, must be `#[inline(always)]`.
    ///
    /// This is for code that a prober needs. The solver has a `Kernel`, with steps of its own for each level.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        fn portable<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found these features.
        if self.has_avx2() { unsafe { with_avx2(work) } } else { portable(work) }
    }

    /// As [`Cpu::run`], compiled for AVX-512 as well.
    #[inline(always)]
    pub fn run_widest<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx512() {
            // SAFETY: `detect` found these features.
            return unsafe { with_avx512(work) };
        }
        self.run(work)
    }

    /// As [`Cpu::run`], and gives `work` a constant in place of `self`, so that its loops need not test that.
    #[inline(always)]
    pub fn run_knowing<R>(self, work: impl FnOnce(Self) -> R) -> R {
        if !self.has_avx2() {
            return Self::PORTABLE.run(
                #[inline(always)]
                move || work(Self::PORTABLE),
            );
        }
        self.run(
            #[inline(always)]
            move || work(Self(Level::Avx2)),
        )
    }
}

/// Runs `work` with the instructions of [`Level::Avx2`].
///
/// # Safety
/// The processor has them.
#[inline(never)]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
pub(super) unsafe fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Runs `work` with the instructions of [`Level::Avx512`].
///
/// # Safety
/// The processor has them.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
#[target_feature(enable = "avx512vbmi,avx512vbmi2,avx512vpopcntdq,gfni")]
pub(super) unsafe fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[cfg(target_arch = "x86_64")]
fn detect() -> Level {
    let has_avx2 = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("sse4.2");
    let has_avx512 = is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512cd")
        && is_x86_feature_detected!("avx512vl");
    let has_bytes = is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vpopcntdq")
        && is_x86_feature_detected!("gfni");
    match (has_avx2, has_avx512, has_bytes) {
        (true, true, true) => Level::Avx512,
        (true, true, false) => Level::EarlyAvx512,
        (true, false, _) => Level::Avx2,
        (false, ..) => Level::Portable,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detect() -> Level {
    Level::Portable
}
