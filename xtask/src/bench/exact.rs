//! `bench exact`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use nbw_core::{Budget, Join};
use nbw_gnn::Device;
use nbw_gnn::chart::{Chart, Series};
use serde::Deserialize;

use super::Setup;
use crate::corpus::{self, Case, INCLUSION_SECONDS, Question, Suite, UNIVERSALITY_SECONDS};
use crate::peers::Peer;
use crate::process::{self, measure};
use crate::report::{Table, mean, rounded, row, sorted, write, write_figure};

/// The suites whose complements are compared in size.
const COMPLEMENTED: [&str; 2] = ["state-of-buchi", "logic"];

#[derive(clap::Args)]
pub struct Exact {
    /// The folder with universality/ and inclusion/
    corpus: PathBuf,
    /// Only the suites with these names
    #[arg(long, value_delimiter = ',')]
    suites: Vec<String>,
    #[command(flatten)]
    setup: Setup,
}

/// A tool's answer, if it found one: 1 if the property holds and 0 if not, or a number of states.
#[derive(Clone, Copy, Deserialize)]
struct Timed {
    answer: usize,
    seconds: f64,
}

/// What `nbw` did on some cases.
#[derive(Default)]
struct Ours {
    answers: Vec<Option<Timed>>,
    cpu_seconds: f64,
}

struct Bench<'a> {
    nbw: PathBuf,
    spot: Peer,
    folder: &'a Path,
}

impl Exact {
    pub fn run(self) -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let (nbw, spot) = (
            process::nbw(self.setup.nbw.as_deref(), Device::Cpu)?,
            Peer::spot(self.setup.python.as_deref(), folder.path())?,
        );
        let bench = Bench { nbw, spot, folder: folder.path() };
        let mut table = Table::new(&[
            "suite",
            "cases",
            "undecided by Spot",
            "undecided by nbw",
            "Spot (s)",
            "nbw (s)",
            "faster by",
        ]);
        let mut sizes = Table::new(&[
            "suite",
            "complemented by both",
            "only by Spot",
            "only by nbw",
            "Spot's states",
            "nbw's states",
        ]);
        // For universality and for inclusion, the seconds of each case that nbw decided, and that Spot did.
        let mut times: [[Vec<f64>; 2]; 2] = Default::default();
        for suite in corpus::suites(&self.corpus)?
            .iter()
            .filter(|suite| self.suites.is_empty() || self.suites.contains(&suite.name))
        {
            eprintln!("{}", suite.name);
            table.push(bench.compare(suite, &mut times[usize::from(suite.is_inclusion)])?);
            if !suite.is_inclusion && COMPLEMENTED.contains(&suite.name.as_str()) {
                sizes.push(bench.complement_sizes(suite)?);
            }
        }
        let text = format!("{}\n{}", table.markdown(), sizes.markdown());
        println!("{text}");
        write(&self.setup.out.join("exact.md"), &text)?;
        write_figure(
            &self.setup.out.join("cactus.svg"),
            &[cactus("Universality", &times[0]), cactus("Inclusion", &times[1])],
            2,
        )
    }
}

fn cactus(title: &str, times: &[Vec<f64>; 2]) -> Chart {
    let line = |name: &str, seconds: &[f64]| {
        let points =
            sorted(seconds).into_iter().enumerate().map(|(rank, seconds)| (rank as f64 + 1.0, seconds.log10()));
        // Thinned, but for the hard end.
        let stride = 1 + seconds.len() / 300;
        Series::line(
            name,
            points.filter(|&(rank, _)| (rank as usize).is_multiple_of(stride) || rank as usize + 100 > seconds.len()),
        )
    };
    Chart::new(
        title,
        "cases decided",
        "seconds for each, at most (log₁₀)",
        vec![line("nbw", &times[0]), line("Spot", &times[1])],
    )
}

