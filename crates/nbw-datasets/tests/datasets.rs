//! What a dataset promises.

use std::collections::HashSet;
use std::ops::ControlFlow;

use nbw_complement::{Budget, Universality, universality};
use nbw_core::strategy::{automaton, config};
use nbw_core::{Alphabet, Builder, Edge, Letter, StateId};
use nbw_datasets::*;
use nbw_transform::{Transformation, Weights};
use proptest::prelude::*;
use rand::SeedableRng;

/// A preset with few bases, which keeps the tests quick and makes collisions likely.
fn small(preset: Preset, size: usize) -> Recipe {
    let mut recipe = Recipe::new(preset, size).with_seed(7);
    for part in &mut recipe.parts {
        if let Source::Grown(growth) = &mut part.source {
            growth.bases_per_class = 200;
        }
    }
    recipe
}

fn go_on(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn bytes(dataset: &Dataset) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    dataset.save(folder.path().join("data")).unwrap();
    std::fs::read(folder.path().join("data")).unwrap()
}

fn bases<'a>(items: impl IntoIterator<Item = &'a Item>) -> HashSet<u64> {
    items
        .into_iter()
        .filter_map(|item| if let Proof::Grown { base, .. } = item.proof { Some(base) } else { None })
        .collect()
}

#[test]
fn every_preset_is_balanced_distinct_pruned_and_confirmed_by_the_exact_check() {
    use Preset::*;
    for preset in [Er, Trfs, Trfm, Trfl, Trfa, Master, TabakovVardi] {
        let dataset = Dataset::build(&small(preset, 200)).unwrap();
        assert_eq!(dataset.items().iter().filter(|item| item.is_universal()).count(), 100, "{preset:?}");
        assert_eq!(dataset.items().iter().map(|item| fingerprint(&item.automaton)).collect::<HashSet<_>>().len(), 200);
        for Item { automaton, label, .. } in dataset.items() {
            assert_eq!(&automaton.pruned(), automaton);
            assert_eq!(universality(automaton, &Budget::default()).unwrap().is_universal(), label.is_universal());
            assert!(!matches!(label, Universality::Rejects(word) if automaton.accepts(word)));
        }
    }
}

#[test]
fn splits_share_no_automaton_and_no_base() {
    let (mut automata, mut all_bases) = (HashSet::new(), HashSet::new());
    for split in [Split::Train, Split::Validation, Split::Test] {
        let mut recipe = small(Preset::Trfs, 2000).with_split(split);
        recipe.parts.extend(small(Preset::Er, 1000).parts);
        let dataset = Dataset::build(&recipe).unwrap();
        assert!(dataset.items().iter().all(|item| automata.insert(fingerprint(&item.automaton))));
        assert!(bases(dataset.items()).into_iter().all(|base| all_bases.insert(base)));
    }
}

#[test]
fn held_out_items_have_other_bases() {
    let dataset = Dataset::build(&small(Preset::Trfs, 1000)).unwrap();
    let (rest, held) = Dataset::hold_out(dataset.items(), 0.05);
    assert!((50..100).contains(&held.len()) && rest.len() + held.len() == 1000);
    assert!(bases(rest).is_disjoint(&bases(held)));
}

#[test]
fn threads_and_shards_do_not_change_the_bytes() {
    let recipe = small(Preset::Master, 300);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| bytes(&Dataset::build(&recipe).unwrap()))
    };
    assert_eq!(on(1), on(3));
    let folder = tempfile::tempdir().unwrap();
    let stored = |index| {
        Shard::build(&recipe, ShardNumber::new(index, 3).unwrap(), go_on)
            .unwrap()
            .save(folder.path().join("shard"))
            .unwrap();
        Shard::load(folder.path().join("shard")).unwrap()
    };
    let shards = [2, 0, 1].map(stored);
    assert_eq!(bytes(&Shard::merge(shards.to_vec(), go_on).unwrap()), on(1));
    assert_eq!(Shard::merge(shards[..2].to_vec(), go_on).unwrap_err().to_string(), "shard 1/3 is missing");
}

