//! The training loop.

use std::ops::ControlFlow;
use std::time::Instant;

use nbw_datasets::mix;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::Training;
use crate::device::on_backend;
use crate::predictor::check_size;
use crate::stepper::{Stepper, shares};
use crate::{Architecture, Device, Epoch, Example, GnnError, Kernels, Model, Origin};

/// The batches that are encoded ahead while the ones before them run.
const LOOKAHEAD: usize = 16;

/// What training reports.
pub enum Event<'a> {
    /// Some steps were taken.
    Steps {
        /// The steps so far, over all epochs.
        done: usize,
        /// The steps in all.
        total: usize,
    },
    /// An epoch ended. This is the moment to [save](Training::save) a checkpoint.
    Epoch(&'a Training),
}

impl Training {
    /// Runs the remaining epochs.
    pub fn run(&mut self, train: &[Example], validation: &[Example], device: Device) -> Result<(), GnnError> {
        self.run_with_progress(train, validation, device, |_| ControlFlow::Continue(()))
    }

    /// [`Self::run`], which reports to `progress` and stops with [`GnnError::Cancelled`] if that breaks.
    pub fn run_with_progress(
        &mut self,
        train: &[Example],
        validation: &[Example],
        device: Device,
        mut progress: impl FnMut(Event) -> ControlFlow<()> + Send,
    ) -> Result<(), GnnError> {
        self.run_on_device(train, validation, device, &mut progress)
    }

    /// Not generic, so that the backends are compiled here and not in each caller.
    fn run_on_device(
        &mut self,
        train: &[Example],
        validation: &[Example],
        device: Device,
        progress: Observer,
    ) -> Result<(), GnnError> {
        on_backend!(device, B => self.run_on::<B>(train, validation, &Default::default(), progress))
    }

    /// [`Self::run_with_progress`] for any backend, or any of its devices.
    pub fn run_on<B: Kernels>(
        &mut self,
        train: &[Example],
        validation: &[Example],
        device: &B::Device,
        progress: Observer,
    ) -> Result<(), GnnError> {
        self.check()?;
        self.accept(train, validation)?;
        // On a thread of the pool, handing out a step's shares wakes no one.
        rayon::scope(|_| {
            let mut stepper = Stepper::<B>::new(&self.current, &self.moments, device);
            while self.history.len() < self.settings.epochs {
                let mut epoch = self.pass(&mut stepper, train, progress)?;
                let (weights, moments) = stepper.download()?;
                if !epoch.loss.is_finite() || !self.current.fits(&weights) {
                    return Err(GnnError::Diverged(epoch.epoch));
                }
                let current = Model { weights, ..self.current.clone() };
                let labelled = validation.iter().map(|example| (example.automaton(), example.is_universal)).collect();
                epoch.validation_accuracy = current.predictor_on::<B>(device)?.confusion(labelled)?.accuracy();
                (self.current, self.moments) = (current, moments);
                self.record(epoch);
                report(progress, Event::Epoch(self))?;
            }
            Ok(())
        })
    }

    /// Refuses examples that are missing, too large, or not those that the run began with.
    fn accept(&mut self, train: &[Example], validation: &[Example]) -> Result<(), GnnError> {
        if train.is_empty() || validation.is_empty() {
            return Err(GnnError::Invalid(
                "training needs at least one automaton to learn from and one to validate on".into(),
            ));
        }
        train.iter().chain(validation).try_for_each(|example| check_size(example.graph.state_count()))?;
        let hash = |(position, example): (usize, &Example)| {
            let graph = example.automaton();
            let header = [position, usize::from(example.is_universal), graph.initial()[0].index()];
            let states =
                graph.states().map(|state| 2 * graph.moves(state).len() + usize::from(graph.is_accepting(state)));
            let edges = graph.edges().map(|edge| 2 * edge.target.index() + edge.letter.index());
            header.into_iter().chain(states).chain(edges).fold(0, |hash, part| mix(hash ^ (part as u64 + 1)))
        };
        let hash = train.par_iter().chain(validation).enumerate().map(hash).reduce(|| 0, u64::wrapping_add)
            ^ train.len() as u64;
        if *self.examples.get_or_insert(hash) == hash {
            Ok(())
        } else {
            Err(GnnError::Invalid("this run began on other data".into()))
        }
    }

