//! Reading: the cases on which readers commonly fail, acceptance conditions, and files as people save them.

use std::io::Read;
use std::path::Path;

use nbw_complement::{Budget, universality};
use nbw_core::strategy::{config, words};
use nbw_core::{Lasso, Nbw};
use nbw_io::*;
use proptest::collection::vec;
use proptest::prelude::*;

const HOA: &str = "HOA: v1\nStates: 2\nStart: 0\nAP: 1 \"p\"\nAcceptance: 1 Inf(0)\n--BODY--\nState: 0\n[t] 0\n[0] 1\nState: 1 {0}\n[0] 1\n--END--\n";
const BA: &str = "q0\na,q0->q0\nb,q0->q0\nb,q0->q1\nb,q1->q1\nq1\n";

fn verdict(automaton: &Nbw) -> &'static str {
    if universality(automaton, &Budget::default()).unwrap().is_universal() { "universal" } else { "not-universal" }
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let message = parse_all(text).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn every_case_has_its_verdict_also_after_conversion() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    for line in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let [file, expected, why] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let read = read_one(folder.join(file));
        assert_eq!(read.as_ref().map_or("error", verdict), expected, "{file}: {why}");
        let Ok(automaton) = read else { continue };
        let (mut hoa, mut ba) = (Vec::new(), Vec::new());
        write_hoa(&mut hoa, &automaton, None).and_then(|()| write_ba(&mut ba, &automaton)).unwrap();
        for text in [hoa, ba].map(|text| String::from_utf8(text).unwrap()) {
            assert_eq!(verdict(&parse_one(&text).unwrap()), expected, "{text}");
        }
    }
}

#[test]
fn an_error_names_the_line_the_column_and_the_cause() {
    let changes = [
        ("[0] 1\nState", "[0] 7\nState", "<text>:9:5: state 7 is out of range"),
        ("[0] 1\nState", "[1] 1\nState", "9:2: proposition 1 is out of range"),
        ("[0] 1\nState", "[@x] 1\nState", "9:2: the alias `x` is not defined"),
        ("[0] 1\nState", "[(0] 1\nState", "9:4: expected `&`, `|` or `)`"),
        ("[0] 1\nState", "[0] 1&0\nState", "9:6: universal branching"),
        ("[0] 1\nState", "1\nState", "7:1: state 0 needs a label on every edge"),
        ("State: 1 {0}", "State: 1 {1}", "10:11: acceptance set 1 is out of range"),
        ("State: 1 {0}", "State: 0", "10:1: state 0 is listed twice"),
        ("States: 2", "Colours: 2", "2:1: the header `Colours` is unknown"),
        ("States: 2", "States: 99999999999999999999999", "2:9: more than the limit of 4000000 states"),
        ("Acceptance: 1 Inf(0)\n", "", "5:1: the header `Acceptance:` is missing"),
        ("Inf(0)", "!Inf(0)", "has `!` only inside"),
        ("1 \"p\"", "2 \"é\" \"é\"", "the proposition `é` is given twice"),
        ("v1", "v2", "1:6: HOA version `v2` is not supported"),
        ("--END--", "/* --END--", "12:1: this comment is never closed"),
        ("HOA: v1\n", "", "1:1: expected `HOA:`"),
    ];
    for (old, new, expected) in changes {
        assert_refused(&HOA.replace(old, new), expected);
    }
    assert_refused(&BA.replace("b,q0->q0", "b,q0-q0"), "3:1: `b,q0-q0` stands between transitions");
    assert_refused(&BA.replace("b,q1->q1", "b,q1=>q1"), "5:1: `b,q1=>q1` is neither a state nor");
    assert_refused(&BA.replace(',', ";"), "2:1: `a;q0->q0` lacks the comma");
    assert_refused(&BA.replace("\nq1\n", "\nq0 q1\n"), "6:1: `q0 q1` is not a state");
    assert_refused(&BA.replacen("q0", "My automaton", 1), "1:1: `My automaton` is in no transition");
    for stray in ["title\na,s->s", "a,s->s\nend", "[q0]\na,[q0]->[q0]\nq0"] {
        assert_refused(stray, "is in no transition");
    }
    assert_refused("a,s->s # loop", "seems to end in a comment");
    assert_refused("", "the input is empty");
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    for clean in [HOA, BA] {
        let variants = [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}{clean}"),
            clean.replace('\n', " \t\n\n  "),
            format!("\n\nMy first automaton\n\n{clean}"),
            format!("# finitely many a\n{clean}"),
            clean.trim_end().to_owned(),
        ];
        for variant in variants {
            assert_eq!(parse_one(&variant).unwrap(), parse_one(clean).unwrap(), "{variant:?}");
        }
    }
    assert_eq!(
        parse_one(&BA.replace("b,q0->q0", "b,q0->q0\n# c,q0->q0\n// c,q1->q1")).unwrap(),
        parse_one(BA).unwrap()
    );
    assert_eq!(parse_one(&HOA.to_lowercase()).unwrap(), parse_one(HOA).unwrap());
}