#[test]
fn asking_for_more_automata_than_exist_is_an_error() {
    let mut recipe = Recipe::new(Preset::Er, 100);
    recipe.parts[0].source = Source::Random(RandomModel::ErdosRenyi {
        states: Interval(1, 1),
        edge_probability: Interval(0.5, 0.5),
        accepting: Interval(0.5, 0.5),
    });
    assert!(matches!(Dataset::build(&recipe), Err(DatasetError::Exhausted { .. })));
}

#[test]
fn parameters_out_of_range_are_errors() {
    let model = |density| RandomModel::TabakovVardi { states: Interval(5, 9), density, accepting: Interval(0.1, 0.2) };
    let with_model =
        |model| Recipe { parts: vec![Part { source: Source::Random(model), size: 2 }], ..Recipe::new(Preset::Er, 2) };
    let weights = Transformation::ALL[5..].iter().fold(Weights::default(), |weights, &kind| weights.with(kind, 0));
    let stunted = Part { source: Source::Grown(Growth { weights, ..Growth::to(Interval(7, 7)) }), size: 2 };
    let recipes = [
        Recipe { parts: vec![stunted], ..Recipe::new(Preset::Er, 2) },
        Recipe::new(Preset::Er, 0),
        Recipe::new(Preset::Master, 75),
        Recipe::new(Preset::Master, usize::MAX),
        Recipe { letters: 0, ..Recipe::new(Preset::Er, 2) },
        Recipe { universal_share: f64::NAN, ..Recipe::new(Preset::Er, 2) },
        with_model(model(Interval(2.0, 1.0))),
    ];
    for recipe in recipes {
        assert!(matches!(Dataset::build(&recipe), Err(DatasetError::Recipe(_))), "{recipe:?}");
    }
}

#[test]
fn tabakov_vardi_has_the_stated_numbers_of_edges_and_accepting_states() {
    let model = RandomModel::TabakovVardi {
        states: Interval(20, 20),
        density: Interval(1.5, 1.5),
        accepting: Interval(0.25, 0.25),
    };
    let automaton = model.draw(&Alphabet::binary("p"), &mut rand_chacha::ChaCha8Rng::seed_from_u64(0)).unwrap();
    assert_eq!(automaton.edges().filter(|edge| edge.letter == Letter::new(1)).count(), 30);
    assert_eq!(automaton.states().filter(|&state| automaton.is_accepting(state)).count(), 5);
    assert_eq!(automaton.moves_by_letter(StateId::new(0)).count(), 2);
}

#[test]
fn a_file_gives_the_dataset_back_and_every_cut_or_flipped_one_is_refused() {
    let dataset = Dataset::build(&small(Preset::Trfs, 4)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("data"), bytes).unwrap();
        Dataset::load(folder.path().join("data"))
    };
    let whole = bytes(&dataset);
    assert_eq!(load(&whole).unwrap(), dataset);
    for position in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[position] ^= 1 << (position % 8);
        assert!(load(&flipped).is_err() && load(&whole[..position]).is_err());
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data");
    std::fs::write(&path, "old").unwrap();
    let failed = container::write_atomically(&path, |output| {
        output.write_all(&[0; 100_000]).and(Err(std::io::ErrorKind::StorageFull.into()))
    });
    assert!(failed.is_err());
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap().as_str(), folder.path().read_dir().unwrap().count()),
        ("old", 1)
    );
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_fingerprint_ignores_state_numbers_but_not_acceptance(automaton in automaton(7, 2), shift in 0..7usize) {
        let count = automaton.state_count();
        let moved = |state: StateId| StateId::new((count + shift - state.index()) % count);
        let mut builder = Builder::new(automaton.alphabet().clone());
        builder.add_states(automaton.states().map(|state| automaton.is_accepting(moved(state))));
        automaton.initial().iter().for_each(|&state| builder.add_initial(moved(state)));
        builder.add_edges(automaton.edges().map(|edge| Edge { source: moved(edge.source), target: moved(edge.target), ..edge }));
        prop_assert_eq!(fingerprint(&builder.build()?), fingerprint(&automaton));
        let flipped = automaton.with_accepting(|state| automaton.is_accepting(state) != (state.index() == 0));
        prop_assert_ne!(fingerprint(&flipped), fingerprint(&automaton));
    }
}
