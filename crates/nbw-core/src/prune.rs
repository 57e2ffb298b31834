//! Changes that keep the language and need only the graph's cycles. All take linear time.

use crate::{Components, Nbw, StateId};

impl Nbw {
    /// The pruning of Stammet et al., section IV-B: keeps the initial states, and the reachable states that can reach
    /// a cycle. The alphabet and the order of the states stay.
    pub fn pruned(&self) -> Self {
        let mut keep = self.between_start_and_cycle(|_| true);
        self.initial().iter().for_each(|state| keep[state.index()] = true);
        self.restricted(&keep)
    }

    /// Keeps the states that some accepting run visits, so none if the language is empty. The alphabet and the order
    /// of the states stay.
    pub fn trimmed(&self) -> Self {
        self.restricted(&self.between_start_and_cycle(|state| self.is_accepting(state)))
    }

    /// Makes every state accepting that lies on no cycle of rejecting states.
    ///
    /// A component in which every cycle accepts then has accepting states only.
    pub fn saturated(&self) -> Self {
        let rejecting = self.edges().filter(|edge| !self.is_accepting(edge.source) && !self.is_accepting(edge.target));
        let components = Components::of_graph(self.state_count(), rejecting.map(|edge| (edge.source, edge.target)));
        self.with_accepting(|state| !components.is_on_cycle(state))
    }

    /// Makes every state rejecting that lies on no cycle.
    pub fn desaturated(&self) -> Self {
        let components = self.components();
        self.with_accepting(|state| self.is_accepting(state) && components.is_on_cycle(state))
    }

    /// Marks the reachable states that can reach a `wanted` state on a cycle.
    fn between_start_and_cycle(&self, wanted: impl Fn(StateId) -> bool) -> Vec<bool> {
        let components = self.components();
        let mut live = vec![false; components.count()];
        for component in 0..components.count() {
            live[component] = components.members(component).any(|state| {
                (wanted(state) && components.is_on_cycle(state))
                    || self.moves(state).iter().any(|step| live[components.of(step.target)])
            });
        }
        let mut marked = vec![false; self.state_count()];
        let mut mark =
            |state: StateId| live[components.of(state)] && !std::mem::replace(&mut marked[state.index()], true);
        let mut stack: Vec<_> = self.initial().iter().copied().filter(|&state| mark(state)).collect();
        while let Some(state) = stack.pop() {
            stack.extend(self.moves(state).iter().map(|step| step.target).filter(|&target| mark(target)));
        }
        marked
    }

    fn restricted(&self, keep: &[bool]) -> Self {
        let mut count = 0;
        let number = |&kept: &bool| {
            count += usize::from(kept);
            kept.then(|| StateId::new(count - 1))
        };
        let image: Vec<_> = keep.iter().map(number).collect();
        if count == self.state_count() { self.clone() } else { self.image(count, &image) }
    }
}
