//! The four transformations that keep the language (Definitions 9 to 12).

use nbw_core::{Edge, Letter, Nbw, StateId};

use crate::TransformError;

pub(crate) fn require(automaton: &Nbw, edge: Edge) -> Result<(), TransformError> {
    if automaton.has_edge(edge) { Ok(()) } else { Err(TransformError::MissingEdge(edge.source, edge.letter)) }
}

pub(crate) fn loop_letters(automaton: &Nbw, state: StateId) -> impl Iterator<Item = Letter> {
    automaton.moves(state).iter().filter(move |step| step.target == state).map(|step| step.letter)
}

fn is_loop_at(state: StateId, edge: &Edge) -> bool {
    edge.source == state && edge.target == state
}

pub(crate) fn split_loop(automaton: &Nbw, state: StateId) -> Result<Nbw, TransformError> {
    let mut builder = automaton.with_accepting(|other| other != state && automaton.is_accepting(other)).to_builder();
    let copy = builder.add_state(automaton.is_accepting(state));
    builder.retain_edges(|edge| !is_loop_at(state, edge));
    builder.add_edges(automaton.edges().filter(|edge| edge.target == state).map(|edge| Edge { target: copy, ..edge }));
    automaton.moves(state).iter().for_each(|step| builder.add_edge(copy, step.letter, step.target));
    Ok(builder.build()?)
}

pub(crate) fn expand_loop(automaton: &Nbw, state: StateId, next: &[Vec<usize>]) -> Result<Nbw, TransformError> {
    let letters: Vec<_> = loop_letters(automaton, state).collect();
    if next.is_empty()
        || next.iter().any(|row| row.len() != letters.len() || row.iter().any(|&copy| copy >= next.len()))
    {
        return Err(TransformError::BadTable);
    }
    let mut builder = automaton.to_builder();
    builder.retain_edges(|edge| !is_loop_at(state, edge));
    let mut copies = vec![state];
    for _ in 1..next.len() {
        let copy = builder.add_state(automaton.is_accepting(state));
        let entering = automaton.edges().filter(|edge| edge.target == state && edge.source != state);
        builder.add_edges(entering.map(|edge| Edge { target: copy, ..edge }));
        let leaving = automaton.moves(state).iter().filter(|step| step.target != state);
        leaving.for_each(|step| builder.add_edge(copy, step.letter, step.target));
        copies.push(copy);
    }
    for (&copy, row) in copies.iter().zip(next) {
        letters.iter().zip(row).for_each(|(&letter, &target)| builder.add_edge(copy, letter, copies[target]));
    }
    Ok(builder.build()?)
}

pub(crate) fn duplicate_component(automaton: &Nbw, state: StateId, letter: Letter) -> Result<Nbw, TransformError> {
    automaton.successors(state, letter).next().ok_or(TransformError::MissingEdge(state, letter))?;
    let components = automaton.components();
    let members = automaton.states().filter(|&other| components.of(other) == components.of(state));
    let mut builder = automaton.to_builder();
    let mut copies: Vec<_> = automaton.states().collect();
    members.clone().for_each(|member| copies[member.index()] = builder.add_state(automaton.is_accepting(member)));
    let interim = builder.add_state(true);
    builder.add_edge(state, letter, interim);
    let imitated = automaton.successors(state, letter).map(|successor| (interim, successor));
    for (copy, original) in members.map(|member| (copies[member.index()], member)).chain(imitated) {
        automaton
            .moves(original)
            .iter()
            .for_each(|step| builder.add_edge(copy, step.letter, copies[step.target.index()]));
    }
    Ok(builder.build()?)
}

pub(crate) fn duplicate_transition(automaton: &Nbw, edge: Edge) -> Result<Nbw, TransformError> {
    with_imitator(automaton, edge, |successor| successor == edge.target)
}

/// Definition 12 as the paper prints it, which **can add words**. It is here to measure that, not to label data.
///
/// The new state gets the edges of all of the source's successors on the letter, but is accepting whenever the target
/// is. [`Step::DuplicateTransition`](crate::Step::DuplicateTransition) gives it the target's edges only.
pub fn duplicate_transition_as_printed(automaton: &Nbw, edge: Edge) -> Result<Nbw, TransformError> {
    with_imitator(automaton, edge, |_| true)
}

/// Adds a state beside `edge`'s target that has the edges of the `imitated` ones among the target and its siblings.
fn with_imitator(automaton: &Nbw, edge: Edge, imitated: impl Fn(StateId) -> bool) -> Result<Nbw, TransformError> {
    require(automaton, edge)?;
    let mut builder = automaton.to_builder();
    let copy = builder.add_state(automaton.is_accepting(edge.target));
    builder.add_edge(edge.source, edge.letter, copy);
    for successor in automaton.successors(edge.source, edge.letter).filter(|&successor| imitated(successor)) {
        automaton.moves(successor).iter().for_each(|step| builder.add_edge(copy, step.letter, step.target));
    }
    Ok(builder.build()?)
}
