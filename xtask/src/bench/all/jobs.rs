//! What `bench all` times: each command, with the library call that does its work.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{Write, sink};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use nbw_complement::{Budget, Method, complement, complement_by, equivalent, included, universality};
use nbw_core::{Lasso, Letter, Nbw, reduce};
use nbw_datasets::{Dataset, Item, Preset, Recipe, Shard, write_safetensors};
use nbw_gnn::{Architecture, Device, Example, Fixpoint, Model, Settings, Training};
use nbw_io::{read_all, write_ba, write_dot, write_hoa};
use rta_learn::{ReadOptions, Sample};

use super::inputs::Input;

type Call = Box<dyn Fn(usize) -> Result<Duration>>;

pub struct Job {
    pub name: String,
    pub input: Input,
    /// It runs on one thread, and `SIZE` stands for the input's size.
    pub command: Option<String>,
    /// Gives the time of the call alone, after loading what it works on.
    pub call: Call,
    /// The arguments with which `autfilt` does the same.
    pub autfilt: Option<&'static str>,
}

fn nbw(name: &str, input: Input, arguments: &str, call: Call) -> Job {
    Job { name: name.into(), input, command: Some(format!("nbw {arguments} --threads=1")), call, autfilt: None }
}

impl Job {
    fn beside(self, autfilt: &'static str) -> Self {
        Self { autfilt: Some(autfilt), ..self }
    }
}

fn call<Loaded, Made, Error: Into<anyhow::Error>>(
    load: impl Fn(usize) -> Result<Loaded> + 'static,
    work: impl Fn(&Loaded) -> Result<Made, Error> + 'static,
) -> Call {
    Box::new(move |size| {
        let loaded = load(size)?;
        let began = Instant::now();
        let made = work(&loaded).map_err(Into::into)?;
        let time = began.elapsed();
        black_box(made);
        Ok(time)
    })
}

fn automata(_: usize) -> Result<Vec<Nbw>> {
    Ok(read_all("in.hoa")?.into_iter().map(|entry| entry.automaton).collect())
}

fn on_each<Made, Error: Into<anyhow::Error>>(work: impl Fn(&Nbw, &Budget) -> Result<Made, Error> + 'static) -> Call {
    call(automata, move |automata| {
        automata.iter().try_for_each(|automaton| work(automaton, &Budget::default()).map(black_box).map(drop))
    })
}

/// A sink that, unlike the standard one, makes the writer do its formatting.
fn output() -> impl Write {
    Vec::new()
}

pub fn jobs() -> Vec<Job> {
    [formats(), algorithms(), datasets(), networks(), real_time()].into_iter().flatten().collect()
}

fn formats() -> Vec<Job> {
    let mut jobs = Vec::new();
    for input in [Input::Stream, Input::Random, Input::Chain] {
        let read =
            |name, file| Job { command: None, ..nbw(name, input, "", call(|_| Ok(()), move |()| read_all(file))) };
        jobs.extend([
            read("read HOA", "in.hoa").beside("--count in.hoa"),
            nbw("write HOA", input, "convert in.hoa", on_each(|one, _| write_hoa(output(), one, None)))
                .beside("in.hoa"),
            nbw("write DOT", input, "convert in.hoa --to dot", on_each(|one, _| write_dot(output(), one, None)))
                .beside("--dot in.hoa"),
        ]);
        if !matches!(input, Input::Stream) {
            let write = on_each(|one, _| write_ba(output(), one));
            jobs.extend([read("read BA", "in.ba"), nbw("write BA", input, "convert in.ba --to ba", write)]);
        }
    }
    jobs
}

fn algorithms() -> Vec<Job> {
    let accepts =
        |automaton: &Nbw, _: &Budget| Lasso::new(Vec::new(), vec![Letter::new(1)]).map(|word| automaton.accepts(&word));
    let mut jobs = Vec::new();
    for input in [Input::Stream, Input::Random, Input::Chain] {
        jobs.push(nbw("check", input, "check in.hoa", on_each(universality)));
        jobs.push(nbw("accepts", input, "accepts in.hoa cycle{p}", on_each(accepts)));
    }
    for input in [Input::Random, Input::Chain] {
        jobs.extend([
            nbw("included", input, "included in.hoa in.hoa", on_each(|one, budget| included(one, one, budget))),
            nbw("equivalent", input, "equivalent in.hoa in.hoa", on_each(|one, budget| equivalent(one, one, budget))),
            nbw("reduce", input, "reduce in.hoa", on_each(reduce)),
        ]);
    }
    let by_tuples = on_each(|one, budget| complement_by(one, Method::Tuple, budget));
    jobs.extend([
        nbw("reduce", Input::Stream, "reduce in.hoa", on_each(reduce)).beside("--small --sba in.hoa"),
        nbw("complement", Input::Stream, "complement in.hoa", on_each(complement))
            .beside("--complement --small --sba in.hoa"),
        nbw("complement", Input::Chain, "complement in.hoa", on_each(complement)),
        nbw("complement by tuples", Input::Stream, "complement in.hoa --method tuple", by_tuples),
    ]);
    jobs
}

fn dataset(_: usize) -> Result<Dataset> {
    Ok(Dataset::load("data")?)
}