impl Bench<'_> {
    fn compare(&self, suite: &Suite, times: &mut [Vec<f64>; 2]) -> anyhow::Result<Vec<String>> {
        let theirs = self.spot(suite, "decide")?;
        let (decided, open): (Vec<_>, Vec<_>) =
            suite.cases.iter().zip(&theirs).partition(|(_, answer)| answer.is_some());
        let [on_decided, on_open] =
            [&decided, &open].map(|cases| self.ours(cases.iter().map(|&(case, _)| case), suite.is_inclusion));
        let (on_decided, on_open) = (on_decided?, on_open?);
        let ours: Vec<_> = on_decided.answers.iter().chain(&on_open.answers).collect();
        ensure!(ours.len() == suite.cases.len(), "nbw did not answer every case of {}", suite.name);
        for ((case, theirs), ours) in decided.iter().chain(&open).zip(&ours) {
            let mut verdicts =
                [theirs, ours].into_iter().flat_map(|timed| timed.map(|timed| timed.answer == 1)).chain(case.expected);
            ensure!(
                verdicts.next().is_none_or(|first| verdicts.all(|other| other == first)),
                "the verdicts on a case of {} differ",
                suite.name
            );
        }
        times[0].extend(ours.iter().copied().flatten().map(|timed| timed.seconds));
        times[1].extend(theirs.iter().flatten().map(|timed| timed.seconds));
        let spot_seconds: f64 = theirs.iter().flatten().map(|timed| timed.seconds).sum();
        Ok(row![
            format!("{}{}", suite.name, if suite.is_inclusion { " (inclusion)" } else { "" }),
            suite.cases.len(),
            open.len(),
            ours.iter().filter(|answer| answer.is_none()).count(),
            rounded(spot_seconds),
            rounded(on_decided.cpu_seconds),
            format!("{}×", rounded(spot_seconds / on_decided.cpu_seconds)),
        ])
    }

    /// Spot's answers. It is started again after each case that it does not finish.
    fn spot(&self, suite: &Suite, question: &str) -> anyhow::Result<Vec<Option<Timed>>> {
        let line = |case: &Case| {
            Ok(serde_json::json!({ "question": question, "automata": for_spot(&case.question)? }).to_string() + "\n")
        };
        let path = self.folder.join("cases.jsonl");
        std::fs::write(&path, suite.cases.iter().map(line).collect::<anyhow::Result<String>>()?)?;
        let limit = if suite.is_inclusion { INCLUSION_SECONDS } else { UNIVERSALITY_SECONDS };
        let mut answers = Vec::new();
        while answers.len() < suite.cases.len() {
            let run =
                measure(self.spot.command("time").arg(&path).args([answers.len().to_string(), limit.to_string()]))?;
            ensure!(matches!(run.code, Some(0) | None), "Spot's driver failed");
            answers.extend(run.json_lines::<Option<Timed>>()?);
            answers.extend(run.code.is_none().then_some(None));
        }
        Ok(answers)
    }

    /// One process for a stream of automata, or one for each pair.
    fn ours<'c>(&self, cases: impl Iterator<Item = &'c Case>, is_inclusion: bool) -> anyhow::Result<Ours> {
        #[derive(Deserialize)]
        struct Line {
            verdict: String,
            seconds: f64,
        }
        let (mut stream, mut runs) = (String::new(), Vec::new());
        for case in cases {
            match &case.question {
                Question::Universal(text) => stream += text,
                Question::Included(files) => runs.push(("included", files.to_vec())),
            }
        }
        if !stream.is_empty() {
            std::fs::write(self.folder.join("cases.hoa"), stream)?;
            runs.push(("check", vec![self.folder.join("cases.hoa")]));
        }
        let timeout = format!("--timeout={}", if is_inclusion { INCLUSION_SECONDS } else { UNIVERSALITY_SECONDS });
        let mut ours = Ours::default();
        for (command, files) in runs {
            let run = measure(Command::new(&self.nbw).args([command, "--threads=1", "--json", &timeout]).args(files))?;
            let timed = |Line { verdict, seconds }| {
                corpus::holds(&verdict).map(|holds| Timed { answer: usize::from(holds), seconds })
            };
            ours.answers.extend(run.json_lines()?.into_iter().map(timed));
            ours.cpu_seconds += run.cpu_seconds;
        }
        Ok(ours)
    }

    /// The geometric means of the states, where an empty automaton counts as one state, as it does for Spot.
    fn complement_sizes(&self, suite: &Suite) -> anyhow::Result<Vec<String>> {
        let (mut logarithms, mut alone) = ([Vec::new(), Vec::new()], [0, 0]);
        for (case, theirs) in suite.cases.iter().zip(self.spot(suite, "complement")?) {
            let Question::Universal(text) = &case.question else { continue };
            let ours = nbw_complement::complement(&nbw_io::parse_one(text)?, &Budget::seconds(UNIVERSALITY_SECONDS));
            match [theirs.map(|timed| timed.answer), ours.ok().map(|complement| complement.state_count())] {
                [Some(theirs), Some(ours)] => logarithms
                    .iter_mut()
                    .zip([theirs, ours])
                    .for_each(|(all, states)| all.push((states.max(1) as f64).ln())),
                sizes => alone.iter_mut().zip(sizes).for_each(|(count, size)| *count += usize::from(size.is_some())),
            }
        }
        let [theirs, ours] = logarithms.each_ref().map(|all| format!("{:.2}", mean(all).exp()));
        Ok(row![suite.name, logarithms[0].len(), alone[0], alone[1], theirs, ours])
    }
}

/// Spot does not read BA, so a pair in it is written as HOA over its joint letters, before Spot's clock starts.
fn for_spot(question: &Question) -> anyhow::Result<Vec<String>> {
    let files = match question {
        Question::Universal(text) => return Ok(vec![text.clone()]),
        Question::Included(files) => files,
    };
    let (sub, sup) = (nbw_io::read_one(&files[0])?, nbw_io::read_one(&files[1])?);
    if sub.alphabet().propositions().is_some() {
        return files.iter().map(|file| Ok(std::fs::read_to_string(file)?)).collect();
    }
    let meter = Budget::default().meter();
    let join = Join::new(sub.alphabet(), sup.alphabet(), &meter)?;
    let text = |(automaton, parts): (nbw_core::Nbw, Vec<_>)| {
        crate::cross_check::hoa(&automaton.relabelled(join.alphabet(), &parts, &meter)?)
    };
    [(sub, join.parts_of_left()), (sup, join.parts_of_right())].into_iter().map(text).collect()
}
