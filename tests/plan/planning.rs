use std::collections::HashSet;

use crownhead::Variant;
use crownhead::build::{Builder, Plan};

use crate::common::{build, crownhead};
use crate::{name, plan, stdout};

/// The names that a shell makes of `3Kv2K.{0..2}-1.wld`.
fn expand(need: &str) -> Vec<String> {
    let Some((before, rest)) = need.split_once('{') else { return vec![need.to_owned()] };
    let (range, after) = rest.split_once('}').unwrap();
    let (low, high) = range.split_once("..").unwrap();
    let parts = low.parse::<u32>().unwrap()..=high.parse().unwrap();
    parts.flat_map(|part| expand(&format!("{before}{part}{after}"))).collect()
}

#[test]
fn each_unit_comes_once_and_after_all_that_it_needs() {
    let directory = tempfile::tempdir().unwrap();
    let units = plan(&directory, &["--pieces", "8", "--per-side", "4", "--metrics", "dtc,dtw"]);
    let (mut earlier, mut has_ranges) = (HashSet::new(), false);
    for unit in &units {
        for need in unit["needs"].as_array().unwrap().iter().map(|need| need.as_str().unwrap()) {
            has_ranges |= need.contains('{');
            assert!(
                expand(need).iter().all(|need| earlier.contains(need.as_str())),
                "{need} for {}",
                name(unit)
            );
        }
        assert!(earlier.insert(name(unit)));
        assert!(
            ["memory_bytes", "seconds", "output_bytes"].iter().all(|key| unit[key].as_f64().unwrap() > 0.0)
        );
    }
    assert!(has_ranges);
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
fn units_add_up_to_the_estimate() {
    let directory = tempfile::tempdir().unwrap();
    let builder = Builder::new(&directory, Variant::International).pieces(6);
    let (plan, estimate) = (Plan::new(&builder).unwrap(), builder.estimate().unwrap());
    let costs = || plan.tasks().iter().map(|&task| plan.cost(task));
    assert_eq!(costs().count() as u128, estimate.files);
    assert!((costs().map(|cost| cost.seconds).sum::<f64>() / estimate.core_seconds - 1.0).abs() < 0.01);
    assert!(
        (costs().map(|cost| cost.output_bytes as f64).sum::<f64>() / estimate.disk_bytes as f64 - 1.0).abs()
            < 0.01
    );
}

#[test]
fn sets_that_the_model_was_not_fitted_to_are_estimated_near_their_real_size() {
    let directory = tempfile::tempdir().unwrap();
    let whole =
        |variant, pieces, per_side| Builder::new(&directory, variant).pieces(pieces).per_side(per_side);
    let material =
        |variant, balance: &str| Builder::new(&directory, variant).material(balance.parse().unwrap());
    for (builder, megabytes) in [
        (whole(Variant::Italian, 7, 4), 712.0),
        (whole(Variant::Spanish, 7, 4), 303.0),
        (whole(Variant::International, 7, 5), 8310.0),
        (whole(Variant::English, 9, 5), 26_900.0),
        (material(Variant::Italian, "2K2Mv2K1M"), 333.0),
        (material(Variant::English, "5Kv5K"), 584.0),
    ] {
        let estimated = builder.estimate().unwrap().disk_bytes as f64 / 1e6;
        assert!((estimated / megabytes - 1.0).abs() < 0.25, "{estimated} MB for {megabytes}");
    }
}

#[test]
fn built_units_are_left_out_and_still_named_as_needs() {
    let directory = build(Variant::English, 2, &[]);
    let units = plan(&directory, &["--material", "2Kv1K"]);
    assert_eq!(units.iter().map(name).collect::<Vec<_>>(), ["2Kv1K.0-0.wld"]);
    assert_eq!(units[0]["needs"], serde_json::json!(["1Kv1K.0-0.wld"]));
    assert!(
        stdout(&directory, &["plan", "--material", "2Kv1K"])
            .starts_with("English draughts: 1 unit to build\n")
    );
}

#[test]
fn a_plan_too_long_to_list_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let refusal =
        crownhead(&directory).args(["plan", "--variant", "canadian", "--pieces", "12"]).assert().code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("at most 20,000,000"));
}
