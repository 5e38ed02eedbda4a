//! The digests in `data/digests`, which are compiled in.

use std::collections::BTreeMap;

use crate::game::Variant;
use crate::index::Balance;
use crate::store::Metric;

pub(super) const PROVED: &str = include_str!("../../data/digests/proved.tsv");

pub(super) fn text(variant: Variant) -> &'static str {
    match variant {
        Variant::English => include_str!("../../data/digests/english.tsv"),
        Variant::International => include_str!("../../data/digests/international.tsv"),
        Variant::Canadian => include_str!("../../data/digests/canadian.tsv"),
        Variant::Brazilian => include_str!("../../data/digests/brazilian.tsv"),
        Variant::Russian => include_str!("../../data/digests/russian.tsv"),
        Variant::Pool => include_str!("../../data/digests/pool.tsv"),
        Variant::Italian => include_str!("../../data/digests/italian.tsv"),
        Variant::Spanish | Variant::Portuguese => include_str!("../../data/digests/spanish.tsv"),
        Variant::Czech => include_str!("../../data/digests/czech.tsv"),
        Variant::Killer => include_str!("../../data/digests/killer.tsv"),
        Variant::Breakthrough => include_str!("../../data/digests/breakthrough.tsv"),
        Variant::Antidraughts => include_str!("../../data/digests/antidraughts.tsv"),
        Variant::Frisian => include_str!("../../data/digests/frisian.tsv"),
    }
}

pub(crate) fn digests(variant: Variant) -> BTreeMap<(Balance, Metric), &'static str> {
    let parse = |row: &'static str| {
        let mut fields = row.split('\t');
        Some(((fields.next()?.parse().ok()?, Metric::from_extension(fields.next()?)?), fields.next()?))
    };
    text(variant).lines().filter_map(parse).collect()
}

/// Whether `data/digests/proved.tsv` says that the table with the published digest has had a full proof.
pub(super) fn is_proved(variant: Variant, balance: Balance, metric: Metric) -> bool {
    let covers = |row: &str| {
        let mut fields = row.split('\t');
        let is_of_table = fields.next()? == variant.of_tables().rules().name
            && Metric::from_extension(fields.next()?)? == metric;
        let pieces: usize = fields.next()?.parse().ok()?;
        let per_side: usize = fields.next()?.parse().ok()?;
        Some(is_of_table && balance.pieces() <= pieces && balance.armies()[0].pieces() <= per_side)
    };
    PROVED.lines().any(|row| covers(row) == Some(true))
}
