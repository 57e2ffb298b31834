//! The learners on seeded samples.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rta_learn::{Budget, Exhausted, LearnError, Learned, Method, Rta, Sample, benchmark, learn};

const METHODS: [Method; 4] = [Method::Anneal { seed: 0 }, Method::Paper, Method::Sampled { step: 1.0 }, Method::Edsm];

fn learned(sample: &Sample, method: Method) -> Result<Learned, LearnError> {
    learn(sample, method, &Budget::default(), |_| {})
}

fn with_threads(threads: usize, sample: &Sample) -> Learned {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| learned(sample, Method::default())).unwrap()
}

fn accuracy(rta: &Rta, target: &Rta) -> f64 {
    rta.evaluate(&benchmark::sample(target, 3000, 0.0, 99).unwrap()).accuracy()
}

fn sample_of(strings: &[(bool, &[(&str, f64)])]) -> Sample {
    let mut sample = Sample::new();
    strings.iter().for_each(|(label, events)| sample.push(Some(*label), events.iter().copied()).unwrap());
    sample
}

#[test]
fn annealing_recovers_a_target_despite_wrong_labels() {
    let target = benchmark::target(4, 4, 2, 1).unwrap();
    let result = with_threads(2, &benchmark::sample(&target, 400, 0.04, 1).unwrap());
    assert_eq!((result.stopped, result.rta.states().len()), (None, target.minimised().states().len()));
    assert!(accuracy(&result.rta, &target) > 0.97);
}

#[test]
fn one_thread_and_two_give_one_model() {
    let sample = benchmark::sample(&benchmark::target(3, 2, 2, 0).unwrap(), 100, 0.0, 0).unwrap();
    assert_eq!(with_threads(1, &sample), with_threads(2, &sample));
}

#[test]
fn annealing_puts_a_bound_between_close_delays_of_a_large_sample() {
    let mut sample = Sample::new();
    (0..6000).for_each(|rank| sample.push(Some(rank <= 4321), [("a", f64::from(rank) / 1000.0)]).unwrap());
    let rta = with_threads(2, &sample).rta;
    assert_eq!((rta.splits(), rta.evaluate(&sample).errors()), (1, 0));
}

#[test]
fn annealing_finds_one_late_event_in_long_strings() {
    let (mut rng, mut sample) = (ChaCha8Rng::seed_from_u64(0), Sample::new());
    for _ in 0..120 {
        let events: Vec<_> = (0..400).map(|_| ("beat", rng.random_range(0.0..1000.0))).collect();
        sample.push(Some(events.iter().all(|event| event.1 <= 998.0)), events).unwrap();
    }
    let rta = with_threads(2, &sample).rta;
    assert_eq!((rta.states().len(), rta.splits(), rta.evaluate(&sample).errors()), (2, 1, 0));
}

#[test]
fn state_merging_agrees_with_any_consistent_sample() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for round in 0..400 {
        let (method, delays) = if round % 4 == 0 { (Method::Edsm, 1) } else { (Method::Paper, 1 + round % 5) };
        let mut labels = std::collections::BTreeMap::new();
        for _ in 0..rng.random_range(1..60) {
            let length = rng.random_range(0..5);
            let string: Vec<_> =
                (0..length).map(|_| (["a", "b"][rng.random_range(0..2)], rng.random_range(0..delays))).collect();
            labels.insert(string, rng.random());
        }
        let mut sample = Sample::new();
        for (string, label) in labels {
            sample
                .push(Some(label), string.into_iter().map(|(symbol, delay)| (symbol, f64::from(delay) / 3.0)))
                .unwrap();
        }
        assert_eq!(learned(&sample, method).unwrap().rta.evaluate(&sample).errors(), 0, "round {round}");
    }
}

#[test]
fn the_papers_learner_generalises() {
    let target = benchmark::target(16, 8, 2, 2).unwrap();
    let rta = learned(&benchmark::sample(&target, 2000, 0.0, 2).unwrap(), Method::Paper).unwrap().rta;
    assert!(accuracy(&rta, &target) > 0.8);
}

#[test]
fn edsm_identifies_a_finite_automaton() {
    let target = benchmark::target(10, 0, 2, 0).unwrap();
    let mut sample = benchmark::sample(&target, 2000, 0.0, 0).unwrap();
    for short in [vec![], vec![("0", 0.0)], vec![("1", 0.0)]] {
        sample.push(Some(target.accepts(short.clone())), short).unwrap();
    }
    let rta = learned(&sample, Method::Edsm).unwrap().rta;
    assert_eq!(rta.distinguishing_string(&target), None);
}

#[test]
fn the_baseline_sees_only_the_number_of_steps() {
    let mut sample = Sample::new();
    (0..12).for_each(|steps| sample.push(Some(steps % 3 == 0), [("a", f64::from(steps) * 100.0)]).unwrap());
    let rta = learned(&sample, Method::Sampled { step: 100.0 }).unwrap().rta;
    assert!(rta.accepts([("a", 140.0), ("a", 30.0), ("a", 160.0)]) && !rta.accepts([("a", 140.0), ("a", 140.0)]));
    assert_eq!(rta.states().len(), 3);
    assert_eq!(learned(&sample, Method::Sampled { step: 0.0 }), Err(LearnError::Step(0.0)));
    assert!(matches!(learned(&sample, Method::Sampled { step: 1e-300 }), Err(LearnError::TooLarge { .. })));
}

#[test]
fn only_annealing_tolerates_a_contradiction() {
    let sample = sample_of(&[(true, &[("a", 1.0)]), (true, &[("b", 2.0)]), (false, &[("a", 1.0)])]);
    assert_eq!(learned(&sample, METHODS[0]).unwrap().rta.evaluate(&sample).errors(), 1);
    for &method in &METHODS[1..] {
        assert_eq!(learned(&sample, method), Err(LearnError::Contradiction { first: 1, second: 3 }));
    }
}

#[test]
fn degenerate_samples_are_learned_or_refused() {
    for method in METHODS {
        assert_eq!(learned(&Sample::new(), method), Err(LearnError::Empty));
        let mut sample = sample_of(&[(true, &[])]);
        assert!(learned(&sample, method).unwrap().rta.accepts([]));
        sample.push(None, [("a", 0.0)]).unwrap();
        assert_eq!(learned(&sample, method), Err(LearnError::Unlabelled { line: 2 }));
    }
}

#[test]
fn a_spent_budget_gives_the_best_model_or_an_error() {
    let sample = benchmark::sample(&benchmark::target(8, 8, 2, 0).unwrap(), 300, 0.3, 0).unwrap();
    let no_time = Budget::time(Duration::ZERO);
    assert_eq!(learn(&sample, METHODS[0], &no_time, |_| {}).unwrap().stopped, Some(Exhausted::Time));
    assert_eq!(learn(&sample, Method::Paper, &no_time, |_| {}), Err(Exhausted::Time.into()));
    let flag = Arc::new(AtomicBool::new(false));
    let budget = Budget::default().with_cancellation(Arc::clone(&flag));
    let result = learn(&sample, METHODS[0], &budget, |_| flag.store(true, Ordering::Relaxed));
    assert_eq!(result.unwrap().stopped, Some(Exhausted::Cancelled));
}
