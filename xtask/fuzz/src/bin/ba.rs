//! BA files, which are whatever has no HOA header.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.windows(3).any(|word| word.eq_ignore_ascii_case(b"HOA")) {
        nbw_fuzz::read_automata(bytes);
    }
});
