//! From the text of one automaton to its checked syntax, in linear time.

mod header;
mod labels;

use nbw_core::{Meter, Reservation, StateId};
use rustc_hash::FxHashMap;

use super::acceptance::Marks;
use super::lexer::Lexer;
use super::syntax::{LabelledEdge, Syntax};
use crate::error::Fault;
use crate::limits::{MAX_EDGES, MAX_STATES};

/// Parses the automaton that `text` starts with, and gives its length. `name` is set as soon as it is read.
pub(crate) fn parse(text: &[u8], name: &mut Option<String>, meter: &Meter) -> Result<(Syntax, usize), Fault> {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        syntax: Syntax::default(),
        declared_states: None,
        acceptance_sets: None,
        has_propositions: false,
        last_proposition: None,
        aliases: FxHashMap::default(),
        short_labels: [(0, 0); 16],
        labels: FxHashMap::with_capacity_and_hasher(28, Default::default()),
        implicit_labels: None,
        meter,
        memory: meter.reserve(0)?,
    };
    parser.header(name)?;
    parser.body()?;
    Ok((parser.syntax, parser.lexer.position))
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    syntax: Syntax,
    declared_states: Option<usize>,
    acceptance_sets: Option<usize>,
    has_propositions: bool,
    /// The highest proposition used and where, since an alias may come before `AP:`.
    last_proposition: Option<(usize, usize)>,
    aliases: FxHashMap<&'t [u8], u32>,
    /// Labels by their text, so that each is parsed once; in front, a cache of those that fit in a word.
    short_labels: [(u64, u32); 16],
    labels: FxHashMap<&'t [u8], u32>,
    /// The number of the expression for valuation 0. The others follow it.
    implicit_labels: Option<u32>,
    meter: &'t Meter,
    memory: Reservation<'t>,
}

impl Parser<'_> {
    #[inline(always)]
    fn single_state(&mut self) -> Result<(usize, usize), Fault> {
        let state = self.lexer.number("the number of a state")?;
        if self.lexer.peek()? == b'&' {
            return Err(Fault::at(
                self.lexer.position,
                "universal branching (an alternating automaton) is not supported",
            ));
        }
        Ok(state)
    }

    #[inline(always)]
    fn checked_state(&mut self, (state, at): (usize, usize)) -> Result<StateId, Fault> {
        if state >= self.syntax.state_count {
            match self.declared_states {
                Some(count) => {
                    return Err(Fault::at(at, format!("state {state} is out of range: `States:` declares {count}")));
                }
                None if state >= MAX_STATES => return Err(Fault::too_many(at, "states", MAX_STATES)),
                None => self.syntax.state_count = state + 1,
            }
        }
        Ok(StateId::new(state))
    }

    #[inline(always)]
    fn marks(&mut self) -> Result<Marks, Fault> {
        let mut marks = 0;
        if self.lexer.eat(b'{')? {
            while !self.lexer.eat(b'}')? {
                marks |= 1 << super::acceptance::parse_set(&mut self.lexer, self.acceptance_sets.unwrap_or(0))?;
            }
        }
        Ok(marks)
    }

    fn body(&mut self) -> Result<(), Fault> {
        let mut listed = Vec::new();
        self.syntax.ops.reserve(128);
        self.syntax.expression_ends.reserve(32);
        self.syntax.state_marks.reserve(32);
        self.syntax.edges.reserve(128);
        while !(self.lexer.peek()? == b'-' && self.lexer.take("--END--")) {
            let at = self.lexer.position;
            if !self.lexer.take("State:") {
                return Err(self.lexer.expected("an edge, `State:` or --END--"));
            }
            let state_label = self.label()?;
            let number = self.lexer.number("the number of a state")?;
            let state = self.checked_state(number)?;
            listed.resize(self.syntax.state_count, false);
            if std::mem::replace(&mut listed[state.index()], true) {
                return Err(Fault::at(at, format!("state {state} is listed twice")));
            }
            if let Some(name) = self.lexer.string()? {
                self.syntax.state_names.push((state, name));
            }
            let marks = self.marks()?;
            self.syntax.state_marks.push((state, marks));
            self.meter.spend(20)?;
            self.memory.grow(32)?;
            self.edges(state, state_label, at)?;
        }
        Ok(())
    }

    /// Parses the edges of the state listed at `state_at`.
    fn edges(&mut self, source: StateId, state_label: Option<u32>, state_at: usize) -> Result<(), Fault> {
        let (mut count, mut implicit) = (0, 0);
        while matches!(self.lexer.peek()?, b'[' | b'0'..=b'9') {
            let at = self.lexer.position;
            let label = match (self.label()?, state_label) {
                (Some(label), None) | (None, Some(label)) => label,
                (Some(_), Some(_)) => {
                    return Err(Fault::at(at, "the edges of a state with a label may not have their own"));
                }
                (None, None) => {
                    implicit += 1;
                    self.implicit_label(implicit - 1, at)?
                }
            };
            let target = self.single_state()?;
            let target = self.checked_state(target)?;
            let marks = self.marks()?;
            if marks != 0 {
                self.syntax.edge_marks.resize(self.syntax.edges.len(), 0);
                self.syntax.edge_marks.push(marks);
            }
            if self.syntax.edges.len() == MAX_EDGES {
                return Err(Fault::too_many(at, "edges", MAX_EDGES));
            }
            self.syntax.edges.push(LabelledEdge { source, label, target });
            self.meter.spend(10)?;
            self.memory.grow(24)?;
            count += 1;
        }
        if implicit > 0 && (implicit != count || count != 1 << self.syntax.propositions.len()) {
            let valuations = 1 << self.syntax.propositions.len();
            let cause = format!("state {source} needs a label on every edge, or exactly {valuations} edges with none");
            return Err(Fault::at(state_at, cause));
        }
        Ok(())
    }
}
