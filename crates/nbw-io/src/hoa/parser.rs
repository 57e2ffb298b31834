//! From the text of one automaton to its checked syntax, in linear time.

use std::collections::hash_map::Entry;

use nbw_core::{Alphabet, Meter, Reservation, StateId};
use rustc_hash::FxHashMap;

use super::acceptance::{Condition, Marks, parse_condition};
use super::expression::{self, Op};
use super::lexer::Lexer;
use crate::error::{Fault, excerpt};
use crate::limits::{MAX_ACCEPTANCE_SETS, MAX_EDGES, MAX_IMPLICIT_PROPOSITIONS, MAX_PROPOSITIONS, MAX_STATES};

#[derive(Clone, Copy, Debug)]
pub(super) enum LabelAtom {
    Proposition(u32),
    /// An earlier expression, by number.
    Alias(u32),
}

/// An edge whose label is an expression, by number.
#[derive(Clone, Copy, Debug)]
pub(super) struct LabelledEdge {
    pub source: StateId,
    pub label: u32,
    pub target: StateId,
}

/// An automaton as its file has it.
#[derive(Debug, Default)]
pub(crate) struct Syntax {
    pub(super) propositions: Vec<String>,
    /// What our writer's `letters:` header calls valuation 0, 1, ….
    pub(super) letter_names: Vec<String>,
    pub(super) condition: Condition,
    pub(super) initial: Vec<StateId>,
    /// The expressions of all aliases and labels, one after another, and where each ends.
    pub(super) ops: Vec<Op<LabelAtom>>,
    pub(super) expression_ends: Vec<usize>,
    /// The edges of a state stand together.
    pub(super) edges: Vec<LabelledEdge>,
    /// Each edge's own marks. Those past the end have none.
    pub(super) edge_marks: Vec<Marks>,
    pub(super) state_count: usize,
    /// The marks of each state that the body lists.
    pub(super) state_marks: Vec<(StateId, Marks)>,
    pub(super) state_names: Vec<(StateId, String)>,
}

impl Syntax {
    /// The named letters that our writer spelled with these propositions, if it did.
    pub(crate) fn named_letters(&self) -> Option<Alphabet> {
        let spelled = Alphabet::numbered(self.letter_names.len()).ok()?;
        spelled.propositions()?.eq(&self.propositions).then(|| Alphabet::named(&self.letter_names).ok())?
    }
}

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
}

impl<'t> Parser<'t> {
    fn header(&mut self, name: &mut Option<String>) -> Result<(), Fault> {
        self.version()?;
        let mut starts = Vec::new();
        while !(self.lexer.peek()? == b'-' && self.lexer.take("--BODY--")) {
            let at = self.lexer.position;
            let key = self.lexer.word();
            if key.is_empty() || !self.lexer.take(":") {
                self.lexer.position = at;
                return Err(self.lexer.expected("a header such as `States:`, or --BODY--"));
            }
            // Were `start:` skipped as an unknown lower-case header, the language would silently be empty.
            let is = |known: &str| key.eq_ignore_ascii_case(known.as_bytes());
            let is_repeated = match () {
                () if is("States") => {
                    let count = self.count("states", MAX_STATES)?;
                    self.declared_states.replace(count).is_some()
                }
                () if is("AP") => self.propositions()?,
                () if is("Acceptance") => {
                    let sets = self.count("acceptance sets", MAX_ACCEPTANCE_SETS)?;
                    self.syntax.condition = parse_condition(&mut self.lexer, sets)?;
                    self.acceptance_sets.replace(sets).is_some()
                }
                () if is("Start") => {
                    starts.push(self.single_state()?);
                    false
                }
                () if is("Alias") => self.alias().map(|()| false)?,
                () if is("name") => {
                    *name = self.lexer.string()?;
                    self.skip_values().map(|()| false)?
                }
                () if is("letters") => {
                    self.syntax.letter_names =
                        std::iter::from_fn(|| self.lexer.string().transpose()).collect::<Result<_, _>>()?;
                    self.skip_values().map(|()| false)?
                }
                () if is("HOA") => return Err(Fault::at(at, "a new automaton starts before the last one's --BODY--")),
                () if is("State") => return Err(Fault::at(at, "--BODY-- is missing before the first `State:`")),
                () if key[0].is_ascii_uppercase() && !["acc-name", "properties", "tool"].into_iter().any(is) => {
                    return Err(Fault::at(
                        at,
                        format!("the header {} is unknown, and its capital says that it matters", excerpt(key)),
                    ));
                }
                () => self.skip_values().map(|()| false)?,
            };
            if is_repeated {
                return Err(Fault::at(at, format!("the header {} is given twice", excerpt(key))));
            }
        }
        if self.acceptance_sets.is_none() {
            return Err(Fault::at(self.lexer.position - "--BODY--".len(), "the header `Acceptance:` is missing"));
        }
        self.syntax.state_count = self.declared_states.unwrap_or(0);
        self.syntax.initial = starts.into_iter().map(|start| self.checked_state(start)).collect::<Result<_, _>>()?;
        self.check_propositions()
    }

