//! Whether one automaton accepts all that another does.

use std::collections::VecDeque;

use indexmap::IndexSet;
use nbw_core::{Alphabet, AlphabetError, Budget, Exhausted, Join, Lasso, Letter, Meter, Nbw, StateId};
use rustc_hash::FxBuildHasher;

use crate::difference::word_in_difference;
use crate::emptiness::{ALL_MARKS, Graph, Marks, Search};

/// A word that one automaton accepts and the other rejects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// The word.
    pub word: Lasso,
    /// The alphabet of the word: the [`Join`] of the two automata's.
    pub alphabet: Alphabet,
}

/// The answer of [`included`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// Every word of `sub` is a word of `sup`.
    Included,
    /// `sub` accepts this word and `sup` rejects it.
    NotIncluded(Counterexample),
}

/// The answer of [`equivalent`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// The automata accept the same words.
    Equivalent,
    /// Only the left automaton accepts this word.
    OnlyLeft(Counterexample),
    /// Only the right automaton accepts this word.
    OnlyRight(Counterexample),
}

/// Decides whether `sup` accepts every word that `sub` accepts. Letters and propositions are matched by name.
///
/// A budget that runs out is [`AlphabetError::Exhausted`].
pub fn included(sub: &Nbw, sup: &Nbw, budget: &Budget) -> Result<Inclusion, AlphabetError> {
    Ok(counterexample(sub, sup, &budget.meter())?.map_or(Inclusion::Included, Inclusion::NotIncluded))
}

/// Decides whether two automata accept the same words, as inclusion in both directions.
///
/// The directions take turns, so a hard one does not hide a counterexample to the other.
pub fn equivalent(left: &Nbw, right: &Nbw, budget: &Budget) -> Result<Equivalence, AlphabetError> {
    let meter = budget.meter();
    type Direction<'a> = (&'a Nbw, &'a Nbw, fn(Counterexample) -> Equivalence);
    let directions: [Direction; 2] = [(left, right, Equivalence::OnlyLeft), (right, left, Equivalence::OnlyRight)];
    let mut open = VecDeque::from(directions);
    let mut steps = 10_000_000 + 1000 * (left.edge_count() + right.edge_count()) as u64;
    let mut result = Ok(Equivalence::Equivalent);
    while let Some(direction @ (sub, sup, differ)) = open.pop_front() {
        let check = || match counterexample(sub, sup, &meter) {
            Err(AlphabetError::Exhausted(exhausted)) => Err(exhausted),
            answer => Ok(answer),
        };
        match meter.attempt(if open.is_empty() { u64::MAX } else { steps }, check) {
            Ok(Some(answer)) => {
                if let Some(word) = answer? {
                    return Ok(differ(word));
                }
            }
            Ok(None) => {
                open.push_back(direction);
                steps = steps.saturating_mul(2);
            }
            Err(Exhausted::Memory) => result = Err(Exhausted::Memory.into()),
            Err(exhausted) => return Err(exhausted.into()),
        }
    }
    result
}

fn counterexample(sub: &Nbw, sup: &Nbw, meter: &Meter) -> Result<Option<Counterexample>, AlphabetError> {
    let join = Join::new(sub.alphabet(), sup.alphabet(), meter)?;
    let word =
        if join.alphabet().propositions().is_some() && join.alphabet().letter_count() > sup.alphabet().letter_count() {
            // Only what `sup` can tell apart matters, so `sub` reads its letters, and the word is refined afterwards.
            let coarse = |parts: Vec<Letter>| parts.into_iter().filter_map(|joint| join.in_right(joint)).collect();
            let letters: Vec<_> = join.parts_of_left().into_iter().map(coarse).collect();
            let word = word_in_difference(&sub.relabelled(sup.alphabet(), &letters, meter)?, sup, meter)?;
            word.map(|word| refined(&word, sub, &join, meter)).transpose()?
        } else {
            let sub = sub.relabelled(join.alphabet(), &join.parts_of_left(), meter)?;
            word_in_difference(&sub, &sup.relabelled(join.alphabet(), &join.parts_of_right(), meter)?, meter)?
        };
    let Some(word) = word else { return Ok(None) };
    let accepts =
        |automaton: &Nbw, own: Option<Lasso>| own.map_or(Ok(false), |own| automaton.accepts_within(&own, meter));
    let is_genuine =
        accepts(sub, word.map(|joint| join.in_left(joint)))? && !accepts(sup, word.map(|joint| join.in_right(joint)))?;
    assert!(is_genuine, "bug in nbw-complement: the counterexample does not tell the automata apart");
    Ok(Some(Counterexample { word, alphabet: join.alphabet().clone() }))
}

/// A word of joint letters that the left automaton `sub` accepts, and that the right alphabet reads as `coarse`.
fn refined(coarse: &Lasso, sub: &Nbw, join: &Join, meter: &Meter) -> Result<Lasso, Exhausted> {
    let letters = [coarse.prefix(), coarse.cycle()].concat();
    let nodes: IndexSet<_, _> = sub.initial().iter().map(|&state| (state, 0)).collect();
    let roots = (0..nodes.len() as u32).collect();
    let runs = Runs { sub, join, parts: join.parts_of_left(), letters, cycle_start: coarse.prefix().len(), nodes };
    Ok(Search::new(runs, roots, meter)?.finish()?.expect("the coarse word has an accepting run"))
}

/// The runs of `sub` on all refinements of a lasso. A node is a state and a position in the lasso.
struct Runs<'a> {
    sub: &'a Nbw,
    join: &'a Join,
    parts: Vec<Vec<Letter>>,
    letters: Vec<Letter>,
    cycle_start: usize,
    nodes: IndexSet<(StateId, usize), FxBuildHasher>,
}

impl Graph for Runs<'_> {
    fn expand(&mut self, node: u32, edges: &mut Vec<(Letter, u32)>) -> Result<Marks, Exhausted> {
        let (state, position) = self.nodes[node as usize];
        let next = if position + 1 == self.letters.len() { self.cycle_start } else { position + 1 };
        for moves in self.sub.moves_by_letter(state) {
            let fits = |&&joint: &&Letter| self.join.in_right(joint) == Some(self.letters[position]);
            if let Some(&joint) = self.parts[moves[0].letter.index()].iter().find(fits) {
                edges.extend(moves.iter().map(|step| (joint, self.nodes.insert_full((step.target, next)).0 as u32)));
            }
        }
        Ok(if self.sub.is_accepting(state) { ALL_MARKS } else { 0 })
    }
}
