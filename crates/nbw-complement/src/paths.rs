//! Shortest paths, of which counterexamples are made.

use std::collections::VecDeque;
use std::hash::Hash;

use nbw_core::Letter;
use rustc_hash::FxHashMap;

/// Appends the letters of a shortest non-empty path to a goal, which must exist, and returns its end.
pub(crate) fn shortest_path<Node: Copy + Eq + Hash, Edges: Iterator<Item = (Letter, Node)>, Error>(
    start: Node,
    edges: impl Fn(Node) -> Result<Edges, Error>,
    is_goal: impl Fn(Node) -> bool,
    letters: &mut Vec<Letter>,
) -> Result<Node, Error> {
    let mut parents = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while let Some(source) = queue.pop_front() {
        for (letter, target) in edges(source)? {
            if is_goal(target) {
                let back = |(source, _): &(Node, Letter)| parents.get(source).copied().filter(|_| *source != start);
                let known = letters.len();
                letters.extend(std::iter::successors(Some((source, letter)), back).map(|(_, letter)| letter));
                letters[known..].reverse();
                return Ok(target);
            }
            parents.entry(target).or_insert_with(|| {
                queue.push_back(target);
                (source, letter)
            });
        }
    }
    unreachable!("the goal is reachable")
}