    fn version(&mut self) -> Result<(), Fault> {
        self.lexer.peek()?;
        if !self.lexer.take("HOA:") {
            return Err(self.lexer.expected("`HOA:`"));
        }
        self.lexer.peek()?;
        let at = self.lexer.position;
        match self.lexer.word() {
            [b'v' | b'V', b'1'] | [b'v' | b'V', b'1', b'.', ..] => Ok(()),
            version => Err(Fault::at(at, format!("HOA version {} is not supported; v1 is", excerpt(version)))),
        }
    }

    fn count(&mut self, what: &'static str, limit: usize) -> Result<usize, Fault> {
        let (count, at) = self.lexer.number("a number")?;
        if count > limit { Err(Fault::too_many(at, what, limit)) } else { Ok(count) }
    }

    /// Tells whether there was an `AP:` before.
    fn propositions(&mut self) -> Result<bool, Fault> {
        let at = self.lexer.position;
        let count = self.count("propositions", MAX_PROPOSITIONS)?;
        let mut names = Vec::with_capacity(count);
        while names.len() <= count
            && let Some(name) = self.lexer.string()?
        {
            if names.contains(&name) {
                return Err(Fault::at(at, format!("the proposition {} is given twice", excerpt(name.as_bytes()))));
            }
            names.push(name);
        }
        if names.len() != count {
            return Err(Fault::at(
                at,
                format!("`AP: {count}` must be followed by exactly {count} names in double quotes"),
            ));
        }
        self.syntax.propositions = names;
        Ok(std::mem::replace(&mut self.has_propositions, true))
    }

    fn alias(&mut self) -> Result<(), Fault> {
        self.lexer.expect(b'@')?;
        let at = self.lexer.position;
        let name = self.lexer.word();
        let expression = self.expression()?;
        match self.aliases.entry(name) {
            Entry::Occupied(_) => Err(Fault::at(at, format!("the alias {} is defined twice", excerpt(name)))),
            Entry::Vacant(entry) => {
                entry.insert(expression);
                Ok(())
            }
        }
    }

    /// Skips the values of a header that does not change the language.
    fn skip_values(&mut self) -> Result<(), Fault> {
        while self.lexer.peek()? != b'-' {
            let at = self.lexer.position;
            if self.lexer.string()?.is_none()
                && !self.lexer.eat(b'!')?
                && (self.lexer.word().is_empty() || self.lexer.take(":"))
            {
                self.lexer.position = at;
                break;
            }
        }
        Ok(())
    }

    fn check_propositions(&self) -> Result<(), Fault> {
        let count = self.syntax.propositions.len();
        match self.last_proposition {
            Some((index, at)) if index >= count => {
                Err(Fault::at(at, format!("proposition {index} is out of range: `AP:` declares {count}")))
            }
            _ => Ok(()),
        }
    }

    /// Parses a label expression and gives its number.
    fn expression(&mut self) -> Result<u32, Fault> {
        expression::parse(&mut self.lexer, &mut self.syntax.ops, |lexer| {
            self.meter.spend(20)?;
            let at = lexer.position;
            if lexer.eat(b'@')? {
                let name = lexer.word();
                let unknown = || Fault::at(at, format!("the alias {} is not defined above", excerpt(name)));
                return self.aliases.get(name).map(|&alias| LabelAtom::Alias(alias)).ok_or_else(unknown);
            }
            let found = lexer.number("the number of a proposition, an alias, `t` or `f`")?;
            self.last_proposition = self.last_proposition.max(Some(found));
            Ok(LabelAtom::Proposition(found.0 as u32))
        })?;
        Ok(self.end_expression())
    }

