//! The model files of real-time automata.
#![no_main]

use rta_learn::Model;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(model) = Model::from_json(text) else { return };
    model.rta.accepts(model.rta.symbols().zip([0.0, 0.5, 1e300]));
    model.rta.to_dot();
    assert_eq!(Model::from_json(&model.to_json()).ok(), Some(model));
});
