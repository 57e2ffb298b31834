//! Drawings in Graphviz's DOT language.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{Row, Rta, Sample};

/// How a sample uses an automaton.
struct Traffic {
    /// By state, symbol and guard.
    transitions: FxHashMap<(u32, u32, usize), usize>,
    endings: Vec<usize>,
}

impl Rta {
    /// A drawing of every transition. Accepting states have two rings, and `t` is the delay.
    pub fn to_dot(&self) -> String {
        self.draw(None)
    }

    /// A drawing of the transitions that `sample` takes, each with how often, and of how many strings end in each state.
    pub fn to_dot_with(&self, sample: &Sample) -> String {
        let symbols: Vec<_> = sample.symbols().map(|name| self.symbol_index(name)).collect();
        let mut traffic = Traffic { transitions: FxHashMap::default(), endings: vec![0; self.states().len()] };
        for example in sample.examples() {
            let last = example.events.iter().try_fold(0, |state, event| {
                let symbol = symbols[event.symbol as usize]?;
                let row = self.row(state, symbol);
                *traffic.transitions.entry((state, symbol, row.guard_of(event.delay))).or_default() += 1;
                Some(row.target(event.delay))
            });
            last.into_iter().for_each(|state| traffic.endings[state as usize] += 1);
        }
        self.draw(Some(&traffic))
    }

    fn draw(&self, traffic: Option<&Traffic>) -> String {
        let mut dot = String::from(
            "digraph rta {\n  rankdir=LR;\n  node [shape=circle, fontname=\"Helvetica\"];\n  \
             edge [fontname=\"Helvetica\", fontsize=11];\n  start [shape=point];\n  start -> 0;\n",
        );
        let edges = self.edges(traffic);
        let mut is_shown = vec![traffic.is_none(); self.states().len()];
        edges.keys().map(|edge| edge.1).chain([0]).for_each(|state| is_shown[state as usize] = true);
        for (index, state) in self.states().iter().enumerate().filter(|&(index, _)| is_shown[index]) {
            let endings = traffic.map(|traffic| traffic.endings[index]).filter(|&count| count > 0);
            let endings = endings.map_or_else(String::new, |count| format!("\\n{count} end"));
            let look = if state.accepting { ", shape=doublecircle, style=filled, fillcolor=\"#d8efe4\"" } else { "" };
            dot += &format!("  {index} [label=\"{index}{endings}\"{look}];\n");
        }
        for ((source, target), lines) in edges {
            dot += &format!("  {source} -> {target} [label=\"{}\"];\n", lines.join("\\n"));
        }
        dot + "}\n"
    }

    /// The lines of text on the arrow between each two states.
    fn edges(&self, traffic: Option<&Traffic>) -> BTreeMap<(u32, u32), Vec<String>> {
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for (source, state) in (0..).zip(self.states()) {
            for ((symbol, name), row) in (0..).zip(self.symbols()).zip(&state.rows) {
                for (guard, &target) in row.targets.iter().enumerate() {
                    let count = match traffic.map(|traffic| traffic.transitions.get(&(source, symbol, guard))) {
                        Some(None) => continue,
                        Some(Some(count)) => format!(" ({count}×)"),
                        None => String::new(),
                    };
                    edges.entry((source, target)).or_default().push(escaped(name) + &condition(row, guard) + &count);
                }
            }
        }
        edges
    }
}

fn condition(row: &Row, guard: usize) -> String {
    match (guard.checked_sub(1).map(|below| row.bounds[below]), row.bounds.get(guard)) {
        (None, None) => String::new(),
        (None, Some(high)) => format!(", t ≤ {high}"),
        (Some(low), None) => format!(", t > {low}"),
        (Some(low), Some(high)) => format!(", {low} < t ≤ {high}"),
    }
}

/// Graphviz reads backslashes and HTML entities even in quoted labels.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace(char::is_control, " ")
}
