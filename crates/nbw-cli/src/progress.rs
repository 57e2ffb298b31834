//! Progress bars, which show only on a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use nbw_datasets::Progress;

pub fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left")
        .expect("the template is valid");
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn show(bar: &ProgressBar, what: &'static str, done: usize, total: usize) {
    if bar.length() != Some(total as u64) {
        bar.set_length(total as u64);
        bar.set_message(what);
        bar.reset_eta();
    }
    bar.set_position(done as u64);
}

/// A callback for building datasets, whose bar goes when it is dropped.
pub fn of_dataset() -> impl FnMut(Progress) -> ControlFlow<()> {
    let bar = bar();
    move |Progress { what, done, total }| {
        show(&bar, what, done, total);
        ControlFlow::Continue(())
    }
}
