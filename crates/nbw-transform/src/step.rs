//! The transformations and their parameters.

use nbw_core::{BuildError, Edge, Letter, Nbw, StateId};
use serde::{Deserialize, Serialize};

use crate::{Class, preserving};

/// One of the nine transformations, without parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "`Step` describes each")]
pub enum Transformation {
    AddState,
    AddTransition,
    MakeAccepting,
    RemoveTransition,
    RemoveAcceptance,
    SplitLoop,
    ExpandLoop,
    DuplicateComponent,
    DuplicateTransition,
}

impl Transformation {
    /// All nine, in the paper's order.
    pub const ALL: [Self; 9] = [
        Self::AddState,
        Self::AddTransition,
        Self::MakeAccepting,
        Self::RemoveTransition,
        Self::RemoveAcceptance,
        Self::SplitLoop,
        Self::ExpandLoop,
        Self::DuplicateComponent,
        Self::DuplicateTransition,
    ];

    /// Its name on the command line, such as `split-loop`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AddState => "add-state",
            Self::AddTransition => "add-transition",
            Self::MakeAccepting => "make-accepting",
            Self::RemoveTransition => "remove-transition",
            Self::RemoveAcceptance => "remove-acceptance",
            Self::SplitLoop => "split-loop",
            Self::ExpandLoop => "expand-loop",
            Self::DuplicateComponent => "duplicate-component",
            Self::DuplicateTransition => "duplicate-transition",
        }
    }

    /// Whether an automaton of `class` is sure to stay in it.
    pub fn keeps(self, class: Class) -> bool {
        match self {
            Self::AddState | Self::AddTransition | Self::MakeAccepting => class == Class::Universal,
            Self::RemoveTransition | Self::RemoveAcceptance => class == Class::NotUniversal,
            Self::SplitLoop | Self::ExpandLoop | Self::DuplicateComponent | Self::DuplicateTransition => true,
        }
    }
}

/// A transformation with its parameters. New states get the next numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Adds a rejecting state without edges (Definition 7).
    AddState,
    /// Adds an edge, and so may add words (Definition 7).
    AddTransition(Edge),
    /// Makes a state accepting, and so may add words (Definition 7).
    MakeAccepting(StateId),
    /// Removes an edge, and so may remove words (Definition 8).
    RemoveTransition(Edge),
    /// Makes a state rejecting, and so may remove words (Definition 8).
    RemoveAcceptance(StateId),
    /// Sends a state's self-loops through a copy of it, which takes over its acceptance (Definition 9).
    SplitLoop(StateId),
    /// Replaces a state's self-loops by a deterministic automaton on copies of it (Definition 10).
    ExpandLoop {
        /// The state, which is copy 0.
        state: StateId,
        /// For each copy, and each letter of a self-loop in order, the copy that follows.
        next: Vec<Vec<usize>>,
    },
    /// Copies a state's component, and enters the copy through a new accepting state (Definition 11). Edges that leave
    /// the copy lead to the original states.
    DuplicateComponent {
        /// The state that gets an edge to the new accepting state.
        state: StateId,
        /// The letter of that edge, which the state must already read.
        letter: Letter,
    },
    /// Adds a copy of an edge's target, entered only by a copy of the edge (Definition 12, corrected: see
    /// [`duplicate_transition_as_printed`](crate::duplicate_transition_as_printed)).
    DuplicateTransition(Edge),
}

/// Why an automaton could not be transformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TransformError {
    /// A parameter is not of this automaton.
    #[error(transparent)]
    Unknown(#[from] BuildError),
    /// The transformation needs an edge that is not there.
    #[error("state {0} has no such edge on letter {1}")]
    MissingEdge(StateId, Letter),
    /// The table of [`Step::ExpandLoop`] does not fit.
    #[error("the table must give each copy one of the copies for each letter of a self-loop")]
    BadTable,
    /// A one-way transformation met the class that it might change.
    #[error("{} might change the class of this automaton", .0.name())]
    WrongClass(Transformation),
    /// No transformation with a weight applies and adds states.
    #[error("the weighted transformations cannot grow this automaton past {0} states")]
    Stuck(usize),
}

impl Step {
    /// The transformation that this is an instance of.
    pub fn transformation(&self) -> Transformation {
        match self {
            Self::AddState => Transformation::AddState,
            Self::AddTransition(_) => Transformation::AddTransition,
            Self::MakeAccepting(_) => Transformation::MakeAccepting,
            Self::RemoveTransition(_) => Transformation::RemoveTransition,
            Self::RemoveAcceptance(_) => Transformation::RemoveAcceptance,
            Self::SplitLoop(_) => Transformation::SplitLoop,
            Self::ExpandLoop { .. } => Transformation::ExpandLoop,
            Self::DuplicateComponent { .. } => Transformation::DuplicateComponent,
            Self::DuplicateTransition(_) => Transformation::DuplicateTransition,
        }
    }

    /// The transformed automaton. To carry a class along, use [`Labelled::apply`](crate::Labelled::apply).
    pub fn apply(&self, automaton: &Nbw) -> Result<Nbw, TransformError> {
        let known = |state: StateId| {
            if state.index() < automaton.state_count() { Ok(state) } else { Err(BuildError::UnknownState(state)) }
        };
        let with_acceptance = |state, accepting| {
            automaton.with_accepting(|other| if other == state { accepting } else { automaton.is_accepting(other) })
        };
        let edited = |edit: &dyn Fn(&mut nbw_core::Builder)| {
            let mut builder = automaton.to_builder();
            edit(&mut builder);
            Ok(builder.build()?)
        };
        match *self {
            Self::AddState => edited(&|builder| builder.add_states([false])),
            Self::AddTransition(edge) => edited(&|builder| builder.add_edges([edge])),
            Self::MakeAccepting(state) => Ok(with_acceptance(known(state)?, true)),
            Self::RemoveTransition(edge) => {
                preserving::require(automaton, edge)?;
                edited(&|builder| builder.retain_edges(|&other| other != edge))
            }
            Self::RemoveAcceptance(state) => Ok(with_acceptance(known(state)?, false)),
            Self::SplitLoop(state) => preserving::split_loop(automaton, known(state)?),
            Self::ExpandLoop { state, ref next } => preserving::expand_loop(automaton, known(state)?, next),
            Self::DuplicateComponent { state, letter } => {
                preserving::duplicate_component(automaton, known(state)?, letter)
            }
            Self::DuplicateTransition(edge) => preserving::duplicate_transition(automaton, edge),
        }
    }
}
