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
use crate::spelling::{is_binary, spelled_size};
use crate::{Architecture, Confusion, Device, Fixpoint, GnnError, Kernels, Matrix, Model, Readout};

/// The most states of one automaton, once its letters are spelled in binary.
pub(crate) const MAX_NODES: usize = 500_000;
const MAX_UNMERGED_NODES: usize = 4 * MAX_NODES;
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

    fn graph<'a>(&self, automaton: &'a Nbw) -> Result<Cow<'a, Nbw>, GnnError> {
        // Merging states may bring a graph below the limit, but one far above it is not even built.
        if !is_binary(automaton)
            && let size @ MAX_UNMERGED_NODES.. = spelled_size(automaton)
        {
            check_size(size)?;
        }
        let graph = graph(automaton);
        let graph = if self.architecture.learns_from_states() { Cow::Owned(quotient(&graph)) } else { graph };
        check_size(graph.state_count()).map(|()| graph)
    }

    /// The embeddings and the logits. For a fixpoint network, their means over both orders of the letters.
    fn outputs(&self, graphs: &[&Nbw]) -> Result<[Matrix; 2], GnnError> {
        let mut outputs = (self.forward)(self.architecture.encode(graphs, None))?;
        if let Architecture::Fixpoint(_) = self.architecture {
            let letters = [vec![Letter::new(1)], vec![Letter::new(0)]];
            let swap = |graph: &&Nbw| {
                graph.relabelled(graph.alphabet(), &letters, &Meter::unlimited()).expect("the meter has no limit")
            };
            let swapped: Vec<Nbw> = graphs.iter().map(swap).collect();
            let others = (self.forward)(self.architecture.encode(&Vec::from_iter(&swapped), None))?;
            for (matrix, other) in outputs.iter_mut().zip(others) {
                matrix.values.iter_mut().zip(other.values).for_each(|(value, other)| *value = value.midpoint(other));
            }
        }
        Ok(outputs)
    }

    fn run(&self, automata: &[&Nbw]) -> Result<Vec<Prediction>, GnnError> {
        let graphs: Vec<_> = automata.iter().map(|automaton| self.graph(automaton)).collect::<Result<_, _>>()?;
        let [embeddings, logits] = self.outputs(&graphs.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
        if logits.values.iter().any(|logit| !logit.is_finite()) {
            return Err(GnnError::Invalid("the model's weights are so large that its output overflows".into()));
        }
        let prediction = |(embedding, &[no, yes]): (&[f32], &[f32; 2])| Prediction {
            probability_universal: (1.0 + (no - yes).exp()).recip(),
            embedding: embedding.to_vec(),
        };
        Ok(embeddings.values.chunks(embeddings.columns).zip(logits.values.as_chunks().0).map(prediction).collect())
    }
}

pub(crate) fn check_size(states: usize) -> Result<(), GnnError> {
    crate::error::check_range("the number of states, with letters spelled in binary,", states, MAX_NODES)
}
