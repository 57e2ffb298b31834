//! Samples and event logs. The last byte chooses the options and the learner.
#![no_main]

use std::time::Duration;

use rta_learn::{Budget, Method, Model, ReadOptions, Sample, learn};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choices, text)) = bytes.split_last() else { return };
    let is_chosen = |bit: u8| choices >> bit & 1 == 1;
    let options = ReadOptions {
        decimal_comma: is_chosen(0),
        untimed: is_chosen(2),
        unlabelled: is_chosen(4),
        positive: is_chosen(5).then(|| "yes".into()),
        time_format: is_chosen(6).then(|| "%d/%m/%Y %H:%M".into()),
        ..ReadOptions::default()
    };
    let Ok(sample) = Sample::read(text, &options) else { return };
    assert!(sample.events().iter().all(|event| event.delay.is_finite() && event.delay >= 0.0));
    let method = if is_chosen(7) { Method::Edsm } else { Method::Paper };
    if let Ok(learned) = learn(&sample, method, &Budget::time(Duration::from_millis(20)), |_| {}) {
        assert_eq!(learned.rta.evaluate(&sample).errors(), 0);
        let model = Model { rta: learned.rta, recipe: None };
        assert_eq!(Model::from_json(&model.to_json()).ok(), Some(model));
    }
});
