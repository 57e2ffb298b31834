//! Learns from an event log when a sign-in with a one-time code succeeds, and prints the rule as a drawing.
//!
//! `cargo run --release -p nbw-examples --bin learn_real_time | dot -Tsvg > sign-ins.svg`
//!
//! The log is made up: a code is valid for 120 seconds and one try, and a sign-in can be cancelled.

use rta_learn::{Budget, Method, ReadOptions, Sample, learn};

fn main() -> anyhow::Result<()> {
    let log = Sample::parse(include_str!("../../data/sign-ins.csv"), &ReadOptions::default())?;
    let rta = learn(&log, Method::default(), &Budget::default(), |_| {})?.rta;
    eprintln!(
        "{} states explain {:.0}% of {} cases",
        rta.states().len(),
        100.0 * rta.evaluate(&log).accuracy(),
        log.len()
    );
    for seconds in [45.0, 300.0] {
        let succeeds = rta.accepts([("send code", 0.0), ("enter code", seconds)]);
        eprintln!("a code entered after {seconds} s {}", if succeeds { "works" } else { "fails" });
    }
    print!("{}", rta.to_dot_with(&log));
    Ok(())
}
