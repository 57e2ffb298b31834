//! The search for an accepting cycle in a graph that is built as it is explored (Couvreur, FM 1999).

use std::convert::Infallible;

use nbw_core::{Budget, Exhausted, Lasso, Letter, Meter, Nbw, Reservation, StateId};

use crate::paths::shortest_path;
use crate::turns::{Progress, Verdict};

/// A word that `automaton` accepts, or `None` if its language is empty. Takes linear time.
pub fn accepted_word(automaton: &Nbw, budget: &Budget) -> Result<Option<Lasso>, Exhausted> {
    let roots = automaton.initial().iter().map(|state| state.index() as u32).collect();
    Search::new(automaton, roots, &budget.meter())?.finish()
}

/// A bit for each of two conditions. A cycle accepts if it meets both.
pub(crate) type Marks = u8;
pub(crate) const FIRST_MARK: Marks = 0b01;
pub(crate) const SECOND_MARK: Marks = 0b10;
pub(crate) const ALL_MARKS: Marks = FIRST_MARK | SECOND_MARK;

/// A graph with densely numbered nodes.
pub(crate) trait Graph {
    /// Appends the edges of `node`, in the order to try them, and returns its marks.
    fn expand(&mut self, node: u32, edges: &mut Vec<(Letter, u32)>) -> Result<Marks, Exhausted>;

    /// Is told that `node` reaches no accepting cycle.
    fn learn(&mut self, _node: u32) -> Result<(), Exhausted> {
        Ok(())
    }

    /// Whether what it has learnt shows that `node` reaches none either.
    fn is_hopeless(&mut self, _node: u32) -> Result<bool, Exhausted> {
        Ok(false)
    }
}

impl Graph for &Nbw {
    fn expand(&mut self, node: u32, edges: &mut Vec<(Letter, u32)>) -> Result<Marks, Exhausted> {
        let state = StateId::new(node as usize);
        edges.extend(self.moves(state).iter().map(|step| (step.letter, step.target.index() as u32)));
        Ok(if self.is_accepting(state) { ALL_MARKS } else { 0 })
    }
}

/// A visited node whose component is not finished. Its edges start at `first_edge` and end at the next one's.
struct Live {
    node: u32,
    marks: Marks,
    /// How many components were finished when it was last found worth going on with.
    lessons: u32,
    first_edge: usize,
    next_edge: usize,
}

const UNSEEN: u32 = u32::MAX;
const FINISHED: u32 = u32::MAX - 1;

/// A depth-first search that can pause.
pub(crate) struct Search<'m, G> {
    graph: G,
    roots: Vec<u32>,
    /// For each node, its position in `live`, or `UNSEEN` or `FINISHED`.
    positions: Vec<u32>,
    live: Vec<Live>,
    edges: Vec<(Letter, u32)>,
    /// Positions in `live`: of the current path, and of the first node of each component, with the component's marks.
    path: Vec<u32>,
    components: Vec<(u32, Marks)>,
    lessons: u32,
    most_edges: usize,
    meter: &'m Meter,
    memory: Reservation<'m>,
}

impl<'m, G: Graph> Search<'m, G> {
    pub fn new(graph: G, mut roots: Vec<u32>, meter: &'m Meter) -> Result<Self, Exhausted> {
        roots.reverse();
        let (positions, live, edges, path, components) = Default::default();
        Ok(Self {
            graph,
            roots,
            positions,
            live,
            edges,
            path,
            components,
            lessons: 0,
            most_edges: 0,
            meter,
            memory: meter.reserve(0)?,
        })
    }

    /// The word of an accepting cycle, if there is one.
    pub fn finish(mut self) -> Result<Verdict, Exhausted> {
        match self.advance(u64::MAX)? {
            Progress::Decided(word) => Ok(word),
            Progress::Paused | Progress::Spent => Err(Exhausted::Steps),
        }
    }