    fn end_expression(&mut self) -> u32 {
        self.syntax.expression_ends.push(self.syntax.ops.len());
        self.syntax.expression_ends.len() as u32 - 1
    }

    #[inline(always)]
    fn label(&mut self) -> Result<Option<u32>, Fault> {
        if !self.lexer.eat(b'[')? {
            return Ok(None);
        }
        let Some(word) = self.lexer.rest().first_chunk().map(|&bytes| u64::from_le_bytes(bytes)) else {
            return self.long_label().map(Some);
        };
        // The lowest flagged byte is the first `]`: the usual test for a zero byte.
        const ONES: u64 = u64::MAX / 0xff;
        let difference = word ^ (ONES * u64::from(b']'));
        let brackets = difference.wrapping_sub(ONES) & !difference & (ONES << 7);
        if brackets == 0 {
            return self.long_label().map(Some);
        }
        let (key, length) = (word & (brackets ^ (brackets - 1)), brackets.trailing_zeros() as usize / 8 + 1);
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize;
        let end = self.lexer.position + length;
        if self.short_labels[slot].0 == key {
            self.lexer.position = end;
            return Ok(Some(self.short_labels[slot].1));
        }
        let label = self.long_label()?;
        if self.lexer.position == end {
            self.short_labels[slot] = (key, label);
        }
        Ok(Some(label))
    }

    fn long_label(&mut self) -> Result<u32, Fault> {
        let rest = self.lexer.rest();
        let text = &rest[..memchr::memchr(b']', rest).map_or(0, |bracket| bracket + 1)];
        if let Some(&known) = self.labels.get(text) {
            self.lexer.position += text.len();
            return Ok(known);
        }
        let label = self.expression()?;
        self.lexer.expect(b']')?;
        self.check_propositions()?;
        // With a `]` in a comment, the label is longer than `text`, and is stored under a key that is never asked for.
        self.labels.insert(&rest[..rest.len() - self.lexer.rest().len()], label);
        Ok(label)
    }

    /// The label of a state's edge number `index` when none has one written.
    fn implicit_label(&mut self, index: usize, at: usize) -> Result<u32, Fault> {
        let propositions = self.syntax.propositions.len();
        if propositions > MAX_IMPLICIT_PROPOSITIONS {
            return Err(Fault::at(
                at,
                format!("this edge has no label, and {propositions} propositions are too many for implicit ones"),
            ));
        }
        if self.implicit_labels.is_none() {
            // Each valuation takes an edge, so a short text cannot ask for much.
            if self.lexer.rest().len() < 1 << propositions {
                return Err(Fault::Truncated {
                    at,
                    cause: "this edge has no label, and too few follow for implicit ones",
                });
            }
            self.implicit_labels = Some(self.syntax.expression_ends.len() as u32);
            for valuation in 0..1usize << propositions {
                self.meter.spend(4 * propositions)?;
                self.syntax.ops.push(Op::Constant(true));
                for bit in 0..propositions as u32 {
                    self.syntax.ops.push(Op::Atom(LabelAtom::Proposition(bit)));
                    self.syntax.ops.extend((valuation >> bit & 1 == 0).then_some(Op::Not).into_iter().chain([Op::And]));
                }
                self.end_expression();
            }
        }
        Ok(self.implicit_labels.unwrap_or_default() + index as u32)
    }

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
        let mut memory = self.meter.reserve(0)?;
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
            memory.grow(32)?;
            self.edges(state, state_label, at, &mut memory)?;
        }
        Ok(())
    }

    /// Parses the edges of the state listed at `state_at`.
    fn edges(
        &mut self,
        source: StateId,
        state_label: Option<u32>,
        state_at: usize,
        memory: &mut Reservation,
    ) -> Result<(), Fault> {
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
            memory.grow(24)?;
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
