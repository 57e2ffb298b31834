//! Minimising, equivalence, model files and drawings.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rta_learn::{Model, ModelError, Outcome, Row, Rta, Sample, State, benchmark};

/// One delay from each guard that the bounds 1 and 2 can make.
const LETTERS: [(&str, f64); 3] = [("a", 1.0), ("a", 1.5), ("a", 7.0)];

fn small(rng: &mut ChaCha8Rng) -> Rta {
    let states = rng.random_range(1..=3);
    let mut state = |_| {
        let bounds: Vec<_> = [1.0, 2.0].into_iter().filter(|_| rng.random_bool(0.4)).collect();
        let targets = (0..=bounds.len()).map(|_| rng.random_range(0..states)).collect();
        State { accepting: rng.random(), rows: vec![Row { bounds, targets }] }
    };
    Rta::new(vec!["a".into()], (0..states).map(&mut state).collect()).unwrap()
}

/// Automata of three states that differ do so within four events.
fn shortest_difference(left: &Rta, right: &Rta) -> Option<usize> {
    let word = |length: u32, code: usize| (0..length).map(move |place| LETTERS[code / 3usize.pow(place) % 3]);
    let differs = |length| {
        (0..3usize.pow(length)).any(|code| left.accepts(word(length, code)) != right.accepts(word(length, code)))
    };
    (0..=4).find(|&length| differs(length)).map(|length| length as usize)
}

fn timeout(symbol: &str, bound: f64) -> Rta {
    let first = State { accepting: false, rows: vec![Row { bounds: vec![bound], targets: vec![1, 0] }] };
    Rta::new(vec![symbol.into()], vec![first, State { accepting: true, rows: vec![Row::to(1)] }]).unwrap()
}

#[test]
fn equivalence_and_minimising_agree_with_brute_force() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for _ in 0..3000 {
        let (left, right) = (small(&mut rng), small(&mut rng));
        let (string, expected) = (left.distinguishing_string(&right), shortest_difference(&left, &right));
        assert_eq!(string.as_ref().map(Vec::len), expected);
        assert!(string.is_none_or(|string| left.accepts(string.clone()) != right.accepts(string)));
        assert_eq!(shortest_difference(&left, &left.minimised()), None);
        assert_eq!(left.minimised() == right.minimised(), expected.is_none());
    }
}

#[test]
fn bounds_one_float_apart_are_told_apart() {
    for bound in [0.0, 0.1, 1e300] {
        let (left, right) = (timeout("a", bound), timeout("a", bound.next_up()));
        assert_eq!(left.distinguishing_string(&right), Some(vec![("a", bound.next_up())]));
    }
}

#[test]
fn a_string_with_an_unknown_symbol_is_rejected() {
    let (rta, mut sample) = (timeout("a", 5.0), Sample::new());
    sample.push(None, [("a", 1.0), ("b", 1.0)]).unwrap();
    assert_eq!(Vec::from_iter(rta.classify(&sample)), [Outcome::UnknownSymbol("b")]);
    assert_eq!(rta.distinguishing_string(&timeout("b", 5.0)), Some(vec![("a", 5.0)]));
}

#[test]
fn a_model_survives_its_file() {
    for rta in [benchmark::target(16, 32, 3, 0).unwrap(), timeout("\"\\\n é", 0.1 + 0.2)] {
        let model = Model { rta, recipe: None };
        assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
    }
}

#[test]
fn a_version_1_file_is_read() {
    let model = Model::from_json(include_str!("data/version-1.json")).unwrap();
    assert!(model.rta.accepts([("send code", 0.0), ("enter code", 100.0)]));
    assert!(!model.rta.accepts([("send code", 0.0), ("enter code", 140.0)]));
}

#[test]
fn a_damaged_file_is_refused() {
    let text = Model { rta: timeout("a", 5.0), recipe: None }.to_json();
    let error = |from, to| Model::from_json(&text.replace(from, to)).unwrap_err();
    assert!(matches!(error("\"version\": 1", "\"version\": 2"), ModelError::Version(2)));
    assert!(matches!(error("rta-model", "other"), ModelError::Format));
    assert!(matches!(error("[5.0]", "[6.0]"), ModelError::Checksum));
    for (from, to) in [("[5.0]", "[-5.0]"), ("[5.0]", "[]"), ("[1,0]", "[2,0]"), ("[\"a\"]", "[\"a\",\"b\"]")] {
        assert!(matches!(error(from, to), ModelError::Invalid(_)), "{to}");
    }
    assert!((0..text.len() - 2).all(|end| Model::from_json(&text[..end]).is_err()));
}

#[test]
fn a_drawing_keeps_symbols_as_text_and_shows_guards() {
    let dot = timeout("\"]; \\N &lt;", 2.5).to_dot();
    assert!(dot.contains(r#"0 -> 1 [label="\"]; \\N &amp;lt;, t ≤ 2.5"];"#), "{dot}");
}

#[test]
fn a_drawing_with_a_sample_has_only_what_it_takes() {
    let mut sample = Sample::new();
    sample.push(None, [("a", 9.0), ("a", 8.0)]).unwrap();
    let dot = timeout("a", 5.0).to_dot_with(&sample);
    assert!(dot.contains("0 -> 0 [label=\"a, t > 5 (2×)\"]") && !dot.contains("doublecircle"), "{dot}");
}

#[test]
fn no_flipped_bit_changes_a_model_unnoticed() {
    let recipe =
        rta_learn::Recipe { method: Default::default(), time_limit: 60.0, threads: 2, strings: 9, converged: true };
    let model = Model { rta: benchmark::target(3, 2, 2, 0).unwrap(), recipe: Some(recipe) };
    let text = model.to_json();
    assert!(Model::from_json(&text.replace("\"checksum", "\"bhecksum")).is_err());
    for bit in 0..7 * text.len() {
        let mut bytes = text.clone().into_bytes();
        bytes[bit / 7] ^= 1 << (bit % 7);
        assert!(Model::from_json(str::from_utf8(&bytes).unwrap()).ok().is_none_or(|read| read == model), "{bit}");
    }
}
