//! Each algorithm on automata against a plain version, or against the words that the automaton accepts.

use nbw_core::strategy::{automaton, config, words};
use nbw_core::*;
use proptest::prelude::*;

/// Membership by transitive closure of the product with the word.
fn plainly_accepts(automaton: &Nbw, word: &Lasso) -> bool {
    let letters = [word.prefix(), word.cycle()].concat();
    let after = |start: Vec<(StateId, usize)>| {
        let (mut reached, mut stack) = (Vec::new(), start);
        while let Some((state, position)) = stack.pop() {
            let next = if position + 1 == letters.len() { word.prefix().len() } else { position + 1 };
            for edge in automaton.edges().filter(|edge| edge.source == state && edge.letter == letters[position]) {
                if !reached.contains(&(edge.target, next)) {
                    reached.push((edge.target, next));
                    stack.push((edge.target, next));
                }
            }
        }
        reached
    };
    let reachable = after(automaton.initial().iter().map(|&state| (state, 0)).collect());
    reachable.into_iter().any(|node| automaton.is_accepting(node.0) && after(vec![node]).contains(&node))
}

/// The largest relation that survives `holds`, starting from all pairs.
fn greatest_relation(
    automaton: &Nbw,
    holds: impl Fn(&[(StateId, StateId)], StateId, StateId) -> bool,
) -> Vec<(StateId, StateId)> {
    let mut pairs: Vec<_> =
        automaton.states().flat_map(|low| automaton.states().map(move |high| (low, high))).collect();
    loop {
        let kept: Vec<_> = pairs.iter().copied().filter(|&(low, high)| holds(&pairs, low, high)).collect();
        if kept.len() == pairs.len() {
            return kept;
        }
        pairs = kept;
    }
}

fn answers(automaton: &Nbw, pairs: &[(StateId, StateId)], low: StateId, high: StateId) -> bool {
    let answered =
        |step: &Move| automaton.successors(high, step.letter).any(|answer| pairs.contains(&(step.target, answer)));
    automaton.is_accepting(low) <= automaton.is_accepting(high) && automaton.moves(low).iter().all(answered)
}

fn chain(length: usize) -> Nbw {
    let mut builder = Builder::new(Alphabet::binary("p"));
    builder.add_states((0..length).map(|state| state + 1 == length));
    builder.add_initial(StateId::new(0));
    for state in 0..length {
        builder.add_edge(StateId::new(state), Letter::new(0), StateId::new((state + 1).min(length - 1)));
    }
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn membership_agrees_with_transitive_closure(automaton in automaton(6, 2), words in words(2)) {
        for word in &words {
            prop_assert_eq!(automaton.accepts(word), plainly_accepts(&automaton, word));
        }
    }

    #[test]
    fn every_way_of_shrinking_keeps_the_language(automaton in automaton(8, 2), words in words(2)) {
        let meter = Budget::default().meter();
        let results = [
            automaton.pruned(),
            automaton.trimmed(),
            automaton.saturated(),
            automaton.desaturated(),
            bisimulation_quotient(&automaton, &meter)?,
            reduce_forward(&automaton, &meter)?,
            reduce(&automaton, &Budget::default())?,
        ];
        for result in results {
            prop_assert!(result.state_count() <= automaton.state_count());
            prop_assert_eq!(result.alphabet(), automaton.alphabet());
            for word in &words {
                prop_assert_eq!(result.accepts(word), automaton.accepts(word));
            }
        }
    }

    #[test]
    fn simulation_agrees_with_its_definition(automaton in automaton(7, 2)) {
        let simulation = Simulation::direct(&automaton, &Budget::default().meter())?;
        let found = greatest_relation(&automaton, |_, low, high| simulation.is_simulated_by(low, high));
        prop_assert_eq!(found, greatest_relation(&automaton, |pairs, low, high| answers(&automaton, pairs, low, high)));
    }

    #[test]
    fn bisimulation_agrees_with_its_definition(automaton in automaton(7, 2)) {
        let pairs = greatest_relation(&automaton, |pairs, low, high| {
            answers(&automaton, pairs, low, high) && answers(&automaton, pairs, high, low)
        });
        let classes = automaton.states().filter(|&state| !pairs.iter().any(|&(low, high)| high == state && low < high));
        prop_assert_eq!(bisimulation_quotient(&automaton, &Budget::default().meter())?.state_count(), classes.count());
    }

    #[test]
    fn union_and_intersection_are_or_and_and(left in automaton(4, 2), right in automaton(4, 3), words in words(3)) {
        let either = union(&left, &right, &Budget::default())?;
        let both = intersection(&left, &right, &Budget::default())?;
        for word in &words {
            prop_assert_eq!(either.accepts(word), left.accepts(word) || right.accepts(word));
            prop_assert_eq!(both.accepts(word), left.accepts(word) && right.accepts(word));
        }
    }

    #[test]
    fn no_edge_leads_to_a_higher_component(automaton in automaton(10, 1)) {
        let components = automaton.components();
        prop_assert!(automaton.edges().all(|edge| components.of(edge.target) <= components.of(edge.source)));
    }

    #[test]
    fn serde_gives_the_automaton_back(automaton in automaton(6, 2)) {
        prop_assert_eq!(serde_json::from_str::<Nbw>(&serde_json::to_string(&automaton)?)?, automaton);
    }

    #[test]
    fn unrolling_a_lasso_gives_an_equal_lasso(words in words(2), extra in 0..7usize) {
        for word in words {
            let unrolled = || word.cycle().iter().copied().cycle();
            let prefix = word.prefix().iter().copied().chain(unrolled().take(extra)).collect();
            prop_assert_eq!(&Lasso::new(prefix, unrolled().skip(extra).take(2 * word.cycle().len()).collect())?, &word);
        }
    }
}

#[test]
fn pruning_keeps_rejecting_cycles_and_trimming_does_not() {
    let mut builder = chain(3).with_accepting(|_| false).to_builder();
    let dead_end = builder.add_state(true);
    builder.add_edge(StateId::new(0), Letter::new(1), dead_end);
    builder.add_state(true);
    let automaton = builder.build().unwrap();
    assert_eq!(automaton.pruned().state_count(), 3);
    assert_eq!(automaton.trimmed().state_count(), 0);
}

#[test]
fn a_long_chain_needs_no_deep_stack_and_linear_work() {
    let automaton = chain(100_000);
    assert!(automaton.accepts(&Lasso::new(vec![], vec![Letter::new(0)]).unwrap()));
    assert_eq!(reduce(&automaton, &Budget::default().with_steps(100_000 * 1000)).unwrap().state_count(), 1);
}

#[test]
fn the_builder_refuses_unknown_states_and_letters() {
    let build = |target, letter| {
        let mut builder = chain(2).to_builder();
        builder.add_edge(StateId::new(0), Letter::new(letter), StateId::new(target));
        builder.build()
    };
    assert_eq!(build(2, 0), Err(BuildError::UnknownState(StateId::new(2))));
    assert_eq!(build(1, 2), Err(BuildError::UnknownLetter(Letter::new(2))));
}

#[test]
#[should_panic(expected = "letters.len()")]
fn relabelling_needs_an_entry_for_every_letter() {
    let automaton = Nbw::universal(Alphabet::binary("p"));
    let _ = automaton.relabelled(&Alphabet::numbered(1).unwrap(), &[vec![Letter::new(0)]], &Meter::unlimited());
}
