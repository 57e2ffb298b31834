//! The training loop and its files.

use std::ops::ControlFlow;

use nbw_datasets::{Dataset, Preset, Recipe, Split};
use nbw_gnn::*;

const SMALL_RGCN: Architecture = Architecture::Rgcn { layers: 2, width: 16 };

fn small_fixpoint() -> Architecture {
    Architecture::Fixpoint(Fixpoint { width: 16, training_rounds: (3, 5), rounds: 6, ..Fixpoint::default() })
}

fn data(size: usize, split: Split) -> Dataset {
    Dataset::build(&Recipe::new(Preset::Er, size).with_split(split)).unwrap()
}

fn start(architecture: Architecture, epochs: usize) -> Training {
    let settings =
        Settings { epochs, batch_size: 40, learning_rate: 0.01, ..Settings::for_architecture(&architecture) };
    Training::new(Model::new(architecture, 3).unwrap(), settings).unwrap()
}

#[test]
fn each_architecture_learns() {
    let (train, test) = (data(1500, Split::Train), data(400, Split::Test));
    for architecture in [SMALL_RGCN, Architecture::Gcn { layers: 2, width: 16 }, small_fixpoint()] {
        let mut examples = Example::all(train.items());
        if architecture.learns_from_states() {
            Example::label_all_states(&mut examples);
        }
        let mut training = start(architecture, 5);
        training.run(&examples[100..], &examples[..100], Device::Cpu).unwrap();
        let counts = training.best().predictor(Device::Cpu).unwrap().evaluate(test.items()).unwrap();
        assert!(
            counts.accuracy() > 0.78 && counts.true_positives + counts.false_negatives == 200,
            "{architecture:?}: {counts:?}"
        );
    }
}

#[test]
fn a_run_that_is_stopped_in_an_epoch_and_resumed_gives_the_same_model() {
    let (dataset, folder) = (data(200, Split::Train), tempfile::tempdir().unwrap());
    let examples = Example::all(dataset.items());
    let (train, validation) = examples.split_at(160);
    for architecture in [SMALL_RGCN, small_fixpoint()] {
        let mut unbroken = start(architecture, 4);
        unbroken.run(train, validation, Device::Cpu).unwrap();

        let mut broken = start(architecture, 4);
        let stop = |event: Event| {
            if matches!(event, Event::Steps { done: 10, .. }) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        assert!(matches!(broken.run_with_progress(train, validation, Device::Cpu, stop), Err(GnnError::Cancelled)));
        broken.save(folder.path().join("checkpoint")).unwrap();
        let mut resumed = Training::load(folder.path().join("checkpoint")).unwrap();
        assert_eq!(resumed.history().len(), 2);
        assert!(matches!(resumed.run(&train[1..], validation, Device::Cpu), Err(GnnError::Invalid(_))));
        let mut items = dataset.items()[..160].to_vec();
        items[0].automaton = items[0].automaton.with_accepting(|state| !items[0].automaton.is_accepting(state));
        assert!(matches!(resumed.run(&Example::all(&items), validation, Device::Cpu), Err(GnnError::Invalid(_))));
        resumed.run(train, validation, Device::Cpu).unwrap();
        assert_eq!((resumed.best(), resumed.history()[3].loss), (unbroken.best(), unbroken.history()[3].loss));
    }
}

#[test]
fn the_best_model_is_that_of_the_best_rolling_mean() {
    let dataset = data(200, Split::Train);
    let examples = Example::all(dataset.items());
    let mut training = start(SMALL_RGCN, 25);
    training.run(&examples[..100], &examples[100..], Device::Cpu).unwrap();
    let rolling = |epoch: usize| {
        let recent = &training.history()[epoch.saturating_sub(5)..epoch];
        recent.iter().map(|epoch| epoch.validation_accuracy).sum::<f64>() / recent.len() as f64
    };
    let chosen = training.best().origins()[0].epoch;
    assert!(chosen >= 5 && (5..=25).all(|epoch| rolling(epoch) <= rolling(chosen)));
    let accuracy =
        training.best().predictor(Device::Cpu).unwrap().evaluate(&dataset.items()[100..]).unwrap().accuracy();
    assert_eq!(accuracy, training.history()[chosen - 1].validation_accuracy);
}

#[test]
fn a_model_file_gives_the_model_back_and_another_kind_of_file_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("file"), Model::new(SMALL_RGCN, 0).unwrap());
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap(), model);
    assert!(Dataset::load(&path).unwrap_err().to_string().ends_with("this is a model file, not a dataset"));
}

#[test]
fn settings_out_of_range_are_errors() {
    let paper = Settings::for_architecture(&SMALL_RGCN);
    for settings in [
        Settings { epochs: 0, ..paper },
        Settings { batch_size: 0, ..paper },
        Settings { learning_rate: f32::NAN, ..paper },
    ] {
        assert!(Training::new(Model::new(SMALL_RGCN, 0).unwrap(), settings).is_err());
    }
    assert!(Model::new(Architecture::Rgcn { layers: 200, width: 4000 }, 0).is_err());
    assert!(start(SMALL_RGCN, 1).run(&[], &[], Device::Cpu).is_err());
}

#[test]
fn a_refused_number_of_epochs_leaves_the_run_as_it_was() {
    let mut training = start(SMALL_RGCN, 3);
    assert!(training.set_epochs(0).is_err());
    assert_eq!(training.settings().epochs, 3);
}
