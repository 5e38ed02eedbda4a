//! The cost model: the time and the size of a position, fitted to `data/build-costs.tsv` by `tools/fit_costs.py`.

use crate::game::{Goal, Variant};
use crate::index::{Balance, Cutter};
use crate::store::Metric;

/// The time to bring a section back from its file, as a share of the time to solve it. Running one unit with its
/// inputs in memory and on disk gave 0.39 for English and 0.54 for International.
pub(crate) const RESTORE_SHARE: f64 = 0.45;

/// The seconds on one core to pack a byte of results for scratch and write it, and to read and unpack it.
pub(crate) const PACK_SECONDS: f64 = 0.4e-9;
pub(crate) const UNPACK_SECONDS: f64 = 0.27e-9;

/// The logarithm of a cost is the sum of these times the features of a [`Shape`].
struct Fit {
    /// For each cell, on a core whose neighbours are busy too.
    nanoseconds: [f64; 5],
    /// For each position.
    bytes: [f64; 14],
}

const SHORT_KINGS: Fit = Fit {
    nanoseconds: [0.13, 1.76, 0.575, 0.29, 0.213],
    bytes: [
        -3.567, -4.434, -6.815, -8.683, -9.698, 0.0, -0.656, 0.607, -0.63, 2.359, -1.764, 2.305, -1.695,
        0.415,
    ],
};
const FLYING_KINGS: Fit = Fit {
    nanoseconds: [0.46, 1.294, 0.297, 0.0, 0.468],
    bytes: [
        -4.953, -4.55, -4.338, -5.087, -7.1, -0.341, -0.804, 1.055, 0.515, 0.888, 0.577, 1.833, -0.613, 0.0,
    ],
};

/// What the costs of a balance are taken to follow from.
struct Shape {
    /// The solver also works on the cells in which pieces overlap.
    cells_per_position: f64,
    time_features: [f64; 5],
    size_features: [f64; 14],
}

impl Shape {
    fn of(cutter: Cutter, balance: Balance, metric: Metric) -> Self {
        let [larger, smaller] = balance.armies();
        let squares = cutter.variant.board().squares() as f64;
        let lead = larger.pieces() - smaller.pieces();
        let leads_by = |pieces| f64::from(lead.min(4) == pieces);
        let men_share = f64::from(larger.men) / larger.pieces() as f64;
        let foe_men_share = f64::from(smaller.men) / smaller.pieces() as f64;
        let free_squares = |placed: usize| squares - placed as f64;
        let overlap = |placed| free_squares(placed) / free_squares(placed + larger.pieces());
        Self {
            cells_per_position: (0..smaller.pieces()).map(overlap).product(),
            time_features: [
                1.0,
                // Against few pieces rows are short, and listing their moves is most of the work.
                f64::from(smaller.pieces() == 1),
                f64::from(smaller.pieces() == 2),
                // No build with flying kings has had a larger lead over three pieces or more.
                f64::from(lead < 2 && !cutter.variant.rules().flying_kings),
                growth(cutter.variant, balance),
            ],
            size_features: [
                leads_by(0),
                leads_by(1),
                leads_by(2),
                leads_by(3),
                leads_by(4),
                (squares / 32.0).ln(),
                f64::from(metric == Metric::Wld && cutter.may_leave_out_threats(balance)),
                // Results vary most where the armies are evenly matched, and kings make up for pieces.
                leads_by(0) * (men_share + foe_men_share),
                leads_by(0) * (men_share - foe_men_share).powi(2),
                leads_by(1) * men_share,
                leads_by(1) * foe_men_share,
                f64::from(lead >= 2) * men_share,
                f64::from(lead >= 2) * foe_men_share,
                // A lead decides less where men cannot take kings.
                f64::from(!cutter.variant.rules().men_capture_kings) * lead.min(2) as f64,
            ],
        }
    }
}

/// How much slower a cell is in the sets that take gigabytes. With short kings that is one step, for leaving out
/// threats. The routes of flying kings multiply with further pieces, the more so on a large board, but ever less, as
/// single capture passes of up to International 8 show.
fn growth(variant: Variant, balance: Balance) -> f64 {
    let squares = variant.board().squares() as f64;
    let placement_bits = balance.pieces() as f64 * squares.log2();
    let is_against_lone_piece = balance.armies()[1].pieces() == 1;
    if variant.rules().goal == Goal::FirstKing && !is_against_lone_piece {
        // No king ever moves, and the lists of moves grow costly only beside short rows.
        0.0
    } else if variant.rules().flying_kings {
        ((placement_bits - 33.0).max(0.0) / 4.0).ln_1p() * squares / 50.0
    } else {
        f64::from(placement_bits >= 36.0)
    }
}

/// The nanoseconds that `metric` adds to each cell, and how many times as large its files are, as measured on English 6
/// and International 5. Flying kings draw more, and a draw needs no distance.
fn of_metric(variant: Variant, metric: Metric) -> (f64, f64) {
    match (metric, variant.rules().flying_kings) {
        (Metric::Wld, _) => (0.0, 1.0),
        (Metric::Dtc, true) => (1.7, 0.32),
        (Metric::Dtc, false) => (2.1, 0.37),
        (Metric::Limit(_), true) => (2.9, 1.25),
        (Metric::Limit(_), false) => (3.2, 1.25),
        (Metric::Dtw, true) => (9.3, 1.6),
        (Metric::Dtw, false) => (11.1, 4.8),
    }
}

/// How many times as slow and as large `variant` is as the fitted ones, as measured on five to seven pieces.
fn of_variant(variant: Variant) -> (f64, f64) {
    match variant.rules().goal {
        Goal::NoMove => (1.5, 2.1),
        Goal::FirstKing => (1.0, 0.8),
        _ if variant.board().has_straight_lines() => (2.0, 1.9),
        _ => (1.0, 1.0),
    }
}

/// The seconds on one core, with its inputs in memory, and the bytes on disk, for each position of `balance`.
pub(crate) fn rates(cutter: Cutter, balance: Balance, metric: Metric) -> (f64, f64) {
    let variant = cutter.variant;
    let fit = if variant.rules().flying_kings { FLYING_KINGS } else { SHORT_KINGS };
    let shape = Shape::of(cutter, balance, metric);
    let (added_nanoseconds, metric_size) = of_metric(variant, metric);
    let (variant_time, variant_size) = of_variant(variant);
    let runs: f64 = balance.armies().iter().map(|army| army.run_values(variant) as f64).product();
    let cell_nanoseconds = cost(fit.nanoseconds, shape.time_features) * variant_time + added_nanoseconds;
    let bytes = cost(fit.bytes, shape.size_features) * variant_size * metric_size;
    (cell_nanoseconds * 1e-9 * shape.cells_per_position * runs, bytes * runs)
}

fn cost<const N: usize>(weights: [f64; N], features: [f64; N]) -> f64 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum::<f64>().exp()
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
/// is left, as measured on English 6 and International 5. With short kings the time lies between English 6's and 8's.
pub(super) fn of_compact(variant: Variant) -> (f64, f64) {
    if variant.rules().flying_kings { (21e-9, 0.15) } else { (20e-9, 0.2) }
}
