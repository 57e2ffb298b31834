//! Table 1: the time and the size of complements.

use std::time::Instant;

use nbw_complement::{Budget, Method, complement, complement_by};
use nbw_core::Alphabet;
use nbw_datasets::{Interval, RandomModel};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Lab;
use super::paper::reported;
use crate::report::{Table, mean, median, rounded, row};

pub fn table_1(lab: &Lab) -> anyhow::Result<()> {
    let (count, steps) = lab.scale.pick((20, 1_000_000), (1000, 50_000_000), (1000, 10_000_000_000));
    let mut table = Table::new(&[
        "states",
        "construction",
        "seconds: highest / mean / median",
        "states: highest / mean / median",
        "unfinished",
    ]);
    let mut raw = Table::new(&["states", "construction", "automaton", "seconds", "complement states"]);
    for states in [6, 8, 10].into_iter().filter(|_| !lab.is_planning()) {
        table.push(row![
            states,
            "paper",
            reported(1, &states.to_string(), "seconds"),
            reported(1, &states.to_string(), "states"),
            0
        ]);
        for (name, method) in [("tuple", Some(Method::Tuple)), ("rank", Some(Method::Rank)), ("default", None)] {
            let runs =
                lab.stored(&("complements", states, name, count, steps), || measure(states, method, count, steps))?;
            let mut columns = [Vec::new(), Vec::new()];
            for (number, (seconds, size)) in
                runs.into_iter().enumerate().filter_map(|(number, run)| Some((number, run?)))
            {
                raw.push(row![states, name, number, seconds, size]);
                columns.iter_mut().zip([seconds, size]).for_each(|(column, value)| column.push(value));
            }
            let summary = |values: &[f64]| [values.iter().copied().fold(0.0, f64::max), mean(values), median(values)];
            let (seconds, sizes) =
                (summary(&columns[0]).map(rounded), summary(&columns[1]).map(|size| format!("{size:.0}")));
            table.push(row![states, name, seconds.join(" / "), sizes.join(" / "), count - columns[0].len()]);
        }
    }
    let caption = format!(
        "Table 1: complements of {count} pruned Erdős–Rényi automata of each size, on one thread. `tuple` and `rank` are not \
         reduced. A construction that passes {steps} steps or 2 GB is unfinished, and left out of the other columns."
    );
    lab.write_table("table-1", &caption, &table, &raw)
}

/// The seconds and the states of each finished complement.
fn measure(states: usize, method: Option<Method>, count: usize, steps: u64) -> anyhow::Result<Vec<Option<(f64, f64)>>> {
    let mut model = RandomModel::ERDOS_RENYI;
    if let RandomModel::ErdosRenyi { states: range, .. } = &mut model {
        *range = Interval(states, states);
    }
    let (mut rng, budget) = (ChaCha8Rng::seed_from_u64(states as u64), Budget::default().with_steps(steps));
    let run = |_| {
        let automaton = model.draw(&Alphabet::binary("p"), &mut rng)?.pruned();
        let began = Instant::now();
        let result =
            method.map_or_else(|| complement(&automaton, &budget), |method| complement_by(&automaton, method, &budget));
        Ok(result.ok().map(|complement| (began.elapsed().as_secs_f64(), complement.state_count() as f64)))
    };
    (0..count).map(run).collect()
}
