//! Decision diagrams against truth tables.

use nbw_core::label::{Formula, Formulas, Label, Labels};
use nbw_core::strategy::config;
use nbw_core::{Alphabet, Budget, Join, Letter};
use proptest::collection::vec;
use proptest::prelude::*;

/// The classes of the functions with these truth tables over four propositions.
fn classes(names: [&str; 4], tables: &[u16]) -> (Alphabet, Vec<Vec<Letter>>) {
    let meter = Budget::default().meter();
    let mut store = Labels::new(names, &meter).unwrap();
    let mut label_of = |table: &u16| {
        (0..16).filter(|valuation| table >> valuation & 1 == 1).fold(Label::FALSE, |sum, valuation| {
            let cube = [2, 0, 3, 1].into_iter().fold(Label::TRUE, |cube, index| {
                let positive = store.proposition(index).unwrap();
                let literal = if valuation >> index & 1 == 1 { positive } else { store.not(positive).unwrap() };
                store.and(cube, literal).unwrap()
            });
            store.or(sum, cube).unwrap()
        })
    };
    let labels: Vec<_> = tables.iter().map(&mut label_of).collect();
    store.into_alphabet(&labels).unwrap()
}

/// The letter of the valuation whose bits give `a`, `b`, ….
fn letter(alphabet: &Alphabet, valuation: usize) -> Letter {
    alphabet.letter_of(|name| Some(valuation >> (name.as_bytes()[0] - b'a') & 1 == 1)).unwrap()
}

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn letters_are_the_classes_in_order_of_their_least_valuation(tables in vec(any::<u16>(), 0..5)) {
        let (alphabet, letters) = classes(NAMES, &tables);
        let mut seen = Vec::new();
        for valuation in 0..16 {
            let truths: Vec<_> = tables.iter().map(|table| table >> valuation & 1 == 1).collect();
            let letter = letter(&alphabet, valuation);
            if !seen.contains(&truths) {
                prop_assert_eq!(alphabet.valuation(letter), Some((0..4).map(|bit| valuation >> bit & 1 == 1).collect()));
                seen.push(truths.clone());
            }
            prop_assert_eq!(&seen[letter.index()], &truths);
            prop_assert_eq!(letters.iter().map(|set| set.contains(&letter)).collect::<Vec<_>>(), truths);
        }
        prop_assert_eq!(alphabet.letter_count(), seen.len());
        prop_assert_eq!(serde_json::from_str::<Alphabet>(&serde_json::to_string(&alphabet)?)?, alphabet);
    }

    #[test]
    fn a_cover_has_the_truth_table_of_its_letters(tables in vec(any::<u16>(), 1..4)) {
        let (alphabet, letters) = classes(NAMES, &tables);
        let meter = Budget::default().meter();
        let Formula::Cubes(cubes) = Formulas::new(&alphabet, &meter)?.of(&letters[0])? else { panic!() };
        for valuation in 0..16 {
            let covered = cubes.iter().any(|cube| cube.iter().all(|&(index, value)| (valuation >> index & 1 == 1) == value));
            prop_assert_eq!(covered, tables[0] >> valuation & 1 == 1);
        }
    }

    #[test]
    fn a_join_matches_propositions_by_name(left in vec(any::<u16>(), 0..3), right in vec(any::<u16>(), 0..3)) {
        let (left, right) = (classes(NAMES, &left).0, classes(["e", "c", "a", "f"], &right).0);
        let join = Join::new(&left, &right, &Budget::default().meter())?;
        for valuation in 0..64 {
            let joint = letter(join.alphabet(), valuation);
            prop_assert_eq!(join.in_left(joint), Some(letter(&left, valuation)));
            prop_assert_eq!(join.in_right(joint), Some(letter(&right, valuation)));
        }
    }
}

#[test]
fn an_open_proposition_is_an_error_only_where_it_matters() {
    let (alphabet, _) = classes(NAMES, &[0x8888]);
    assert_eq!(alphabet.letter_of(|name| (name == "a").then_some(false)), Ok(Letter::new(0)));
    assert_eq!(alphabet.letter_of(|name| (name == "a").then_some(true)), Err(Some("b")));
}

#[test]
fn stored_classes_with_a_cycle_are_refused() {
    let stored = r#"{"Classes":{"propositions":["a"],"nodes":[[0,0,0]],"root":0}}"#;
    assert!(serde_json::from_str::<Alphabet>(stored).is_err());
}
