//! Growing an automaton of known class by weighted random transformations (Algorithm 1, lines 10 to 14).

use nbw_core::Nbw;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::{Step, TransformError, Transformation};

/// Steps in a row that add no state, after which growth gives up.
const MAX_IDLE_STEPS: usize = 10_000;

/// Whether an automaton accepts every word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Class {
    /// It rejects some word.
    NotUniversal,
    /// It accepts every word.
    Universal,
}

/// An automaton with its class, which transformations keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labelled {
    automaton: Nbw,
    class: Class,
}

impl Labelled {
    /// The caller vouches for `class`.
    pub fn new(automaton: Nbw, class: Class) -> Self {
        Self { automaton, class }
    }

    /// The automaton.
    pub fn automaton(&self) -> &Nbw {
        &self.automaton
    }

    /// Its class.
    pub fn class(&self) -> Class {
        self.class
    }

    /// Applies `step`, unless it might change the class.
    pub fn apply(&self, step: &Step) -> Result<Self, TransformError> {
        if !step.transformation().keeps(self.class) {
            return Err(TransformError::WrongClass(step.transformation()));
        }
        Ok(Self { automaton: step.apply(&self.automaton)?, class: self.class })
    }
}

/// How often each transformation is chosen. The default is the paper's: 1 for the four that keep the language, else 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weights([u32; 9]);

impl Default for Weights {
    fn default() -> Self {
        Self(Transformation::ALL.map(|kind| u32::from(kind.keeps(Class::Universal) && kind.keeps(Class::NotUniversal))))
    }
}

impl Weights {
    /// The same weights, but for one.
    pub fn with(mut self, transformation: Transformation, weight: u32) -> Self {
        self.0[transformation as usize] = weight;
        self
    }

    /// Whether a transformation that adds states, and suits both classes, has a weight.
    pub fn grow_both_classes(&self) -> bool {
        self.0.iter().zip(Self::default().0).any(|(&own, of_preserving)| own > 0 && of_preserving > 0)
    }

    /// A random step among those that keep `class` and have something to act on, if there is one.
    pub fn draw(&self, automaton: &Nbw, class: Class, rng: &mut impl Rng) -> Option<Step> {
        let mut weights =
            Transformation::ALL.map(|kind| if kind.keeps(class) { u64::from(self.0[kind as usize]) } else { 0 });
        loop {
            let total = Some(weights.iter().sum::<u64>()).filter(|&total| total > 0)?;
            let (ticket, mut passed) = (rng.random_range(0..total), 0);
            let chosen = weights.iter().position(|weight| {
                passed += weight;
                ticket < passed
            })?;
            match Transformation::ALL[chosen].draw(automaton, rng) {
                Some(step) => return Some(step),
                None => weights[chosen] = 0,
            }
        }
    }
}

/// Transforms `base` at random until it has at least `states` states. The last step may overshoot.
pub fn grow(base: &Labelled, states: usize, weights: &Weights, rng: &mut impl Rng) -> Result<Labelled, TransformError> {
    growth(base, states, weights, rng, |_| {})
}

/// [`grow`], which also hands `before_step` each automaton that it leaves behind, starting with `base`.
pub fn growth(
    base: &Labelled,
    states: usize,
    weights: &Weights,
    rng: &mut impl Rng,
    mut before_step: impl FnMut(Labelled),
) -> Result<Labelled, TransformError> {
    let (mut current, mut idle_steps) = (base.clone(), 0);
    while current.automaton.state_count() < states {
        let size = current.automaton.state_count();
        let step = weights.draw(&current.automaton, current.class, rng).filter(|_| idle_steps < MAX_IDLE_STEPS);
        let next = current.apply(&step.ok_or(TransformError::Stuck(size))?)?;
        idle_steps = if next.automaton.state_count() == size { idle_steps + 1 } else { 0 };
        before_step(std::mem::replace(&mut current, next));
    }
    Ok(current)
}
