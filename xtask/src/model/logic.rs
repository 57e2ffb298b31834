//! Automata with the structure that verification produces: those of random LTL formulas, by a plain tableau.

use std::fmt::Write;

use nbw_complement::universality;
use nbw_core::{Nbw, bisimulation_quotient, reduce, union};
use nbw_gnn::restricted_to;
use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::data::budget;

const MAX_TABLEAU_STATES: usize = 30;
const STATES: std::ops::RangeInclusive<usize> = 5..=32;

/// A node of a formula in negation normal form, whose operands are earlier nodes.
#[derive(Clone, Copy, PartialEq)]
enum Node {
    Constant(bool),
    Literal(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

impl Node {
    fn negated(self) -> Self {
        match self {
            Self::Constant(truth) => Self::Constant(!truth),
            Self::Literal(proposition, value) => Self::Literal(proposition, !value),
            Self::And(left, right) => Self::Or(left, right),
            Self::Or(left, right) => Self::And(left, right),
            Self::Next(inner) => Self::Next(inner),
            Self::Until(left, right) => Self::Release(left, right),
            Self::Release(left, right) => Self::Until(left, right),
        }
    }
}

/// Appends a random formula with `size` operators and leaves, and gives its root.
fn draw(size: usize, propositions: usize, nodes: &mut Vec<Node>, rng: &mut ChaCha8Rng) -> usize {
    let node = if size <= 1 {
        Node::Literal(rng.random_range(0..propositions), rng.random())
    } else if size == 2 || rng.random_bool(0.4) {
        let inner = draw(size - 1, propositions, nodes, rng);
        let kind = rng.random_range(0..3);
        nodes.push(Node::Constant(kind == 0));
        [Node::Until(nodes.len() - 1, inner), Node::Release(nodes.len() - 1, inner), Node::Next(inner)][kind]
    } else {
        let left_size = rng.random_range(1..size - 1);
        let (left, right) =
            (draw(left_size, propositions, nodes, rng), draw(size - 1 - left_size, propositions, nodes, rng));
        [Node::And, Node::Or, Node::Until, Node::Release][rng.random_range(0..4)](left, right)
    };
    nodes.push(node);
    nodes.len() - 1
}

/// A way to satisfy formulas now: a bit for each that must hold next, and one for each `Until` that is put off.
type Choice = (u64, u64);

fn either(mut left: Vec<Choice>, right: Vec<Choice>) -> Vec<Choice> {
    let asks_no_more = |weak: Choice, strong: Choice| weak.0 & !strong.0 == 0 && weak.1 & !strong.1 == 0;
    for choice in right {
        if !left.iter().any(|&known| asks_no_more(known, choice)) {
            left.retain(|&known| !asks_no_more(choice, known));
            left.push(choice);
        }
    }
    left
}

fn both(left: &[Choice], right: &[Choice]) -> Vec<Choice> {
    either(
        Vec::new(),
        left.iter()
            .flat_map(|first| right.iter().map(move |second| (first.0 | second.0, first.1 | second.1)))
            .collect(),
    )
}

/// The choices of each node on one valuation.
fn choices(nodes: &[Node], valuation: usize) -> Vec<Vec<Choice>> {
    let mut all: Vec<Vec<Choice>> = Vec::new();
    for (index, &node) in nodes.iter().enumerate() {
        let (when, own) = (|holds: bool| Vec::from_iter(holds.then_some((0, 0))), 1 << index);
        all.push(match node {
            Node::Constant(truth) => when(truth),
            Node::Literal(proposition, value) => when((valuation >> proposition & 1 == 1) == value),
            Node::And(left, right) => both(&all[left], &all[right]),
            Node::Or(left, right) => either(all[left].clone(), all[right].clone()),
            Node::Next(inner) => vec![(1 << inner, 0)],
            Node::Until(left, right) => either(all[right].clone(), both(&all[left], &[(own, own)])),
            Node::Release(left, right) => both(&all[right], &either(all[left].clone(), vec![(own, 0)])),
        });
    }
    all
}

/// The automaton of the last node, with an acceptance set for each node that an edge does not put off.
fn automaton(nodes: &[Node], propositions: usize) -> Option<Nbw> {
    let untils: Vec<usize> = (0..nodes.len()).filter(|&index| matches!(nodes[index], Node::Until(..))).collect();
    let names: String = (0..propositions).map(|index| format!(" \"p{index}\"")).collect();
    let condition: String = (0..untils.len()).map(|set| format!("&Inf({set})")).collect();
    let mut text =
        format!("HOA: v1 Start: 0 AP: {propositions}{names} Acceptance: {} t{condition} --BODY--", untils.len());
    let by_valuation: Vec<_> = (0..1 << propositions).map(|valuation| choices(nodes, valuation)).collect();
    let mut states = vec![1u64 << (nodes.len() - 1)];
    for source in 0..=MAX_TABLEAU_STATES {
        let Some(&obligations) = states.get(source) else {
            return nbw_io::parse_one(&(text + " --END--")).ok();
        };
        write!(text, " State: {source}").ok()?;
        for (valuation, choices) in by_valuation.iter().enumerate() {
            let label: String = (0..propositions)
                .map(|index| format!("&{}{index}", if valuation >> index & 1 == 1 { "" } else { "!" }))
                .collect();
            for (next, put_off) in
                nbw_core::set_bits(&[obligations]).fold(vec![(0, 0)], |all, node| both(&all, &choices[node]))
            {
                states.extend((!states.contains(&next)).then_some(next));
                let marks: String = (0..untils.len())
                    .filter(|&set| put_off >> untils[set] & 1 == 0)
                    .map(|set| format!(" {set}"))
                    .collect();
                write!(text, " [t{label}] {} {{{marks}}}", states.iter().position(|&state| state == next)?).ok()?;
            }
        }
    }
    None
}

/// The union of a random formula's automaton and its negation's.
fn tautology(propositions: usize, is_reduced: bool, rng: &mut ChaCha8Rng) -> Option<Nbw> {
    let mut nodes = Vec::new();
    draw(rng.random_range(6..=18), propositions, &mut nodes, rng);
    let negated: Vec<_> = nodes.iter().map(|node| node.negated()).collect();
    let of = |nodes: &[Node]| {
        let tableau = automaton(nodes, propositions)?;
        if is_reduced {
            reduce(&tableau, &budget()).ok()
        } else {
            bisimulation_quotient(&tableau.trimmed(), &budget().meter()).ok()
        }
    };
    union(&of(&nodes)?, &of(&negated)?, &budget()).ok()
}

/// A tautology over its whole alphabet, and a near miss.
pub fn tautology_and_a_near_miss(rng: &mut ChaCha8Rng) -> Option<Vec<Nbw>> {
    let whole = tautology([1, 2, 2, 3, 3, 3, 3, 3][rng.random_range(0..8)], true, rng)?;
    STATES.contains(&whole.state_count()).then_some(())?;
    with_a_near_miss(&whole, as_read, rng)
}

/// Some restrictions of one tautology to two or three letters, each with a near miss.
pub fn restricted_tautologies(rng: &mut ChaCha8Rng) -> Option<Vec<Nbw>> {
    let whole = tautology([2, 3, 3, 3][rng.random_range(0..4)], rng.random(), rng)?;
    (10..=60).contains(&whole.state_count()).then_some(())?;
    let pair = |size| {
        let mut letters: Vec<_> = whole.alphabet().letters().collect();
        letters.shuffle(rng);
        let part = restricted_to(&whole, letters.get(..size)?);
        (part.state_count() <= *STATES.end()).then_some(())?;
        with_a_near_miss(&part, |automaton| Some(automaton.pruned()), rng)
    };
    Some([2, 3, 3, 3].into_iter().filter_map(pair).flatten().collect())
}

/// A universal automaton, and the same without all edges between two of its states, both in their `finished` form.
///
/// The universal one may lack other edges of `whole`, so that the mere lack of an edge says little.
fn with_a_near_miss(whole: &Nbw, finished: fn(&Nbw) -> Option<Nbw>, rng: &mut ChaCha8Rng) -> Option<Vec<Nbw>> {
    let mut pairs: Vec<_> = whole.edges().map(|edge| (edge.source, edge.target)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut universal = whole.clone();
    for _ in 0..6 {
        let (pair, mut builder) = (*pairs.iter().choose(rng)?, whole.to_builder());
        builder.retain_edges(|edge| (edge.source, edge.target) != pair);
        let damaged = finished(&builder.build().ok()?)?;
        if !universality(&damaged, &budget()).ok()?.is_universal() {
            return Some(vec![finished(&universal)?, damaged]);
        }
        universal = damaged;
    }
    None
}

/// With only the letters that its labels tell apart, as a user's file would give it.
fn as_read(automaton: &Nbw) -> Option<Nbw> {
    nbw_io::parse_one(&crate::cross_check::hoa(automaton).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_formula_and_its_negation_have_complementary_automata() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut pair = || {
            let mut nodes = Vec::new();
            draw(8, 2, &mut nodes, &mut rng);
            automaton(&nodes, 2).zip(automaton(&nodes.iter().map(|node| node.negated()).collect::<Vec<_>>(), 2))
        };
        for (formula, negation) in std::iter::repeat_with(&mut pair).flatten().take(200) {
            assert!(
                universality(&union(&formula, &negation, &budget()).unwrap(), &Default::default())
                    .unwrap()
                    .is_universal()
            );
            assert_eq!(nbw_core::intersection(&formula, &negation, &budget()).unwrap().state_count(), 0);
        }
    }
}