/// Hands out a few bytes at a time, like a slow pipe.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

#[test]
fn a_stream_goes_on_after_a_bad_automaton_however_its_bytes_arrive() {
    let named = HOA.replace("States", "name: \"--END--\" /* --END-- */ States");
    let text = [&named, &HOA.replace("[t] 0", "[t] 9"), &HOA[..40], "\n", HOA, "\u{feff}", HOA, "/* done */"].concat();
    for step in [1, 3, 50, 10_000] {
        let read: Vec<_> = Reader::new("pipe", Trickle(text.as_bytes(), step))
            .map(|parsed| parsed.map(|parsed| parsed.name().map(str::to_owned)))
            .collect();
        assert_eq!(read.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false, false, true, true], "{read:?}");
        assert_eq!(read[0].as_ref().unwrap().as_deref(), Some("--END--"));
        assert!(read[1].as_ref().unwrap_err().to_string().starts_with("pipe:20:5:"));
    }
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let nested = format!("[{}0{}] 1", "(!".repeat(200_000), ")".repeat(200_000));
    assert_eq!(parse_one(&HOA.replace("[0] 1", &nested)).unwrap(), parse_one(HOA).unwrap());
}

#[test]
fn input_past_a_limit_is_refused() {
    let streett: Vec<_> = (0..30).map(|pair| format!("(Fin({}) | Inf({}))", 2 * pair, 2 * pair + 1)).collect();
    assert_refused(&HOA.replace("1 Inf(0)", &format!("60 {}", streett.join("&"))), "limit of 4096 terms");
    assert_refused(&HOA.replace("1 Inf(0)", "65 Inf(0)"), "limit of 64 acceptance sets");
    assert_refused(&HOA.replace("AP: 1", "AP: 5000"), "limit of 1024 propositions");
    assert_refused(&HOA.replace("States: 2\n", "").replace("[t] 0", "[t] 4000000000"), "limit of 4000000 states");
}

#[test]
fn a_budget_that_runs_out_in_parsing_costs_only_that_automaton() {
    let text = HOA.replace("[t] 0", &"[t] 0 ".repeat(10_000)).trim_end().to_owned() + HOA;
    let reader = Reader::new("text", text.as_bytes()).with_budget(Budget::default().with_steps(10_000));
    let read: Vec<_> = reader.map(|parsed| parsed.unwrap().into_nbw(&Budget::default())).collect();
    assert!(matches!(read[..], [Err(ReadError::Exhausted(_)), Ok(_)]));
}

/// A condition on three sets, with a bit for each set of the eight kinds of edge that satisfies it when seen infinitely often.
fn condition() -> impl Strategy<Value = (String, Vec<bool>)> {
    let atom = (any::<bool>(), any::<bool>(), 0..3usize).prop_map(|(is_fin, is_negated, set)| {
        let is_seen =
            |kinds: usize| (0..8).any(|marks| kinds >> marks & 1 == 1 && (marks >> set & 1 == 1) != is_negated);
        let text = format!("{}({}{set})", if is_fin { "Fin" } else { "Inf" }, if is_negated { "!" } else { "" });
        (text, (0..256).map(|kinds| is_seen(kinds) != is_fin).collect::<Vec<_>>())
    });
    let leaf = prop_oneof![8 => atom, 1 => Just(("t".to_owned(), vec![true; 256])), 1 => Just(("f".to_owned(), vec![false; 256]))];
    leaf.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), any::<bool>(), inner).prop_map(|(left, is_and, right)| {
            let table = left
                .1
                .iter()
                .zip(&right.1)
                .map(|(&left, &right)| if is_and { left && right } else { left || right })
                .collect();
            (if is_and { format!("{} & {}", left.0, right.0) } else { format!("({} | {})", left.0, right.0) }, table)
        })
    })
}

