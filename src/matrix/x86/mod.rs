//! The AVX2 and AVX-512 kernels. A value of either type exists only if the processor has its instructions.

/// Three of the six rounds that transpose the patches in the 64 vectors `$row!(0..64)`, on the eight that are `$near`
/// apart from the `$first`. `$swap` takes two vectors and a shift, and swaps the first's bits that are not in
/// `low_columns` with the second's that are. Compilers turn plain code for this into gathers.
macro_rules! butterfly {
    ($row:ident, $swap:ident, $first:expr, $far:literal $mid:literal $near:literal) => {
        let mut rows = [cast($row!($first)); 8];
        for (number, row) in rows.iter_mut().enumerate() {
            *row = cast($row!($first + number * $near));
        }
        for upper in [0, 1, 2, 3] {
            (rows[upper], rows[upper + 4]) = $swap!(rows[upper], rows[upper + 4], $far);
        }
        for upper in [0, 1, 4, 5] {
            (rows[upper], rows[upper + 2]) = $swap!(rows[upper], rows[upper + 2], $mid);
        }
        for upper in [0, 2, 4, 6] {
            (rows[upper], rows[upper + 1]) = $swap!(rows[upper], rows[upper + 1], $near);
        }
        for (number, row) in rows.into_iter().enumerate() {
            $row!($first + number * $near) = cast(row);
        }
    };
}

mod avx2;
mod avx512;

pub(crate) use avx2::Avx2;
pub(crate) use avx512::Avx512;
