//! The constructions and the deciders against each other, and against membership.

use nbw_complement::*;
use nbw_core::strategy::{automaton, config, words};
use nbw_core::{Alphabet, AlphabetError, Builder, Letter, Nbw, StateId, intersection, union};
use proptest::prelude::*;

fn free() -> Budget {
    Budget::default()
}

fn is_empty(automaton: &Nbw) -> bool {
    automaton.trimmed().state_count() == 0
}

/// Inclusion by the textbook: intersect with the rank-based complement.
fn plainly_included(sub: &Nbw, sup: &Nbw) -> bool {
    is_empty(&intersection(sub, &complement_by(sup, Method::Rank, &free()).unwrap(), &free()).unwrap())
}

/// The same language on `padding` more states, which come first and are unreachable.
fn padded(automaton: &Nbw, padding: usize) -> Nbw {
    let mut builder = Builder::new(automaton.alphabet().clone());
    builder.add_states(vec![false; padding]);
    builder.build().unwrap().beside(automaton)
}

/// Accepts a word unless it is `(a^(length-1) b)^ω`, which no short cycle and no lookahead finds.
fn all_but_one_long_cycle(length: usize) -> Nbw {
    let mut builder = Builder::new(Alphabet::binary("p"));
    builder.add_states((0..=length).map(|state| state == length));
    builder.add_initial(StateId::new(0));
    for state in 0..=length {
        for letter in 0..2 {
            let stays = state < length && (letter == 1) == (state + 1 == length);
            builder.add_edge(
                StateId::new(state),
                Letter::new(letter),
                StateId::new(if stays { (state + 1) % length } else { length }),
            );
        }
    }
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn every_complement_accepts_exactly_the_rejected_words(automaton in automaton(5, 2), words in words(2)) {
        let complements = [
            complement_by(&automaton, Method::Rank, &free())?,
            complement_by(&automaton, Method::Tuple, &free())?,
            complement(&automaton, &free())?,
        ];
        for complement in &complements {
            prop_assert!(is_empty(&intersection(&automaton, complement, &free())?));
            prop_assert_eq!(is_empty(complement), is_empty(&complements[0]));
            for word in &words {
                prop_assert_ne!(complement.accepts(word), automaton.accepts(word));
            }
        }
    }

    #[test]
    fn an_automaton_and_its_complement_accept_every_word(automaton in automaton(5, 2)) {
        prop_assert!(universality(&union(&automaton, &complement(&automaton, &free())?, &free())?, &free())?.is_universal());
    }

    #[test]
    fn universality_agrees_with_the_rank_construction(automaton in (1..=3usize).prop_flat_map(|letters| automaton(6, letters))) {
        let expected = is_empty(&complement_by(&automaton, Method::Rank, &free())?);
        prop_assert_eq!(universality(&automaton, &free())?.is_universal(), expected);
    }

    #[test]
    fn inclusion_agrees_with_the_rank_construction(sub in automaton(4, 2), sup in automaton(5, 2)) {
        prop_assert_eq!(included(&sub, &sup, &free())? == Inclusion::Included, plainly_included(&sub, &sup));
        let expected = plainly_included(&sub, &sup) && plainly_included(&sup, &sub);
        prop_assert_eq!(equivalent(&sub, &sup, &free())? == Equivalence::Equivalent, expected);
    }

    #[test]
    fn all_sizes_of_state_sets_give_one_complement(automaton in automaton(6, 2)) {
        let expected = complement_by(&automaton, Method::Tuple, &free())?;
        for padding in [62, 317] {
            prop_assert_eq!(&complement_by(&padded(&automaton, padding), Method::Tuple, &free())?, &expected);
        }
    }

    #[test]
    fn an_accepted_word_exists_exactly_if_trimming_leaves_a_state(automaton in automaton(8, 2)) {
        match accepted_word(&automaton, &free())? {
            Some(word) => prop_assert!(automaton.accepts(&word)),
            None => prop_assert!(is_empty(&automaton)),
        }
    }
}

#[test]
fn a_single_long_rejected_word_is_found() {
    for length in [40, 200, 5000] {
        let Universality::Rejects(word) = universality(&all_but_one_long_cycle(length), &free()).unwrap() else {
            panic!()
        };
        assert_eq!(word.cycle().len(), length);
    }
}

#[test]
fn work_on_a_long_cycle_stays_within_bounds() {
    let automaton = all_but_one_long_cycle(30_000);
    assert_eq!(equivalent(&automaton, &automaton, &free().with_steps(1_000_000_000)), Ok(Equivalence::Equivalent));
    assert!(
        complement(&all_but_one_long_cycle(1000), &free().with_steps(3_000_000_000)).unwrap().state_count() <= 1001
    );
}

#[test]
fn a_budget_that_runs_out_gives_no_verdict() {
    let automaton = all_but_one_long_cycle(5000);
    assert_eq!(universality(&automaton, &free().with_steps(100_000)), Err(Exhausted::Steps));
    assert_eq!(universality(&automaton, &free().with_memory(10_000)), Err(Exhausted::Memory));
    assert_eq!(universality(&automaton, &Budget::seconds(0)), Err(Exhausted::Time));
}

#[test]
fn a_letter_that_the_including_automaton_lacks_is_a_counterexample() {
    let over = |names: &[&str]| Nbw::universal(Alphabet::named(names.iter().copied()).unwrap());
    assert_eq!(included(&over(&["b"]), &over(&["a", "b"]), &free()), Ok(Inclusion::Included));
    let Ok(Equivalence::OnlyRight(Counterexample { word, alphabet })) =
        equivalent(&over(&["b"]), &over(&["a", "b"]), &free())
    else {
        panic!()
    };
    assert!([word.prefix(), word.cycle()].concat().contains(&alphabet.letter_named("a").unwrap()));
    assert_eq!(included(&over(&["p"]), &Nbw::universal(Alphabet::binary("p")), &free()), Err(AlphabetError::Mismatch));
}
