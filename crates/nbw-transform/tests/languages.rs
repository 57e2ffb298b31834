//! What each transformation does to the language, decided exactly.

use nbw_complement::{Budget, Inclusion, included, universality};
use nbw_core::strategy::{automaton, config};
use nbw_core::{Alphabet, Builder, Edge, Letter, Nbw, StateId};
use nbw_transform::*;
use proptest::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn is_included(sub: &Nbw, sup: &Nbw) -> bool {
    included(sub, sup, &Budget::default()).unwrap() == Inclusion::Included
}

fn class(automaton: &Nbw) -> Class {
    if universality(automaton, &Budget::default()).unwrap().is_universal() {
        Class::Universal
    } else {
        Class::NotUniversal
    }
}

fn edge(source: usize, letter: usize, target: usize) -> Edge {
    Edge { source: StateId::new(source), letter: Letter::new(letter), target: StateId::new(target) }
}

fn finitely_many_a() -> Nbw {
    let mut builder = Builder::new(Alphabet::named(["a", "b"]).unwrap());
    builder.add_states([false, true]);
    builder.add_initial(StateId::new(0));
    builder.add_edges([edge(0, 0, 0), edge(0, 1, 0), edge(0, 0, 1), edge(0, 1, 1), edge(1, 1, 1)]);
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(config(500))]

    /// The four that keep both classes must do both, and so keep the language.
    #[test]
    fn keeping_universality_loses_no_word_and_keeping_the_other_class_adds_none(before in automaton(5, 2), seed: u64) {
        for transformation in Transformation::ALL {
            let Some(step) = transformation.draw(&before, &mut ChaCha8Rng::seed_from_u64(seed)) else { continue };
            prop_assert_eq!(step.transformation(), transformation);
            let after = step.apply(&before)?;
            prop_assert!(!transformation.keeps(Class::Universal) || is_included(&before, &after), "{step:?}");
            prop_assert!(!transformation.keeps(Class::NotUniversal) || is_included(&after, &before), "{step:?}");
        }
    }

    #[test]
    fn growth_with_all_nine_reaches_the_size_and_keeps_the_class(base in automaton(4, 2), seed: u64) {
        let weights = Transformation::ALL.into_iter().fold(Weights::default(), |weights, kind| weights.with(kind, 1));
        let base = Labelled::new(base.clone(), class(&base));
        match grow(&base, 15, &weights, &mut ChaCha8Rng::seed_from_u64(seed)) {
            Ok(grown) => prop_assert!(grown.automaton().state_count() >= 15 && class(grown.automaton()) == base.class()),
            Err(error) => prop_assert!(matches!(error, TransformError::Stuck(_)) && base.class() == Class::NotUniversal),
        }
    }
}

#[test]
fn definition_12_as_printed_makes_finitely_many_a_universal() {
    let automaton = finitely_many_a();
    assert_eq!(class(&automaton), Class::NotUniversal);
    assert_eq!(class(&duplicate_transition_as_printed(&automaton, edge(0, 0, 1)).unwrap()), Class::Universal);
    assert_eq!(class(&Step::DuplicateTransition(edge(0, 0, 1)).apply(&automaton).unwrap()), Class::NotUniversal);
}

#[test]
fn splitting_a_loop_moves_acceptance_to_the_copy() {
    let split = Step::SplitLoop(StateId::new(1)).apply(&finitely_many_a()).unwrap();
    let expected = [
        edge(0, 0, 0),
        edge(0, 0, 1),
        edge(0, 0, 2),
        edge(0, 1, 0),
        edge(0, 1, 1),
        edge(0, 1, 2),
        edge(1, 1, 2),
        edge(2, 1, 1),
    ];
    assert_eq!(split.edges().collect::<Vec<_>>(), expected);
    assert_eq!(split.states().map(|state| split.is_accepting(state)).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn a_one_way_transformation_is_refused_for_the_class_that_it_might_change() {
    let labelled = Labelled::new(finitely_many_a(), Class::NotUniversal);
    assert_eq!(
        labelled.apply(&Step::AddTransition(edge(1, 0, 1))),
        Err(TransformError::WrongClass(Transformation::AddTransition))
    );
    assert!(labelled.apply(&Step::RemoveTransition(edge(0, 0, 1))).is_ok());
}

#[test]
fn parameters_that_do_not_fit_are_errors() {
    let steps = [
        Step::AddTransition(edge(0, 2, 0)),
        Step::MakeAccepting(StateId::new(2)),
        Step::RemoveTransition(edge(1, 0, 1)),
        Step::SplitLoop(StateId::new(2)),
        Step::ExpandLoop { state: StateId::new(1), next: vec![vec![1]] },
        Step::DuplicateComponent { state: StateId::new(1), letter: Letter::new(0) },
        Step::DuplicateTransition(edge(7, 0, 1)),
    ];
    for step in steps {
        assert!(step.apply(&finitely_many_a()).is_err(), "{step:?}");
    }
}
