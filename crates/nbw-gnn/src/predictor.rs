//! Running a model on automata.

use std::borrow::Cow;

use nbw_core::{Letter, Meter, Nbw};
use nbw_datasets::Item;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::batch::Batch;
use crate::device::on_backend;
use crate::example::{graph, quotient};
use crate::network::{Network, download};
use crate::restriction::restrictions;
use crate::{Architecture, Confusion, Device, Fixpoint, GnnError, Kernels, Matrix, Model, Readout};

/// The most states of one automaton, once its letters are spelled in binary.
pub(crate) const MAX_NODES: usize = 500_000;
/// Below this probability, parts of the alphabet are not worth their time.
const SURELY_NOT_UNIVERSAL: f32 = 0.02;

/// A network's guess about one automaton.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The softmax of the two logits, unless the [`Readout`] averages several.
    pub probability_universal: f32,
    /// What the last linear layer reads.
    pub embedding: Vec<f32>,
}

impl Prediction {
    /// The likelier class. It is not a verdict.
    pub fn leans_universal(&self) -> bool {
        self.probability_universal > 0.5
    }
}

type Forward = dyn Fn(Batch) -> Result<[Matrix; 2], GnnError> + Send + Sync;

/// A model that is loaded on a device.
pub struct Predictor {
    architecture: Architecture,
    is_host: bool,
    forward: Box<Forward>,
}

impl Model {
    /// Loads the model on `device`.
    pub fn predictor(&self, device: Device) -> Result<Predictor, GnnError> {
        on_backend!(device, B => self.predictor_on::<B>(&Default::default()))
    }

    /// [`Self::predictor`] for any backend, or any of its devices.
    pub fn predictor_on<B: Kernels>(&self, device: &B::Device) -> Result<Predictor, GnnError> {
        self.check()?;
        let network = Network::<B>::new(self, device);
        let forward = move |batch| {
            let (embeddings, logits) = network.forward(batch);
            Ok([download(embeddings)?, download(logits)?])
        };
        Ok(Predictor { architecture: self.architecture, is_host: B::IS_HOST, forward: Box::new(forward) })
    }
}

impl Predictor {
    /// A guess for each automaton, over any alphabet. No guess depends on the other automata, beyond rounding.
    ///
    /// An automaton of more than 500,000 states, once [spelled in binary](crate::spelled_in_binary), is refused.
    pub fn predict(&self, automata: &[&Nbw]) -> Result<Vec<Prediction>, GnnError> {
        let mut predictions = self.predict_whole(automata)?;
        if let Architecture::Fixpoint(Fixpoint { readout: Readout::InitialOnFewLetters, .. }) = self.architecture {
            let look_closer = |(prediction, automaton): (&mut Prediction, &&Nbw)| {
                self.with_restrictions(automaton, prediction.probability_universal)
                    .map(|probability| prediction.probability_universal = probability)
            };
            if self.is_host {
                predictions.par_iter_mut().zip(automata).try_for_each(look_closer)?;
            } else {
                predictions.iter_mut().zip(automata).try_for_each(look_closer)?;
            }
        }
        Ok(predictions)
    }

    /// Averages the odds against universality, so one restriction that surely rejects a word outweighs the others.
    fn with_restrictions(&self, automaton: &Nbw, of_whole: f32) -> Result<f32, GnnError> {
        if of_whole < SURELY_NOT_UNIVERSAL || automaton.alphabet().letter_count() <= 2 {
            return Ok(of_whole);
        }
        let mut parts = restrictions(automaton);
        let mut seen = FxHashSet::default();
        parts.retain(|part| seen.insert((part.alphabet().letter_count(), nbw_datasets::fingerprint(part))));
        let guesses = self.predict_whole(&Vec::from_iter(&parts))?;
        let probabilities = guesses.iter().map(|guess| guess.probability_universal).chain([of_whole]);
        Ok((1 + guesses.len()) as f32 / probabilities.map(f32::recip).sum::<f32>())
    }

    fn predict_whole(&self, automata: &[&Nbw]) -> Result<Vec<Prediction>, GnnError> {
        // A host works within its cache, and a GPU needs much to do at once.
        let budget = (if self.is_host { 1 << 18 } else { 1 << 23 }) / self.architecture.width();
        let mut nodes = 0;
        let groups = automata.chunk_by(|last, next| {
            nodes += last.state_count() + 1;
            let fits = nodes + next.state_count() < budget;
            nodes *= usize::from(fits);
            fits
        });
        let groups: Vec<_> = groups.collect();
        let results: Result<Vec<_>, _> = if self.is_host {
            groups.par_iter().map(|group| self.run(group)).collect()
        } else {
            groups.iter().map(|group| self.run(group)).collect()
        };
        Ok(results?.into_iter().flatten().collect())
    }

    /// Compares the guesses with the labels.
    pub fn evaluate<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> Result<Confusion, GnnError> {
        self.confusion(items.into_iter().map(|item| (&item.automaton, item.is_universal())).collect())
    }

    pub(crate) fn confusion(&self, labelled: Vec<(&Nbw, bool)>) -> Result<Confusion, GnnError> {
        let mut pairs = Vec::with_capacity(labelled.len());
        for chunk in labelled.chunks(1 << 14) {
            let guesses = self.predict(&chunk.iter().map(|&(automaton, _)| automaton).collect::<Vec<_>>())?;
            pairs.extend(chunk.iter().zip(guesses).map(|(&(_, truth), guess)| (truth, guess.leans_universal())));
        }
        Ok(Confusion::of(pairs))
    }

    /// The graphs whose logits are averaged for one automaton.
    fn views<'a>(&self, automaton: &'a Nbw) -> Result<Vec<Cow<'a, Nbw>>, GnnError> {
        let mut graph = graph(automaton);
        if self.architecture.learns_from_states() {
            graph = Cow::Owned(quotient(&graph));
        }
        check_size(&graph)?;
        let letters = [vec![Letter::new(1)], vec![Letter::new(0)]];
        let swap =
            || graph.relabelled(graph.alphabet(), &letters, &Meter::unlimited()).expect("the meter has no limit");
        let swapped = matches!(self.architecture, Architecture::Fixpoint(_)).then(swap);
        Ok([graph].into_iter().chain(swapped.map(Cow::Owned)).collect())
    }

    fn run(&self, automata: &[&Nbw]) -> Result<Vec<Prediction>, GnnError> {
        let views: Vec<_> = automata.iter().map(|automaton| self.views(automaton)).collect::<Result<_, _>>()?;
        let graphs: Vec<&Nbw> = views.iter().flatten().map(AsRef::as_ref).collect();
        let [embeddings, logits] = (self.forward)(self.architecture.encode(&graphs, None))?;
        let count = views[0].len();
        let mean = |rows: &[f32]| {
            let (first, last) = (&rows[..rows.len() / count], &rows[rows.len() - rows.len() / count..]);
            first.iter().zip(last).map(|(first, last)| (first + last) / 2.0).collect::<Vec<f32>>()
        };
        let prediction = |(embedding, logits)| {
            let logits = mean(logits);
            Prediction {
                probability_universal: (1.0 + (logits[0] - logits[1]).exp()).recip(),
                embedding: mean(embedding),
            }
        };
        Ok(embeddings
            .values
            .chunks(count * embeddings.columns)
            .zip(logits.values.chunks(count * 2))
            .map(prediction)
            .collect())
    }
}

pub(crate) fn check_size(graph: &Nbw) -> Result<(), GnnError> {
    crate::error::check_range("the number of states, with letters spelled in binary,", graph.state_count(), MAX_NODES)
}
