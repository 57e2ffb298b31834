//! Models of released format versions predict in every later release as they did. Never regenerate these fixtures.

use nbw_datasets::{Dataset, Preset, Recipe, Split};
use nbw_gnn::{Device, Model};

const REQUESTS_ARE_GRANTED: &str = r#"HOA: v1 Start: 0 AP: 2 "request" "grant" Acceptance: 1 Inf(0)
    --BODY-- State: 0 {0} [!0 | 1] 0 [0 & !1] 1 State: 1 [1] 0 [!1] 1 --END--"#;

#[test]
fn version_1_models_predict_what_they_did_when_they_were_written() {
    let automaton = nbw_io::parse_one(REQUESTS_ARE_GRANTED).unwrap();
    for (architecture, expected) in [("rgcn", 0.2957846), ("gcn", 0.12448617), ("fixpoint", 0.5115867)] {
        let model =
            Model::load(format!("{}/tests/fixtures/{architecture}.v1.model", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let found = model.predictor(Device::Cpu).unwrap().predict(&[&automaton]).unwrap()[0].probability_universal;
        assert!((found - expected).abs() < 1e-4, "{architecture}: {found}");
        assert_eq!(model.origins()[0].settings.epochs, 3);
    }
}

#[test]
fn the_built_in_model_knows_unseen_automata() {
    let test = Dataset::build(&Recipe::new(Preset::Er, 400).with_split(Split::Test)).unwrap();
    assert!(Model::built_in().predictor(Device::Cpu).unwrap().evaluate(test.items()).unwrap().accuracy() > 0.98);
}
