//! Random targets and samples, as in the experiment of Verwer, de Weerdt and Witteveen.

use std::io::{self, Write};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{InvalidRta, MAX_SYMBOLS, Row, Rta, Sample, SampleError, State};

/// Delays are whole numbers from 0 to this.
const MAX_DELAY: u32 = 10_000;
/// The states and splits of the fourteen sizes of the paper's Figure 1.
#[rustfmt::skip]
pub const SIZES: [(usize, usize); 14] = [
    (2, 1), (2, 2), (4, 2), (4, 4), (4, 8), (8, 4), (8, 8), (8, 16), (16, 8), (16, 16), (16, 32), (32, 16), (32, 32),
    (32, 64),
];
const MAX_ROWS: usize = 100_000;
const MAX_SPLITS: usize = 5000;
const MAX_DRAWS: usize = 1000;

/// A random automaton that accepts 20 to 80% of random strings. The symbols are `0`, `1` and so on.
///
/// Each split cuts a random transition at a random time, and then targets and accepting states are drawn uniformly.
/// So a split may have one target on both sides, and a state may be unreachable.
pub fn target(states: usize, splits: usize, symbols: usize, seed: u64) -> Result<Rta, InvalidRta> {
    if states < 2 || !(1..=MAX_SYMBOLS).contains(&symbols) || states > MAX_ROWS / symbols || splits > MAX_SPLITS {
        return Err(InvalidRta(format!(
            "a target has at least two states and one symbol, and at most {MAX_ROWS} rows and {MAX_SPLITS} splits"
        )));
    }
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    for _ in 0..MAX_DRAWS {
        let rta = draw_automaton(states, splits, symbols, &mut rng);
        let names: Vec<_> = rta.symbols().collect();
        if (200..=800).contains(&(0..1000).filter(|_| rta.accepts(draw_string(&names, &mut rng))).count()) {
            return Ok(rta);
        }
    }
    Err(InvalidRta(format!("none of {MAX_DRAWS} automata of this size accepts 20 to 80% of the strings")))
}

fn draw_automaton(states: usize, splits: usize, symbols: usize, rng: &mut ChaCha8Rng) -> Rta {
    let mut guards: Vec<_> = (0..states * symbols).map(|row| (row, 0, MAX_DELAY)).collect();
    while guards.len() < states * symbols + splits {
        let index = rng.random_range(0..guards.len());
        let (row, low, high) = guards[index];
        if low < high {
            guards[index].2 = rng.random_range(low..high);
            guards.push((row, guards[index].2 + 1, high));
        }
    }
    guards.sort_unstable();
    let rows: Vec<_> = (guards.chunk_by(|left, right| left.0 == right.0))
        .map(|row| Row::joined(row.iter().map(|guard| (guard.2.into(), rng.random_range(0..states as u32)))))
        .collect();
    let states = rows.chunks(symbols).map(|rows| State { accepting: rng.random(), rows: rows.to_vec() }).collect();
    let names: Vec<_> = (0..symbols).map(|symbol| symbol.to_string()).collect();
    Rta::assemble(names.iter().map(String::as_str), states)
}

fn draw_string<'a>(symbols: &[&'a str], rng: &mut ChaCha8Rng) -> Vec<(&'a str, f64)> {
    let mut events = Vec::new();
    while !symbols.is_empty() && (events.len() < 2 || !rng.random_bool(0.1)) {
        events.push((symbols[rng.random_range(0..symbols.len())], rng.random_range(0..=MAX_DELAY).into()));
    }
    events
}

/// Random strings labelled by `target`, each label flipped with probability `noise`.
///
/// A string has two events, and then ends before each further one with probability 0.1.
pub fn sample(target: &Rta, strings: usize, noise: f64, seed: u64) -> Result<Sample, SampleError> {
    crate::sample::has_room(strings.saturating_sub(1), crate::MAX_STRINGS, "strings")?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // A target and its sample may share a seed.
    rng.set_stream(1);
    let symbols: Vec<_> = target.symbols().collect();
    let mut sample = Sample::new();
    for _ in 0..strings {
        let events = draw_string(&symbols, &mut rng);
        let is_flipped = rng.random::<f64>() < noise;
        sample.push(Some(target.accepts(events.iter().copied()) != is_flipped), events)?;
    }
    Ok(sample)
}

/// Writes a [`sample`] over an alphabet of `symbols`, as [`Sample::read`] reads it.
pub fn write(mut output: impl Write, sample: &Sample, symbols: usize) -> io::Result<()> {
    let names: Vec<_> = sample.symbols().collect();
    writeln!(output, "{} {symbols}", sample.len())?;
    for example in sample.examples() {
        write!(output, "{} {}", u8::from(example.label == Some(true)), example.events.len())?;
        for event in example.events {
            write!(output, " {} {}", names[event.symbol as usize], event.delay)?;
        }
        writeln!(output)?;
    }
    Ok(())
}
