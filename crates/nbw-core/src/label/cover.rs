//! From letters to formulas: irredundant sums of products (Minato, 1992; Morreale, 1970).

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Classes;
use super::diagram::{Label, Labels, USUAL_SIZE, View};
use crate::{Alphabet, AlphabetError, Letter, Meter};

/// Past this many cubes, and as many as it has decisions, a formula is given as decisions.
const MAX_CUBES: usize = 1000;
/// The store is shared for speed, and emptied at this size, since its limit is meant for one formula.
const MAX_SHARED_NODES: usize = 100_000;

/// A conjunction of literals: propositions by number, in order, each with its value.
pub type Cube = Vec<(usize, bool)>;

/// Where a decision leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// To this value.
    Constant(bool),
    /// To the earlier decision with this number.
    Decision(usize),
}

/// A Boolean function, for writing down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// A disjunction from which no cube or literal can be dropped.
    Cubes(Vec<Cube>),
    /// For a function of too many cubes: propositions with their branches for false and true. The last is the root.
    Decisions(Vec<(usize, [Branch; 2])>),
}

/// Finds formulas for sets of letters of one alphabet, each in time that depends on those letters alone.
pub struct Formulas<'a> {
    classes: &'a Classes,
    /// What is known of each node of the alphabet's diagram, and then of each letter.
    places: Vec<Place>,
    /// The places whose function is not false.
    marked: Vec<usize>,
    store: Labels<'a>,
}

#[derive(Clone)]
struct Place {
    /// The nodes that lead straight here.
    parents: SmallVec<[u32; 4]>,
    /// Where, from here on, the valuations of the current letters lie.
    function: Label,
}

fn place_of(label: Label, classes: &Classes) -> usize {
    match label.view() {
        View::Node(index) => index,
        View::Leaf(letter) => classes.nodes.len() + letter,
    }
}

impl<'a> Formulas<'a> {
    /// Fails for named letters.
    pub fn new(alphabet: &'a Alphabet, meter: &'a Meter) -> Result<Self, AlphabetError> {
        let classes = alphabet.classes().ok_or(AlphabetError::Mismatch)?;
        let unmarked = Place { parents: SmallVec::new(), function: Label::FALSE };
        let mut places = vec![unmarked; classes.nodes.len() + classes.count()];
        for (index, node) in (0..).zip(&classes.nodes) {
            node.branches.iter().for_each(|&branch| places[place_of(branch, classes)].parents.push(index));
        }
        Ok(Self { classes, places, marked: Vec::with_capacity(USUAL_SIZE), store: Labels::new([""; 0], meter)? })
    }

    /// A formula for the valuations of `letters`. Panics if one is not of the alphabet.
    pub fn of(&mut self, letters: &[Letter]) -> Result<Formula, AlphabetError> {
        if self.store.size > MAX_SHARED_NODES {
            self.store = Labels::new([""; 0], self.store.meter)?;
        }
        let (label, decisions) = self.label(letters)?;
        let mut cover = Cover { path: Cube::new(), cubes: Vec::new(), limit: MAX_CUBES.max(decisions) };
        match self.store.cover_between(label, label, &mut cover) {
            Err(AlphabetError::TooLarge { .. }) => {
                let mut decisions = Vec::new();
                self.list(label, &mut FxHashMap::default(), &mut decisions);
                Ok(Formula::Decisions(decisions))
            }
            covered => covered.map(|_| Formula::Cubes(cover.cubes)),
        }
    }

    /// The function, and the number of the alphabet's nodes that it depends on.
    fn label(&mut self, letters: &[Letter]) -> Result<(Label, usize), AlphabetError> {
        let Self { classes, places, marked, store } = self;
        marked.drain(..).for_each(|place| places[place].function = Label::FALSE);
        marked.extend(letters.iter().map(|letter| classes.nodes.len() + letter.index()));
        marked.iter().for_each(|&place| places[place].function = Label::TRUE);
        let mut next = 0;
        while let Some(&place) = marked.get(next) {
            for number in 0..places[place].parents.len() {
                let parent = places[place].parents[number] as usize;
                if std::mem::replace(&mut places[parent].function, Label::TRUE) == Label::FALSE {
                    marked.push(parent);
                }
            }
            next += 1;
        }
        let above = &mut marked[letters.len()..];
        store.grow(above.len())?;
        above.sort_unstable();
        for &index in &*above {
            let node = classes.nodes[index];
            let branches = node.branches.map(|branch| places[place_of(branch, classes)].function);
            places[index].function = store.nodes.test(node.proposition, branches);
        }
        Ok((places[place_of(classes.root, classes)].function, above.len()))
    }

    fn list(
        &self,
        label: Label,
        known: &mut FxHashMap<Label, usize>,
        decisions: &mut Vec<(usize, [Branch; 2])>,
    ) -> Branch {
        let View::Node(index) = label.view() else { return Branch::Constant(label == Label::TRUE) };
        if !known.contains_key(&label) {
            let node = self.store.nodes.0[index];
            let branches = node.branches.map(|branch| self.list(branch, known, decisions));
            known.insert(label, decisions.len());
            decisions.push((node.proposition as usize, branches));
        }
        Branch::Decision(known[&label])
    }
}

/// The cubes so far, and the literals that the next ones start with.
struct Cover {
    path: Cube,
    cubes: Vec<Cube>,
    limit: usize,
}

impl Labels<'_> {
    /// Adds cubes for all of `lower` and nothing outside `upper`, and returns what they cover.
    fn cover_between(&mut self, lower: Label, upper: Label, cover: &mut Cover) -> Result<Label, AlphabetError> {
        if lower == Label::FALSE {
            return Ok(Label::FALSE);
        }
        let Some(top) = self.nodes.top(upper).map(|top| top.max(self.nodes.top(lower).unwrap_or(0))) else {
            if cover.cubes.len() == cover.limit {
                return Err(AlphabetError::TooLarge { what: "cubes", limit: cover.limit });
            }
            cover.cubes.push(cover.path.iter().rev().copied().collect());
            return Ok(Label::TRUE);
        };
        let [lower, upper] = [lower, upper].map(|label| self.nodes.cofactors(label, top));
        let mut covered = [Label::FALSE; 2];
        let mut left_over = Label::FALSE;
        for side in 0..2 {
            let needs_literal = self.choose(upper[1 - side], Label::FALSE, lower[side])?;
            cover.path.push((top as usize, side == 1));
            covered[side] = self.cover_between(needs_literal, upper[side], cover)?;
            cover.path.pop();
            let missed = self.choose(covered[side], Label::FALSE, lower[side])?;
            left_over = self.or(left_over, missed)?;
        }
        let either_side = self.and(upper[0], upper[1])?;
        let shared = self.cover_between(left_over, either_side, cover)?;
        let branches = [self.or(covered[0], shared)?, self.or(covered[1], shared)?];
        Ok(self.nodes.test(top, branches))
    }
}
