//! What is written reads back as the same thing.

use nbw_complement::{Budget, Equivalence, equivalent};
use nbw_core::strategy::{automaton, config, words};
use nbw_core::{Alphabet, Builder, Letter, Nbw, StateId};
use nbw_io::*;
use proptest::prelude::*;

fn text(write: impl FnOnce(&mut Vec<u8>) -> Result<(), WriteError>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn is_equivalent(left: &Nbw, right: &Nbw) -> bool {
    equivalent(left, right, &Budget::default()).unwrap() == Equivalence::Equivalent
}

/// The same graph over `alphabet`.
fn over(automaton: &Nbw, alphabet: &Alphabet) -> Nbw {
    automaton
        .relabelled(
            alphabet,
            &alphabet.letters().map(|letter| vec![letter]).collect::<Vec<_>>(),
            &Budget::default().meter(),
        )
        .unwrap()
}

fn awkward_name() -> impl Strategy<Value = String> {
    "(q|->|,|\\[|\\]| |\n|\"|\\\\|%|#|HOA:|/\\*|--END--|;|cycle|&|1|é|//|n){0,3}"
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn hoa_keeps_the_language(automaton in (1..=5usize).prop_flat_map(|letters| automaton(5, letters))) {
        let written = text(|output| write_hoa(output, &automaton, None));
        prop_assert_eq!(&Reader::new("text", written.as_bytes()).only()?.into_nbw_by_letter_names(&Budget::default())?, &automaton);
        let read = parse_one(&written)?;
        prop_assert!(is_equivalent(&read, &over(&automaton, &Alphabet::numbered(automaton.alphabet().letter_count())?)));
    }

    #[test]
    fn ba_keeps_the_language_and_the_alphabet_whatever_the_states_are_called(automaton in automaton(3, 3), names in [awkward_name(), awkward_name(), awkward_name()]) {
        let mut builder = automaton.to_builder();
        automaton.states().zip(names).for_each(|(state, name)| builder.name_state(state, name));
        let read = parse_one(&text(|output| write_ba(output, &builder.build().unwrap())))?;
        prop_assert_eq!(read.alphabet(), automaton.alphabet());
        prop_assert!(is_equivalent(&read, &automaton));
    }

    #[test]
    fn names_survive_hoa(name in awkward_name(), state in awkward_name(), proposition in awkward_name()) {
        let mut builder = Nbw::universal(Alphabet::binary(proposition)).to_builder();
        builder.name_state(StateId::new(0), state);
        let automaton = builder.build()?;
        let read = parse_all(&text(|output| write_hoa(output, &automaton, Some(&name))))?.remove(0);
        prop_assert_eq!((read.name, read.automaton), (Some(name), automaton));
    }

    #[test]
    fn words_read_back_and_letters_stay_apart_in_ba(words in words(2), name in awkward_name()) {
        for alphabet in [Alphabet::binary(&name), Alphabet::named([&name, "other"])?, Alphabet::numbered(7)?] {
            for word in &words {
                prop_assert_eq!(&parse_word(&format_word(word, &alphabet), &alphabet)?, word);
            }
            let read = parse_one(&text(|output| write_ba(output, &Nbw::universal(alphabet.clone()))))?;
            prop_assert_eq!(read.edge_count(), alphabet.letter_count());
        }
    }
}

#[test]
fn labels_are_compact() {
    let body = "State: 0 {0} [0&1&2] 0 [0&1&!2] 0 [0&!1] 0 [!0] 1 [0] 1 State: 1";
    let automaton =
        parse_one(&format!("HOA: v1 Start: 0 AP: 3 \"a\" \"b\" \"c\" Acceptance: 1 Inf(0) --BODY-- {body} --END--"))
            .unwrap();
    assert!(
        text(|output| write_hoa(output, &automaton, None)).ends_with("State: 0 {0}\n[0] 0\n[t] 1\nState: 1\n--END--\n")
    );
}

#[test]
fn a_label_of_too_many_cubes_is_written_with_aliases() {
    let names: String = (0..60).map(|index| format!(" \"x{index}\"")).collect();
    let clauses: Vec<_> = (0..30).map(|pair| format!("({}|{})", 2 * pair, 2 * pair + 1)).collect();
    let hoa =
        format!("HOA: v1 Start: 0 AP: 60{names} Acceptance: 0 t --BODY-- State: 0 [{}] 0 --END--", clauses.join("&"));
    let automaton = parse_one(&hoa).unwrap();
    let written = text(|output| write_hoa(output, &automaton, None));
    assert!(written.len() < 5000);
    assert_eq!(parse_one(&written).unwrap(), automaton);
}

#[test]
fn dot_escapes_names() {
    let mut builder = Builder::new(Alphabet::named(["a\"b"]).unwrap());
    let state = builder.add_state(true);
    builder.add_edge(state, Letter::new(0), state);
    builder.name_state(state, "\\N\n&lt;");
    let dot = text(|output| write_dot(output, &builder.build().unwrap(), None));
    assert!(
        dot.contains(r#"0 [label="\\N\n&amp;lt;", shape=doublecircle]"#) && dot.contains(r#"0 -> 0 [label="a\"b"]"#),
        "{dot}"
    );
}

#[test]
fn words_use_spots_syntax() {
    let alphabet = parse_one("HOA: v1 AP: 3 \"p\" \"V\" \"x[0]\" Acceptance: 0 t --BODY-- State: 0 [0&1] 0 --END--")
        .unwrap()
        .alphabet()
        .clone();
    let word = parse_word(" p && V ; cycle { !p; !\"V\" & other; }", &alphabet).unwrap();
    assert_eq!(format_word(&word, &alphabet), r#"p & "V" & !"x[0]"; cycle{!p & !"V" & !"x[0]"}"#);
    assert_eq!(parse_word("cycle{p}", &alphabet), parse_word("cycle{p & !V}", &alphabet));
    for (text, expected) in [
        (
            "cycle{p & v}",
            "column 7 of the word: the automaton has no proposition v, and this position lacks a value for \"V\"",
        ),
        ("p & V", "ends with its cycle"),
        ("cycle{}", "expected a name"),
        ("cycle{p & !p}", "no valuation"),
    ] {
        let message = parse_word(text, &alphabet).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn names_that_would_break_a_line_of_ba_come_back_as_they_were() {
    for name in ["send(x,y)", "two\nlines", "[open", " padded ", "", "%", "a%2Cb", "50%", "\"quoted\\"] {
        let mut builder = Builder::new(Alphabet::named([name]).unwrap());
        let state = builder.add_state(true);
        builder.add_initial(state);
        builder.add_edge(state, Letter::new(0), state);
        builder.name_state(state, name);
        let mut text = Vec::new();
        write_ba(&mut text, &builder.build().unwrap()).unwrap();
        let read = parse_one(str::from_utf8(&text).unwrap()).unwrap();
        assert_eq!([read.state_name(state), read.alphabet().letter_name(Letter::new(0))], [Some(name); 2]);
    }
}
