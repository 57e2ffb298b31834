//! From the syntax of an automaton to an [`Nbw`]: labels become letters, and the condition becomes accepting states.

use nbw_core::label::{Label, Labels};
use nbw_core::{Alphabet, Builder, Letter, Meter, Nbw};

use super::acceptance::terms;
use super::buchi::to_buchi;
use super::expression::{Step, evaluate};
use super::syntax::{LabelAtom, Syntax};
use crate::error::Fault;
use crate::limits::MAX_EDGES;

/// With `by_names`, the result reads named letters in place of the valuations that spell them.
pub(crate) fn convert(mut syntax: Syntax, by_names: bool, meter: &Meter) -> Result<Nbw, Fault> {
    let _syntax_memory = meter.reserve(size_of_val(&*syntax.edges) + 32 * syntax.state_count)?;
    let named = by_names.then(|| syntax.named_letters()).flatten();
    let (mut alphabet, mut letters) = letters(&mut syntax, meter)?;
    if let Some(named) = named {
        let mut members = vec![Vec::new(); alphabet.letter_count()];
        for letter in named.letters() {
            let class = alphabet.letter_of(|name| Some(letter.index() >> name[1..].parse::<u32>().ok()? & 1 == 1));
            members[class.expect("each proposition is a numbered bit").index()].push(letter);
        }
        for classes in &mut letters {
            *classes = classes.iter().flat_map(|class| &members[class.index()]).copied().collect();
            meter.spend(classes.len())?;
        }
        alphabet = named;
    }
    let terms = terms(&syntax.condition, meter)?;
    let buchi = to_buchi(syntax, &terms, meter)?;

    let edge_count: usize = buchi.edges.iter().map(|edge| letters[edge.label as usize].len()).sum();
    if edge_count > MAX_EDGES {
        return Err(Fault::too_many(0, "edges, counting one for each letter of a label", MAX_EDGES));
    }
    let _memory = meter.reserve(20 * edge_count)?;
    meter.spend(8 * edge_count)?;
    let mut builder = Builder::new(alphabet);
    builder.add_states(buchi.accepting);
    buchi.initial.into_iter().for_each(|state| builder.add_initial(state));
    buchi.names.into_iter().for_each(|(state, name)| builder.name_state(state, name));
    builder.reserve_edges(edge_count);
    for edge in buchi.edges {
        letters[edge.label as usize].iter().for_each(|&letter| builder.add_edge(edge.source, letter, edge.target));
    }
    Ok(builder.build()?)
}

/// The alphabet, and the letters of each expression that labels an edge.
fn letters(syntax: &mut Syntax, meter: &Meter) -> Result<(Alphabet, Vec<Vec<Letter>>), Fault> {
    let mut store = Labels::new(std::mem::take(&mut syntax.propositions), meter)?;
    let mut values: Vec<Label> = Vec::with_capacity(syntax.expression_ends.len());
    let mut start = 0;
    for &end in &syntax.expression_ends {
        meter.spend(10 * (end - start))?;
        let value = evaluate(&syntax.ops[start..end], |step| {
            Ok(match step {
                Step::Atom(LabelAtom::Alias(earlier)) => values[earlier as usize],
                Step::Atom(LabelAtom::Proposition(index)) => {
                    store.proposition(index as usize).expect("the parser checks the range")
                }
                Step::Constant(truth) => {
                    if truth {
                        Label::TRUE
                    } else {
                        Label::FALSE
                    }
                }
                Step::Not(label) => store.not(label)?,
                Step::And(left, right) => store.and(left, right)?,
                Step::Or(left, right) => store.or(left, right)?,
            })
        })?;
        values.push(value);
        start = end;
    }
    // An alias that labels no edge must not split a letter.
    let mut used = vec![Label::FALSE; values.len()];
    syntax.edges.iter().for_each(|edge| used[edge.label as usize] = values[edge.label as usize]);
    Ok(store.into_alphabet(&used)?)
}
