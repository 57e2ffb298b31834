//! The whole job: build labelled data, train a network, test it, and set its guesses beside exact verdicts.

use std::ops::ControlFlow;

use nbw_complement::{Budget, Universality, universality};
use nbw_datasets::{Dataset, Preset, Recipe, Split};
use nbw_gnn::{Architecture, Device, Event, Example, Fixpoint, Model, Settings, Training};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let build = |size, split| Dataset::build(&Recipe::new(Preset::Er, size).with_split(split));
    let (train, validation, test) =
        (build(27_000, Split::Train)?, build(2500, Split::Validation)?, build(2500, Split::Test)?);
    println!("built {} automata with proved labels", train.items().len());

    let architecture = Architecture::Fixpoint(Fixpoint::default());
    let examples = Example::for_training(train.items(), &architecture);
    let mut training = Training::new(
        Model::new(architecture, 0)?,
        Settings { epochs: 8, ..Settings::for_architecture(&architecture) },
    )?;
    training.run_with_progress(&examples, &Example::all(validation.items()), Device::Cpu, |event| {
        if let Event::Epoch(training) = event
            && let Some(last) = training.history().last()
        {
            println!(
                "epoch {}: loss {:.4}, validation accuracy {:.2}%",
                last.epoch,
                last.loss,
                100.0 * last.validation_accuracy
            );
        }
        ControlFlow::Continue(())
    })?;
    let predictor = training.best().predictor(Device::Cpu)?;
    println!("test accuracy: {:.2}%\n", 100.0 * predictor.evaluate(test.items())?.accuracy());

    println!("{:36} {:20} exact verdict", "file", "guess: P(universal)");
    for file in nbw_examples::input_files() {
        for nbw_io::Entry { automaton, .. } in nbw_io::read_all(&file)? {
            let verdict = match universality(&automaton, &Budget::seconds(2)) {
                Ok(Universality::Universal) => "universal".to_owned(),
                Ok(Universality::Rejects(word)) => {
                    format!("rejects {}", nbw_io::format_word(&word, automaton.alphabet()))
                }
                Err(exhausted) => format!("unknown ({exhausted})"),
            };
            let guess = predictor.predict(&[&automaton])?[0].probability_universal;
            println!("{:36} {guess:<20.3} {verdict}", file.file_name().unwrap_or_default().to_string_lossy());
        }
    }
    Ok(())
}
