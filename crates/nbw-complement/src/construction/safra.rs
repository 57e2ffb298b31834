//! The complement through a deterministic parity automaton (Safra, 1988, with the compact ages of Piterman, 2006).
//!
//! A tree sorts the reached states by how recently their runs accepted. A node is green when all of its runs have
//! accepted since it was last green, and a word is accepted if and only if some node lives for ever and is green
//! infinitely often. The complement guesses the odd priority that shows otherwise. It has one tree where the tuple
//! construction has many colourings, so it is far smaller where the whole of it has to be explored.
//!
//! Dropping a state for one that simulates it and comes no later in the tree is the same construction on the automaton
//! that has, with each edge, those to all simulated states.

use indexmap::IndexSet;
use nbw_core::{Exhausted, Letter, Reservation};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Construction;
use crate::sets::StateSet;
use crate::table::Table;

/// A node of a tree that lies in post-order, older siblings first.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Node<S> {
    /// The states that no descendant has. Never empty.
    own: S,
    /// How many nodes are older.
    age: u32,
    descendants: u32,
}

/// The lowest event of a step: `2·age + 1` if that node died, and `2·age + 2` if it was green.
type Priority = u32;
const NO_EVENT: Priority = Priority::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Guess {
    tree: u32,
    /// The odd priority that is to be the lowest for ever, or 0 before the guess.
    lowest: Priority,
    just_seen: bool,
}

pub(crate) struct Safra<'m, S> {
    table: Table<'m, S>,
    trees: IndexSet<Box<[Node<S>]>, FxBuildHasher>,
    steps: FxHashMap<(u32, Letter), (u32, Priority)>,
    next: Vec<Node<S>>,
    scratch: Vec<u32>,
    memory: Reservation<'m>,
}

impl<'m, S: StateSet> Safra<'m, S> {
    pub fn new(table: Table<'m, S>) -> Result<Self, Exhausted> {
        let root = (!table.initial.is_empty()).then(|| Node { own: table.initial.clone(), age: 0, descendants: 0 });
        let (trees, memory) = (IndexSet::from_iter([root.into_iter().collect()]), table.meter.reserve(0)?);
        Ok(Self { table, trees, steps: FxHashMap::default(), next: Vec::new(), scratch: Vec::new(), memory })
    }

    fn step(&mut self, tree: u32, letter: Letter) -> Result<(u32, Priority), Exhausted> {
        if let Some(&known) = self.steps.get(&(tree, letter)) {
            return Ok(known);
        }
        let priority = self.grow(tree, letter)?;
        self.close_age_gaps(2 * self.trees[tree as usize].len());
        self.memory.grow(64)?;
        let target = match self.trees.get_index_of(&self.next[..]) {
            Some(known) => known,
            None => {
                self.memory.grow(120 + self.next.iter().map(|node| 10 * node.own.words() + 10).sum::<usize>())?;
                self.trees.insert_full(self.next[..].into()).0
            }
        };
        let step = (u32::try_from(target).map_err(|_| Exhausted::Memory)?, priority);
        self.steps.insert((tree, letter), step);
        Ok(step)
    }

    /// Leaves the next tree in `self.next`, with gaps in its ages.
    fn grow(&mut self, tree: u32, letter: Letter) -> Result<Priority, Exhausted> {
        let Self { table, trees, next, scratch: starts, .. } = self;
        let nodes = &trees[tree as usize];
        next.clear();
        starts.clear();
        let (mut seen, mut priority) = (S::default(), NO_EVENT);
        for (position, node) in nodes.iter().enumerate() {
            starts.push(next.len() as u32);
            let start = starts[position - node.descendants as usize] as usize;
            let image = table.image(&node.own, letter)?;
            table.meter.spend(20 + 6 * image.words())?;
            let accepted = table.claim(image.intersection(&table.accepting), &mut seen);
            next.extend(accepted.map(|own| Node { own, age: (nodes.len() + position) as u32, descendants: 0 }));
            match table.claim(image, &mut seen) {
                Some(own) => next.push(Node { own, age: node.age, descendants: (next.len() - start) as u32 }),
                None if next.len() == start => priority = priority.min(2 * node.age + 1),
                None => {
                    let mut own = S::default();
                    next.drain(start..).for_each(|descendant| own.union_with(&descendant.own));
                    table.prune(&mut own);
                    next.push(Node { own, age: node.age, descendants: 0 });
                    priority = priority.min(2 * node.age + 2);
                }
            }
        }
        Ok(priority)
    }

    fn close_age_gaps(&mut self, bound: usize) {
        let older = &mut self.scratch;
        older.clear();
        older.resize(bound, 0);
        self.next.iter().for_each(|node| older[node.age as usize] = 1);
        let mut count = 0;
        older.iter_mut().for_each(|slot| count += std::mem::replace(slot, count));
        self.next.iter_mut().for_each(|node| node.age = older[node.age as usize]);
    }
}

impl<S: StateSet> Construction for Safra<'_, S> {
    type Set = S;
    type Macrostate = Guess;

    fn initial(&self) -> Guess {
        Guess { tree: 0, lowest: 0, just_seen: false }
    }

    fn successors(
        &mut self,
        source: &Guess,
        letter: Letter,
        mut found: impl FnMut(Guess) -> Result<(), Exhausted>,
    ) -> Result<(), Exhausted> {
        let (tree, priority) = self.step(source.tree, letter)?;
        if priority < source.lowest {
            return Ok(());
        }
        if source.lowest == 0 && priority % 2 == 1 {
            found(Guess { tree, lowest: priority, just_seen: true })?;
        }
        found(Guess { tree, lowest: source.lowest, just_seen: priority == source.lowest })
    }

    fn is_accepting(guess: &Guess) -> bool {
        guess.just_seen
    }

    fn reached(&self, guess: &Guess) -> S {
        let mut reached = S::default();
        self.trees[guess.tree as usize].iter().for_each(|node| reached.union_with(&node.own));
        self.table.prune(&mut reached);
        reached
    }

    fn is_exact(guess: &Guess) -> bool {
        guess.lowest == 0
    }

    fn heap_bytes(_: &Guess) -> usize {
        0
    }
}
