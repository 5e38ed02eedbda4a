//! The cost model: the time and the size of a position, fitted to `data/build-costs.tsv` by `tools/fit_costs.py`.

use crate::game::Variant;
use crate::index::{Balance, Cutter};
use crate::store::Metric;

/// The time to bring a section back from its file, as a share of the time to solve it. Running one unit with its
/// inputs in memory and on disk gave 0.39 for English and 0.54 for International.
pub(crate) const RESTORE_SHARE: f64 = 0.45;

/// The seconds on one core to pack a byte of results for scratch and write it, and to read and unpack it.
pub(crate) const PACK_SECONDS: f64 = 0.4e-9;
pub(crate) const UNPACK_SECONDS: f64 = 0.27e-9;

/// The logarithm of a cost is the sum of these times the [`features`].
struct Fit {
    nanoseconds: [f64; 9],
    /// Sizes show no trend with the number of pieces, so they take only the first features.
    bytes: [f64; 6],
}

const SHORT_KINGS: Fit = Fit {
    nanoseconds: [1.598, 1.361, 1.133, 0.389, 0.805, 0.0, -0.017, 1.194, -0.588],
    bytes: [-2.888, -3.734, -5.778, -8.657, -8.673, 0.0],
};
const FLYING_KINGS: Fit = Fit {
    nanoseconds: [0.018, -0.228, -0.129, -0.463, -0.684, -0.294, 1.097, 1.091, -1.188],
    bytes: [-3.544, -3.581, -3.553, -4.022, -7.742, -0.645],
};

fn features(cutter: Cutter, balance: Balance) -> [f64; 9] {
    let [larger, smaller] = balance.armies();
    let pieces = balance.pieces() as f64;
    let leads_by = |lead| f64::from((larger.pieces() - smaller.pieces()).min(4) == lead);
    [
        leads_by(0),
        leads_by(1),
        leads_by(2),
        leads_by(3),
        leads_by(4),
        (cutter.variant.board().squares() as f64 / 32.0).ln(),
        pieces.ln(),
        f64::from(smaller.pieces() == 1),
        f64::from(larger.men + smaller.men) / pieces,
    ]
}

/// The seconds on one core, with its inputs in memory, and the bytes on disk, for each position of `balance`.
pub(crate) fn rates(cutter: Cutter, balance: Balance, metric: Metric) -> (f64, f64) {
    let fit = if cutter.variant.rules().flying_kings { FLYING_KINGS } else { SHORT_KINGS };
    let features = features(cutter, balance);
    let cost = |weights: &[f64]| {
        weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum::<f64>().exp()
    };
    // As measured on International 5 and 6 and on English 6 and 8, against results in format 1. Flying kings draw more, and a draw needs no distance.
    let (slower, larger) = match (metric, cutter.variant.rules().flying_kings) {
        (Metric::Wld, true) if cutter.leaves_out_threats(balance) => (1.4, 0.49),
        (Metric::Wld, false) if cutter.leaves_out_threats(balance) => (1.0, 0.49),
        (Metric::Wld, _) => (1.0, 0.97),
        (Metric::Dtc, true) => (1.4, 0.3),
        (Metric::Dtc, false) => (1.8, 0.34),
        (Metric::Limit(_), _) => (2.5, 1.3),
        (Metric::Dtw, true) => (6.5, 2.0),
        (Metric::Dtw, false) => (9.5, 5.1),
    };
    let runs: f64 = balance.armies().iter().map(|army| army.run_values(cutter.variant) as f64).product();
    (cost(&fit.nanoseconds) * slower * runs * 1e-9, cost(&fit.bytes) * larger * runs)
}

/// The bytes in scratch of the results of a position of `balance`, as in builds of English 8 and International 7. With
/// short kings, a lead of a few pieces nearly always wins.
pub(crate) fn packed_bytes(variant: Variant, balance: Balance) -> f64 {
    let [larger, smaller] = balance.armies();
    match (variant.rules().flying_kings, larger.pieces() - smaller.pieces()) {
        (true, _) => 0.07,
        (false, 0) => 0.16,
        (false, 1) => 0.14,
        (false, 2) => 0.04,
        (false, _) => 0.01,
    }
}

/// The seconds on one core for each position to repack results in the compact layout, and the share of their size that
/// is left, as measured on English 6 and International 5.
pub(super) fn of_compact(variant: Variant) -> (f64, f64) {
    if variant.rules().flying_kings { (30e-9, 0.15) } else { (20e-9, 0.2) }
}