    /// One pass over the data, in an order that depends on the seed and the epoch alone.
    fn pass<B: Kernels>(
        &self,
        stepper: &mut Stepper<B>,
        train: &[Example],
        progress: Observer,
    ) -> Result<Epoch, GnnError> {
        let began = Instant::now();
        let mut rng = ChaCha8Rng::seed_from_u64(self.settings.seed);
        rng.set_stream(1 + self.history.len() as u64);
        let mut order: Vec<&Example> = train.iter().collect();
        order.shuffle(&mut rng);
        let architecture = &self.current.architecture;
        let batches: Vec<_> = order.chunks(self.settings.batch_size).collect();
        let (mut done, total) = (self.history.len() * batches.len(), self.settings.epochs * batches.len());
        let encoded = |group: Option<&[&[&Example]]>| -> Vec<_> {
            group.unwrap_or_default().par_iter().map(|batch| shares::<B>(architecture, batch)).collect()
        };
        let mut groups = batches.chunks(LOOKAHEAD);
        let mut ready = encoded(groups.next());
        while !ready.is_empty() {
            let (current, next) = (std::mem::take(&mut ready), groups.next());
            let steps = || {
                for shares in current {
                    done += 1;
                    let rounds = match architecture {
                        Architecture::Fixpoint(fixpoint) => {
                            Some(rng.random_range(fixpoint.training_rounds.0..=fixpoint.training_rounds.1))
                        }
                        _ => None,
                    };
                    stepper.step(shares, rounds, self.settings.adam_step(done, total));
                    report(progress, Event::Steps { done, total })?;
                }
                Ok::<_, GnnError>(())
            };
            let stepped;
            (stepped, ready) = rayon::join(steps, || encoded(next));
            stepped?;
        }
        let logits = stepper.take_logits()?;
        let seconds = began.elapsed().as_secs_f64();
        let (loss, train_accuracy) = loss_and_accuracy(&logits, &order);
        Ok(Epoch { epoch: self.history.len() + 1, seconds, loss, train_accuracy, validation_accuracy: 0.0 })
    }

    fn record(&mut self, epoch: Epoch) {
        self.history.push(epoch);
        let recent = &self.history[self.history.len().saturating_sub(self.settings.window)..];
        let score = recent.iter().map(|epoch| epoch.validation_accuracy).sum::<f64>() / recent.len() as f64;
        // The mean of fewer epochs only stands in until there is a whole window.
        if score >= self.best_score || self.history.len() == self.settings.window {
            (self.best_score, self.best) = (score, self.current.clone());
            self.best.origins.push(Origin { settings: self.settings, data: self.data.clone(), epoch: epoch.epoch });
        }
    }
}

/// The mean cross-entropy and the share of right guesses, from two logits for each example.
fn loss_and_accuracy(logits: &[f32], examples: &[&Example]) -> (f64, f64) {
    let (mut loss, mut right) = (0.0, 0.0);
    for (&[no, yes], example) in logits.as_chunks().0.iter().zip(examples) {
        let margin = f64::from(if example.is_universal { yes - no } else { no - yes });
        loss += (-margin).max(0.0) + (-margin.abs()).exp().ln_1p();
        right += f64::from(margin > 0.0);
    }
    (loss / examples.len() as f64, right / examples.len() as f64)
}

type Observer<'a> = &'a mut (dyn FnMut(Event) -> ControlFlow<()> + Send);

fn report(progress: Observer, event: Event) -> Result<(), GnnError> {
    if progress(event).is_break() { Err(GnnError::Cancelled) } else { Ok(()) }
}