/// Whether some set of kinds of edge satisfies the condition and is exactly what a reachable cycle of the product has.
fn plainly_accepts(edges: &[(usize, usize, usize, usize)], satisfies: &[bool], word: &Lasso) -> bool {
    let letters = [word.prefix(), word.cycle()].concat();
    // All triples of a state, a position and the kinds of edge on the way there.
    let walks = |start: (usize, usize)| {
        let (mut seen, mut stack) = (std::collections::HashSet::new(), vec![(start.0, start.1, 0usize)]);
        while let Some((state, position, kinds)) = stack.pop() {
            let next = if position + 1 == letters.len() { word.prefix().len() } else { position + 1 };
            let steps = edges.iter().filter(|edge| edge.0 == state && edge.1 == letters[position].index());
            stack.extend(steps.map(|edge| (edge.2, next, kinds | 1 << edge.3)).filter(|&walk| seen.insert(walk)));
        }
        seen
    };
    let reachable: std::collections::HashSet<_> = walks((0, 0)).into_iter().map(|walk| (walk.0, walk.1)).collect();
    reachable.into_iter().any(|node| walks(node).into_iter().any(|walk| (walk.0, walk.1) == node && satisfies[walk.2]))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn any_acceptance_condition_keeps_its_meaning(
        (condition, satisfies) in condition(),
        edges in vec((0..3usize, 0..2usize, 0..3usize, 0..8usize), 4..12),
        state_marks in vec(prop_oneof![Just(0), 0..8usize], 3),
        has_edge_marks: bool,
        words in words(2),
    ) {
        let marks = |marks: usize| (0..3).filter(|set| marks >> set & 1 == 1).map(|set| format!("{set} ")).collect::<String>();
        let own = |edge: &(usize, usize, usize, usize)| if has_edge_marks { edge.3 } else { 0 };
        let mut text = format!("HOA: v1 Start: 0 AP: 1 \"p\" Acceptance: 3 {condition} --BODY--");
        for (state, &on_state) in state_marks.iter().enumerate().rev() {
            text += &format!(" State: {state} {{{}}}", marks(on_state));
            for edge in edges.iter().filter(|edge| edge.0 == state) {
                text += &format!(" [{}0] {} {{{}}}", ["!", ""][edge.1], edge.2, marks(own(edge)));
            }
        }
        let automaton = parse_one(&(text + " --END--"))?;
        let edges: Vec<_> = edges.iter().map(|edge| (edge.0, edge.1, edge.2, own(edge) | state_marks[edge.0])).collect();
        for word in &words[..8] {
            prop_assert_eq!(automaton.accepts(word), plainly_accepts(&edges, &satisfies, word));
        }
    }

    #[test]
    fn damaged_text_never_panics(is_hoa: bool, cuts in vec((any::<prop::sample::Index>(), 0..6usize, "[-!&|()\\[\\]{}\"@/*,>0-9tf \n\\\\é]{0,3}"), 1..4)) {
        let mut bytes = if is_hoa { HOA.repeat(2) } else { BA.to_owned() }.into_bytes();
        for (place, length, replacement) in cuts {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), replacement.bytes());
        }
        let results: Vec<_> = Reader::new("text", &bytes[..]).take(20).map(|parsed| parsed?.into_nbw(&Budget::default())).collect();
        prop_assert!((1..20).contains(&results.len()));
    }
}

#[test]
fn a_comment_that_is_never_closed_is_one_error_however_much_follows() {
    let text = HOA.replace("States", "/* States").repeat(20_000);
    let mut reader = Reader::new("pipe", Trickle(text.as_bytes(), 5000));
    assert!(reader.next().unwrap().unwrap_err().to_string().contains("never closed"));
    assert!(reader.next().is_none());
}

#[test]
fn every_kind_of_line_ending_counts_lines_alike() {
    let errors = ["\n", "\r\n", "\r"]
        .map(|ending| parse_one(&HOA.replace("[t] 0", "[t] 9").replace('\n', ending)).unwrap_err().to_string());
    assert_eq!([&errors[1], &errors[2]], [&errors[0]; 2]);
}

#[test]
fn a_long_label_counts_against_the_budget_and_its_nesting_is_limited() {
    let text = HOA.replace("[0] 1", &format!("[{}0] 1", "t&".repeat(100_000)));
    let budget = Budget::default().with_memory(1_000_000);
    let parsed = Reader::new("text", text.as_bytes()).with_budget(budget.clone()).only().unwrap();
    assert!(matches!(parsed.into_nbw(&budget), Err(ReadError::Exhausted(_))));
    assert_refused(&HOA.replace("[0] 1", &format!("[{}", "(".repeat(4_000_002))), "levels of nesting");
}
