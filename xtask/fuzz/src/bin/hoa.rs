//! HOA streams.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| nbw_fuzz::read_automata(bytes));