    /// Goes on for about `steps`.
    pub fn advance(&mut self, steps: u64) -> Result<Progress<Verdict>, Exhausted> {
        let pause = self.meter.steps().saturating_add(steps);
        while self.meter.steps() < pause {
            let Some(&current) = self.path.last() else {
                match self.roots.pop() {
                    Some(root) if self.position(root) == UNSEEN => self.visit(root)?,
                    Some(_) => {}
                    None => return Ok(Progress::Decided(None)),
                }
                continue;
            };
            let next_edge = self.live[current as usize].next_edge;
            if next_edge == self.edge_range(current).end {
                self.leave(current)?;
                continue;
            }
            let live = &mut self.live[current as usize];
            if std::mem::replace(&mut live.lessons, self.lessons) != self.lessons
                && self.graph.is_hopeless(live.node)?
            {
                self.leave(current)?;
                continue;
            }
            self.live[current as usize].next_edge += 1;
            let target = self.edges[next_edge].1;
            match self.position(target) {
                UNSEEN => self.visit(target)?,
                FINISHED => {}
                position if self.close_cycle(position) == ALL_MARKS => {
                    return Ok(Progress::Decided(Some(self.witness())));
                }
                _ => {}
            }
        }
        Ok(Progress::Paused)
    }

    fn position(&self, node: u32) -> u32 {
        self.positions.get(node as usize).copied().unwrap_or(UNSEEN)
    }

    fn edge_range(&self, position: u32) -> std::ops::Range<usize> {
        let end = self.live.get(position as usize + 1).map_or(self.edges.len(), |next| next.first_edge);
        self.live[position as usize].first_edge..end
    }

    fn visit(&mut self, node: u32) -> Result<(), Exhausted> {
        let (position, first_edge) = (self.live.len() as u32, self.edges.len());
        let marks = self.graph.expand(node, &mut self.edges)?;
        self.meter.spend(20 + 4 * (self.edges.len() - first_edge))?;
        self.memory.grow(96 + 24 * self.edges.len().saturating_sub(self.most_edges))?;
        self.most_edges = self.most_edges.max(self.edges.len());
        self.positions.resize(self.positions.len().max(node as usize + 1), UNSEEN);
        self.positions[node as usize] = position;
        self.live.push(Live { node, marks, lessons: self.lessons, first_edge, next_edge: first_edge });
        self.path.push(position);
        self.components.push((position, marks));
        Ok(())
    }

    fn leave(&mut self, position: u32) -> Result<(), Exhausted> {
        self.path.pop();
        if self.components.pop_if(|(first, _)| *first == position).is_some() {
            self.lessons += 1;
            self.edges.truncate(self.live[position as usize].first_edge);
            for live in self.live.drain(position as usize..) {
                self.positions[live.node as usize] = FINISHED;
                self.graph.learn(live.node)?;
            }
        }
        Ok(())
    }

    /// Merges the components on a cycle back to `position`, and returns their marks.
    fn close_cycle(&mut self, position: u32) -> Marks {
        let mut marks = 0;
        while let Some((_, inner)) = self.components.pop_if(|(first, _)| *first > position) {
            marks |= inner;
        }
        let (_, all) = self.components.last_mut().expect("a live node has a component");
        *all |= marks;
        *all
    }

    /// A short word that leads into the last component and round all marks in it.
    fn witness(&self) -> Lasso {
        let first = self.components[self.components.len() - 1].0;
        let marks = |position: u32| self.live[position as usize].marks;
        let (mut prefix, mut cycle) = (Vec::new(), Vec::new());
        let is_entry = |position| position >= first && marks(position) & SECOND_MARK != 0;
        let entry = if is_entry(0) { 0 } else { self.walk(0, 0, is_entry, &mut prefix) };
        let turn = if marks(entry) == ALL_MARKS {
            entry
        } else {
            self.walk(entry, first, |position| marks(position) & FIRST_MARK != 0, &mut cycle)
        };
        self.walk(turn, first, |position| position == entry, &mut cycle);
        Lasso::new(prefix, cycle).expect("a walk has a letter")
    }

    /// A [`shortest_path`] through positions from `lowest` on.
    fn walk(&self, start: u32, lowest: u32, is_goal: impl Fn(u32) -> bool, letters: &mut Vec<Letter>) -> u32 {
        let edges = |source| {
            let all = self.edges[self.edge_range(source)].iter().map(|&(letter, node)| (letter, self.position(node)));
            Ok::<_, Infallible>(all.filter(|(_, target)| (lowest..FINISHED).contains(target)))
        };
        let Ok(end) = shortest_path(start, edges, is_goal, letters);
        end
    }
}
