//! Words, over propositions and over named letters.
#![no_main]

use std::sync::LazyLock;

use nbw_core::Nbw;
use nbw_io::{format_word, parse_one, parse_word};

const TEXTS: [&str; 3] = [
    r#"HOA: v1 Start: 0 AP: 3 "p" "q" "x[0]" Acceptance: 0 t --BODY-- State: 0 [0 & !1] 0 [1 | 2] 0 --END--"#,
    "HOA: v1 Start: 0 AP: 0 Acceptance: 0 t --BODY-- State: 0 [t] 0 --END--",
    "a,q->q\nb,q->q\ncycle,q->q\n1,q->q\nx y,q->q\n",
];
static AUTOMATA: LazyLock<[Nbw; 3]> = LazyLock::new(|| TEXTS.map(|text| parse_one(text).expect(text)));

libfuzzer_sys::fuzz_target!(|text: &str| {
    for alphabet in AUTOMATA.iter().map(Nbw::alphabet) {
        if let Ok(word) = parse_word(text, alphabet) {
            assert_eq!(parse_word(&format_word(&word, alphabet), alphabet).ok(), Some(word));
        }
    }
});
