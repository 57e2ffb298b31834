//! Networks and checkpoints.
#![no_main]

use nbw_core::{Alphabet, Nbw};
use nbw_gnn::{Device, Model, Training};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = nbw_fuzz::sealed(bytes);
    let Ok(model) = Model::load(&file).or_else(|_| Training::load(&file).map(|run| run.best().clone())) else { return };
    let automaton = Nbw::universal(Alphabet::numbered(3).expect("three letters are an alphabet"));
    if let Ok(guesses) = model.predictor(Device::Cpu).and_then(|predictor| predictor.predict(&[&automaton])) {
        assert!((0.0..=1.0).contains(&guesses[0].probability_universal));
    }
});
