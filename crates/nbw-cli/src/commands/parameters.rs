//! The options of `nbw dataset` that change a preset.

use anyhow::{Context, ensure};
use clap::Args;
use nbw_datasets::{Interval, RandomModel, Recipe, Source};
use nbw_transform::Transformation;

#[derive(Args)]
#[command(next_help_heading = "Parameters (a range is A..B, or one number)")]
pub struct Parameters {
    /// The states of a drawn automaton, or the size to grow to
    #[arg(long, value_name = "RANGE", value_parser = interval::<usize>)]
    states: Option<Interval<usize>>,
    /// The probability of each edge in an Erdős–Rényi automaton or base [default: 0.1..0.4]
    #[arg(long, value_name = "RANGE", value_parser = interval::<f64>)]
    edge_probability: Option<Interval<f64>>,
    /// The edges for each state and letter in a Tabakov–Vardi automaton [default: 1.2..2.8]
    #[arg(long, value_name = "RANGE", value_parser = interval::<f64>)]
    density: Option<Interval<f64>>,
    /// The share of accepting states [default: 0.1..0.5; tabakov-vardi: 0.05..0.6]
    #[arg(long, value_name = "RANGE", value_parser = interval::<f64>)]
    accepting: Option<Interval<f64>>,
    /// The bases of each class to grow from [default: 4000]
    #[arg(long, value_name = "N")]
    bases: Option<usize>,
    /// The states of a base [default: 3..6]
    #[arg(long, value_name = "RANGE", value_parser = interval::<usize>)]
    base_states: Option<Interval<usize>>,
    /// How often a transformation is chosen; may be repeated
    ///
    /// split-loop, expand-loop, duplicate-component and duplicate-transition have weight 1. add-state, add-transition,
    /// make-accepting, remove-transition and remove-acceptance have weight 0.
    #[arg(long, value_name = "NAME=N", value_parser = weight)]
    weight: Vec<(Transformation, u32)>,
    /// The share of universal automata [default: 0.5]
    #[arg(long, value_name = "SHARE")]
    universal_share: Option<f64>,
    /// The number of letters [default: 2]
    #[arg(long, value_name = "N")]
    letters: Option<usize>,
    /// Keep states that are unreachable or reach no cycle
    #[arg(long)]
    no_prune: bool,
    /// Leave out automata that the exact check does not decide in this many steps [default: 100000000]
    #[arg(long, value_name = "N")]
    check_steps: Option<u64>,
}

fn weight(text: &str) -> anyhow::Result<(Transformation, u32)> {
    let (name, weight) = text.split_once('=').context("expected NAME=N, such as split-loop=2")?;
    let named = Transformation::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
    Ok((
        named.with_context(|| format!("the names are {}", Transformation::ALL.map(Transformation::name).join(", ")))?,
        weight.parse()?,
    ))
}

fn set<T>(parameter: &mut T, given: Option<T>) {
    if let Some(given) = given {
        *parameter = given;
    }
}

impl Parameters {
    pub fn apply(&self, recipe: &mut Recipe) -> anyhow::Result<()> {
        let has = |wanted: fn(&Source) -> bool| recipe.parts.iter().any(|part| wanted(&part.source));
        let grows = has(|source| matches!(source, Source::Grown(_)));
        let is_tabakov_vardi = has(|source| matches!(source, Source::Random(RandomModel::TabakovVardi { .. })));
        ensure!(
            grows || (self.bases.is_none() && self.base_states.is_none() && self.weight.is_empty()),
            "--bases, --base-states and --weight are for the kinds that grow automata"
        );
        ensure!(is_tabakov_vardi || self.density.is_none(), "--density is for tabakov-vardi");
        ensure!(
            !is_tabakov_vardi || self.edge_probability.is_none(),
            "tabakov-vardi has --density, not --edge-probability"
        );
        ensure!(
            recipe.parts.len() == 1 || self.states.is_none(),
            "the parts of master differ in --states; build them one by one"
        );
        for part in &mut recipe.parts {
            match &mut part.source {
                Source::Random(model) => self.apply_to_model(model, self.states),
                Source::Grown(growth) => {
                    self.apply_to_model(&mut growth.bases, self.base_states);
                    set(&mut growth.states, self.states);
                    set(&mut growth.bases_per_class, self.bases);
                    growth.weights =
                        self.weight.iter().fold(growth.weights, |weights, &(kind, weight)| weights.with(kind, weight));
                }
            }
        }
        set(&mut recipe.universal_share, self.universal_share);
        set(&mut recipe.letters, self.letters);
        set(&mut recipe.check_steps, self.check_steps);
        recipe.prune = !self.no_prune;
        Ok(())
    }

    fn apply_to_model(&self, model: &mut RandomModel, size: Option<Interval<usize>>) {
        let (RandomModel::ErdosRenyi { states, edge_probability: edges, accepting }
        | RandomModel::TabakovVardi { states, density: edges, accepting }) = model;
        set(states, size);
        set(edges, self.edge_probability.or(self.density));
        set(accepting, self.accepting);
    }
}

/// `A..B`, both included, or `A` alone.
fn interval<T: std::str::FromStr + Copy>(text: &str) -> anyhow::Result<Interval<T>> {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let bounds = least.trim().parse().ok().zip(most.trim_start_matches('=').trim().parse().ok());
    bounds.map(|(least, most)| Interval(least, most)).context("expected a number, or a range such as 3..9")
}
