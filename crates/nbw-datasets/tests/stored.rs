//! Files of released format versions open, whole, in every later release. Never regenerate these fixtures.

use std::ops::ControlFlow;

use nbw_complement::{Budget, universality};
use nbw_datasets::{Dataset, Provenance, Shard};

fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// This also shows that a seed gives the same automata on this platform as on the one that wrote the file.
#[test]
fn a_version_1_dataset_has_the_automata_that_its_recipe_draws() {
    let stored = Dataset::load(fixture("master.v1.data")).unwrap();
    let Provenance::Recipe(recipe) = stored.provenance() else { panic!() };
    let contents = |dataset: &Dataset| {
        dataset.items().iter().map(|item| (item.automaton.clone(), item.class(), item.proof)).collect::<Vec<_>>()
    };
    assert_eq!(contents(&stored), contents(&Dataset::build(recipe).unwrap()));
}

#[test]
fn a_version_1_dataset_of_a_users_automata_keeps_names_alphabets_and_labels() {
    let stored = Dataset::load(fixture("collected.v1.data")).unwrap();
    let [_, requests, finitely_many_a, _] = stored.items() else { panic!() };
    assert_eq!(requests.name.as_deref(), Some("every request is granted"));
    assert!(requests.automaton.alphabet().propositions().unwrap().eq(["request", "grant"]));
    assert!(finitely_many_a.automaton.alphabet().letter_named("b").is_some());
    for item in stored.items() {
        assert_eq!(universality(&item.automaton, &Budget::default()).unwrap().is_universal(), item.is_universal());
    }
}

#[test]
fn a_version_1_shard_merges() {
    let merged =
        Shard::merge(vec![Shard::load(fixture("er.v1.shard")).unwrap()], |_| ControlFlow::Continue(())).unwrap();
    assert_eq!(merged.items().len(), 4);
}