fn datasets() -> Vec<Job> {
    let kinds = [
        ("er", Preset::Er),
        ("trfs", Preset::Trfs),
        ("trfm", Preset::Trfm),
        ("trfl", Preset::Trfl),
        ("trfa", Preset::Trfa),
        ("master", Preset::Master),
        ("tabakov-vardi", Preset::TabakovVardi),
    ];
    let build = |(kind, preset)| {
        let name = format!("dataset {kind}");
        let build = call(move |size| Ok(Recipe::new(preset, size)), Dataset::build);
        nbw(&name, Input::Size, &format!("{name} --size SIZE --out out"), build)
    };
    let merge =
        |(): &()| Shard::merge(vec![Shard::load("shard-0")?, Shard::load("shard-1")?], |_| ControlFlow::Continue(()));
    let as_hoa = |data: &Dataset| data.items().iter().try_for_each(|item| write_hoa(output(), &item.automaton, None));
    let as_tensors = |data: &Dataset| write_safetensors(sink(), data.items());
    let others = [
        nbw("merge", Input::Dataset, "merge shard-0 shard-1 --out out", call(|_| Ok(()), merge)),
        nbw(
            "label",
            Input::Stream,
            "label in.hoa --out out",
            on_each(|one, budget| Item::checked(one.clone(), budget)),
        ),
        nbw("export to HOA", Input::Dataset, "export data --to hoa", call(dataset, as_hoa)),
        nbw("export to safetensors", Input::Dataset, "export data --to safetensors", call(dataset, as_tensors)),
    ];
    kinds.map(build).into_iter().chain(others).collect()
}

fn train_one_epoch(architecture: Architecture, data: &Dataset) -> Result<()> {
    let (train, validation) = Dataset::hold_out(data.items(), 0.05);
    let train = Example::for_training(train, &architecture);
    let settings = Settings { epochs: 1, ..Settings::for_architecture(&architecture) };
    Ok(Training::new(Model::new(architecture, 0)?, settings)?.run(&train, &Example::all(validation), Device::Cpu)?)
}

fn networks() -> Vec<Job> {
    let architectures = [
        ("rgcn", Architecture::RGCN),
        ("gcn", Architecture::GCN),
        ("fixpoint", Architecture::Fixpoint(Fixpoint::default())),
    ];
    let train = |(name, architecture)| {
        let arguments = format!("train data --architecture {name} --epochs 1 --out out");
        nbw(
            &format!("train {name}"),
            Input::Dataset,
            &arguments,
            call(dataset, move |data| train_one_epoch(architecture, data)),
        )
    };
    let rgcn = || Model::load("rgcn")?.predictor(Device::Cpu);
    let with_built_in =
        |automata: &Vec<Nbw>| Model::built_in().predictor(Device::Cpu)?.predict(&Vec::from_iter(automata));
    let with_rgcn = move |automata: &Vec<Nbw>| rgcn()?.predict(&Vec::from_iter(automata));
    let evaluate = move |data: &Dataset| rgcn()?.evaluate(data.items());
    let others = [
        nbw("predict, built in", Input::Stream, "predict in.hoa", call(automata, with_built_in)),
        nbw("predict, rgcn", Input::Dataset, "predict in.hoa --model rgcn", call(automata, with_rgcn)),
        nbw("predict, rgcn", Input::Random, "predict in.hoa --model rgcn", call(automata, with_rgcn)),
        nbw("evaluate, rgcn", Input::Dataset, "evaluate data --model rgcn", call(dataset, evaluate)),
    ];
    architectures.map(train).into_iter().chain(others).collect()
}

fn sample(_: usize) -> Result<Sample> {
    Ok(Sample::read(File::open("sample")?, &ReadOptions::default())?)
}

fn model_and_sample(size: usize) -> Result<(rta_learn::Rta, Sample)> {
    Ok((rta_learn::Model::from_json(&fs::read_to_string("rta")?)?.rta, sample(size)?))
}

fn real_time() -> Vec<Job> {
    use rta_learn::{Budget, Method, learn};
    let rta = |name: &str, arguments: &str, call| Job {
        command: Some(format!("rta {arguments}")),
        ..nbw(&format!("rta {name}"), Input::Sample, "", call)
    };
    let learner = |(name, method): (&str, Method)| {
        let call = call(sample, move |sample| learn(sample, method, &Budget::default(), |_| {}));
        rta(&format!("learn {name}"), &format!("learn sample --threads=1 --out out --method {name}"), call)
    };
    let methods = [
        ("anneal", Method::default()),
        ("paper", Method::Paper),
        ("sampled --step 1000", Method::Sampled { step: 1000.0 }),
    ];
    let [classify, evaluate, draw] = [
        call(model_and_sample, |(rta, sample)| anyhow::Ok(rta.classify(sample).collect::<Vec<_>>().len())),
        call(model_and_sample, |(rta, sample)| anyhow::Ok(rta.evaluate(sample))),
        call(model_and_sample, |(rta, sample)| anyhow::Ok(rta.to_dot_with(sample))),
    ];
    let others = [
        Job { command: None, ..rta("read", "", call(|_| Ok(()), |()| sample(0))) },
        rta("classify", "classify rta sample", classify),
        rta("evaluate", "evaluate rta sample", evaluate),
        rta("draw", "draw rta --sample sample", draw),
    ];
    methods.map(learner).into_iter().chain(others).collect()
}
