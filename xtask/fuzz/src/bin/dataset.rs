//! Datasets and shards.
#![no_main]

use std::ops::ControlFlow;

use nbw_datasets::{Dataset, Shard, write_safetensors};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = nbw_fuzz::sealed(bytes);
    if let Ok(dataset) = Dataset::load(&file) {
        dataset.items().iter().take(3).for_each(|item| nbw_fuzz::exercise(&item.automaton, item.name.as_deref()));
        write_safetensors(std::io::sink(), dataset.items()).expect("a sink takes everything");
        Dataset::hold_out(dataset.items(), 0.5);
    }
    if let Ok(shard) = Shard::load(&file) {
        // A recipe may ask for any amount of work, so the first report ends it.
        let _ = Shard::merge(vec![shard], |_| ControlFlow::Break(()));
    }
});
