//! What a prediction may and may not depend on, and the layers against plain references.

use nbw_complement::{Budget, universality};
use nbw_core::strategy::{automaton, config, words};
use nbw_core::{Builder, Edge, Letter, Nbw, StateId};
use nbw_datasets::{Dataset, Item, Preset, Recipe};
use nbw_gnn::*;
use proptest::prelude::*;

fn fixpoint(width: usize) -> Fixpoint {
    Fixpoint { width, training_rounds: (2, 3), rounds: 3, ..Fixpoint::default() }
}

/// Each architecture. A width past 64 runs both the blocked and the leftover loops.
fn architectures(width: usize) -> [Architecture; 5] {
    [
        Architecture::Rgcn { layers: 3, width },
        Architecture::Gcn { layers: 2, width },
        Architecture::Fixpoint(fixpoint(width)),
        Architecture::Fixpoint(Fixpoint {
            aggregation: Aggregation::Mean,
            readout: Readout::Mean,
            structure: true,
            ..fixpoint(width)
        }),
        Architecture::Fixpoint(Fixpoint { aggregation: Aggregation::Attention, shared: false, ..fixpoint(width) }),
    ]
}

fn items(preset: Preset, size: usize) -> Vec<Item> {
    Dataset::build(&Recipe::new(preset, size)).unwrap().items().to_vec()
}

/// A model after a few steps, so that its biases are not zero.
fn trained(architecture: Architecture) -> Model {
    let items = items(Preset::Er, 32);
    let settings =
        Settings { epochs: 1, batch_size: 8, learning_rate: 0.01, ..Settings::for_architecture(&Architecture::RGCN) };
    let mut training = Training::new(Model::new(architecture, 1).unwrap(), settings).unwrap();
    training.run(&Example::all(&items), &Example::all(&items), Device::Cpu).unwrap();
    training.best().clone()
}

fn probabilities(model: &Model, automata: &[&Nbw], device: Device) -> Vec<f32> {
    model
        .predictor(device)
        .unwrap()
        .predict(automata)
        .unwrap()
        .iter()
        .map(|guess| guess.probability_universal)
        .collect()
}

#[track_caller]
fn assert_close(left: &[f32], right: &[f32], tolerance: f32) {
    assert_eq!(left.len(), right.len());
    let scale = left.iter().fold(1e-6, |most: f32, value| most.max(value.abs()));
    for (left, right) in left.iter().zip(right) {
        assert!((left - right).abs() <= tolerance * scale, "{left} against {right}, on a scale of {scale}");
    }
}

fn with_edges(automaton: &Nbw, state: impl Fn(StateId) -> StateId, letter: impl Fn(Letter) -> Letter) -> Nbw {
    let mut builder = Builder::new(automaton.alphabet().clone());
    builder.add_states(automaton.states().map(|new| automaton.is_accepting(state(new))));
    builder.add_initial(state(automaton.initial()[0]));
    builder.add_edges(automaton.edges().map(|edge| Edge {
        source: state(edge.source),
        letter: letter(edge.letter),
        target: state(edge.target),
    }));
    builder.build().unwrap()
}

/// `[h 1] · matrix` in one column, with `bias` for the 1.
fn affine(h: &[f32], bias: f32, matrix: &Matrix, column: usize) -> f32 {
    h.iter().chain([&bias]).enumerate().map(|(row, value)| value * matrix.values[row * matrix.columns + column]).sum()
}

/// A feature before its ReLU, from a layer's weights and the features of all states.
type PlainLayer = fn(&Nbw, &[Matrix], &[Vec<f32>], StateId, usize) -> f32;

/// Equation 1, one state and one weight at a time.
fn plain_rgcn(automaton: &Nbw, layer: &[Matrix], h: &[Vec<f32>], state: StateId, column: usize) -> f32 {
    let from_letter = |letter: Letter| {
        let (successors, first) = (automaton.successors(state, letter), (1 + letter.index()) * layer[0].columns / 3);
        let count = successors.clone().count() as f32;
        successors.map(|next| affine(&h[next.index()], 0.0, &layer[0], first + column) / count).sum::<f32>()
    };
    affine(&h[state.index()], 1.0, &layer[0], column) + automaton.alphabet().letters().map(from_letter).sum::<f32>()
}

fn plain_gcn(automaton: &Nbw, layer: &[Matrix], h: &[Vec<f32>], state: StateId, column: usize) -> f32 {
    let degree = |state| 1.0 + automaton.moves(state).len() as f32;
    let message = |from: StateId, letter: [f32; 2]| {
        (affine(&h[from.index()], 0.0, &layer[0], column) + affine(&letter, 0.0, &layer[1], column))
            / (degree(state) * degree(from)).sqrt()
    };
    let edges = automaton
        .moves(state)
        .iter()
        .map(|step| message(step.target, [0, 1].map(|hot| (step.letter.index() == hot).into())));
    message(state, [0.0; 2]) + edges.sum::<f32>() + affine(&[0.0; 2], 1.0, &layer[1], column)
}

fn plain_prediction(model: &Model, automaton: &Nbw, matrices_in_a_layer: usize, feature: PlainLayer) -> f32 {
    let columns = 0..model.architecture().width();
    let flags = |state| vec![automaton.is_initial(state).into(), automaton.is_accepting(state).into()];
    let mut h: Vec<Vec<f32>> = automaton.states().map(flags).collect();
    let (classifier, layers) = model.weights().split_last().unwrap();
    for layer in layers.chunks(matrices_in_a_layer) {
        let row = |state| columns.clone().map(|column| feature(automaton, layer, &h, state, column).max(0.0)).collect();
        h = automaton.states().map(row).collect();
    }
    let pooled: Vec<f32> =
        columns.map(|column| h.iter().map(|row| row[column]).sum::<f32>() / h.len() as f32).collect();
    let [no, yes] = [0, 1].map(|class| affine(&pooled, 1.0, classifier, class).exp());
    yes / (no + yes)
}

#[test]
fn the_rgcn_and_the_gcn_agree_with_their_equations() {
    let items = [items(Preset::Er, 10), items(Preset::Trfs, 10)].concat();
    let automata: Vec<_> = items.iter().map(|item| &item.automaton).collect();
    for (architecture, (matrices, feature)) in
        architectures(70).into_iter().zip([(1, plain_rgcn as PlainLayer), (2, plain_gcn)])
    {
        let model = trained(architecture);
        let expected: Vec<_> =
            automata.iter().map(|automaton| plain_prediction(&model, automaton, matrices, feature)).collect();
        assert_close(&probabilities(&model, &automata, Device::Cpu), &expected, 1e-4);
    }
}

#[test]
fn gradients_agree_with_finite_differences() {
    const STEP: f32 = 2e-4;
    let items = items(Preset::Er, 6);
    let examples = Example::all(&items);
    let loss = |model: &Model| {
        let (logits, _) = model.gradients(&examples, Device::Cpu).unwrap();
        let term = |(row, item): (&[f32], &Item)| {
            (f64::from(row[0]).exp() + f64::from(row[1]).exp()).ln() - f64::from(row[usize::from(item.is_universal())])
        };
        logits.values.chunks(2).zip(&items).map(term).sum::<f64>() / items.len() as f64
    };
    for architecture in architectures(70) {
        let model = trained(architecture);
        for (layer, gradient) in model.gradients(&examples, Device::Cpu).unwrap().1.iter().enumerate() {
            // Along the gradient, the slope of the loss is the gradient's length.
            let length = gradient.values.iter().map(|value| value * value).sum::<f32>().sqrt();
            let moved = |distance: f32| {
                let mut weights = model.weights().to_vec();
                weights[layer]
                    .values
                    .iter_mut()
                    .zip(&gradient.values)
                    .for_each(|(weight, slope)| *weight += distance * slope / length.max(1e-9));
                loss(&model.with_weights(weights).unwrap())
            };
            let slope = ((moved(STEP) - moved(-STEP)) / f64::from(2.0 * STEP)) as f32;
            assert!(
                (slope - length).abs() <= 0.02 * length + 2e-3,
                "{architecture:?}, layer {layer}: {slope} against {length}"
            );
        }
    }
}

#[test]
fn a_deep_untrained_fixpoint_has_modest_gradients() {
    let model = Model::new(Architecture::Fixpoint(Fixpoint { rounds: 64, ..fixpoint(16) }), 0).unwrap();
    let (_, gradients) = model.gradients(&Example::all(&items(Preset::Er, 40)), Device::Cpu).unwrap();
    assert!(gradients.iter().flat_map(|matrix| &matrix.values).all(|value| value.abs() < 100.0));
}

#[test]
fn renumbering_states_or_changing_the_batch_leaves_a_prediction_alone() {
    let items = items(Preset::Trfs, 20);
    for architecture in architectures(16) {
        let model = trained(architecture);
        let together =
            probabilities(&model, &items.iter().map(|item| &item.automaton).collect::<Vec<_>>(), Device::Cpu);
        let alone = items.iter().flat_map(|Item { automaton, .. }| {
            let reversed = with_edges(
                automaton,
                |state| StateId::new(automaton.state_count() - 1 - state.index()),
                |letter| letter,
            );
            probabilities(&model, &[&reversed], Device::Cpu)
        });
        assert_close(&together, &alone.collect::<Vec<_>>(), 1e-5);
    }
}

#[test]
fn a_fixpoint_network_is_blind_to_swapped_letters_and_to_bisimilar_copies() {
    let model = trained(architectures(16)[2]);
    for Item { automaton, .. } in items(Preset::Er, 20) {
        let swapped = with_edges(&automaton, |state| state, |letter| Letter::new(1 - letter.index()));
        let mut doubled = automaton.beside(&automaton).starting_at(StateId::new(0)).to_builder();
        doubled.add_edges(
            automaton
                .edges()
                .map(|edge| Edge { target: StateId::new(edge.target.index() + automaton.state_count()), ..edge }),
        );
        let found = probabilities(&model, &[&automaton, &swapped, &doubled.build().unwrap()], Device::Cpu);
        assert_close(&found, &[found[0]; 3], 1e-5);
    }
}

#[test]
fn reading_on_few_letters_averages_the_odds_of_the_whole_and_its_parts() {
    let whole = trained(architectures(16)[2]);
    let on_few = Architecture::Fixpoint(Fixpoint { readout: Readout::InitialOnFewLetters, ..fixpoint(16) });
    let on_few = Model::new(on_few, 0).unwrap().with_weights(whole.weights().to_vec()).unwrap();
    let automaton = nbw_io::parse_one("a,q->q\nb,q->r\nc,r->r\nb,r->q\nr").unwrap();
    let parts = [[0, 1], [0, 2], [1, 2]].map(|letters| restricted_to(&automaton, &letters.map(Letter::new)));
    let each = probabilities(&whole, &[&automaton, &parts[0], &parts[1], &parts[2]], Device::Cpu);
    let odds = each.iter().map(|probability| (1.0 - probability) / probability).sum::<f32>() / 4.0;
    assert_close(&probabilities(&on_few, &[&automaton, &parts[0]], Device::Cpu), &[1.0 / (1.0 + odds), each[1]], 1e-5);
}

#[test]
fn a_dataset_and_its_hoa_export_get_the_same_predictions() {
    let model = trained(architectures(16)[0]);
    for Item { automaton, .. } in items(Preset::Er, 200) {
        let mut text = Vec::new();
        nbw_io::write_hoa(&mut text, &automaton, None).unwrap();
        let read = nbw_io::parse_one(std::str::from_utf8(&text).unwrap()).unwrap();
        assert_eq!(probabilities(&model, &[&read], Device::Cpu), probabilities(&model, &[&automaton], Device::Cpu));
    }
}

/// The sizes reach both tile sizes of the GPU's matrix product.
fn assert_agrees_with_the_cpu(device: Device, sizes: &[(usize, usize)]) {
    for &(width, count) in sizes {
        let items = items(Preset::Trfs, count);
        let mut examples = Example::all(&items);
        examples[0].label_states();
        let automata: Vec<_> = items.iter().map(|item| &item.automaton).collect();
        for architecture in architectures(width) {
            let model = trained(architecture);
            assert_close(
                &probabilities(&model, &automata, Device::Cpu),
                &probabilities(&model, &automata, device),
                1e-4,
            );
            let [expected, found] = [Device::Cpu, device].map(|device| model.gradients(&examples, device).unwrap().1);
            expected
                .iter()
                .zip(found)
                .for_each(|(expected, found)| assert_close(&expected.values, &found.values, 5e-3));
            let [expected, found] = [Device::Cpu, device].map(|device| {
                let settings =
                    Settings { epochs: 2, batch_size: count / 2, ..Settings::for_architecture(&Architecture::RGCN) };
                let mut training = Training::new(model.clone(), settings).unwrap();
                training.run(&examples, &examples[..2], device).unwrap();
                training.history().iter().map(|epoch| epoch.loss as f32).collect::<Vec<_>>()
            });
            assert_close(&expected, &found, 2e-3);
        }
    }
}

#[test]
fn ndarray_agrees_with_flex() {
    assert_agrees_with_the_cpu(Device::NdArray, &[(70, 10)]);
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a Vulkan, Metal or DirectX adapter: run `cargo xtask test-gpu wgpu`"]
fn wgpu_agrees_with_the_cpu() {
    assert_agrees_with_the_cpu(Device::Wgpu, &[(70, 10), (130, 1000)]);
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs an NVIDIA GPU: run `cargo xtask test-gpu cuda`"]
fn cuda_agrees_with_the_cpu() {
    assert_agrees_with_the_cpu(Device::Cuda, &[(70, 10), (130, 1000)]);
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn spelling_letters_in_binary_keeps_universality(automaton in (1..=9usize).prop_flat_map(|letters| automaton(3, letters))) {
        let spelled = spelled_in_binary(&automaton);
        prop_assert_eq!((spelled.alphabet().letter_count(), spelled.initial().len()), (2, 1));
        let is_universal = |automaton| universality(automaton, &Budget::default()).unwrap().is_universal();
        prop_assert_eq!(is_universal(&spelled), is_universal(&automaton));
    }

    #[test]
    fn a_restriction_accepts_the_same_words_of_its_letters(automaton in automaton(4, 4), words in words(2)) {
        let letters = [Letter::new(3), Letter::new(1)];
        let part = restricted_to(&automaton, &letters);
        for word in words {
            let whole_word = word.map(|letter| Some(letters[letter.index()])).unwrap();
            prop_assert_eq!(part.accepts(&word), automaton.accepts(&whole_word));
        }
    }
}

#[test]
fn an_automaton_that_is_far_too_large_once_spelled_is_refused() {
    let mut builder = Builder::new(nbw_core::Alphabet::numbered(1 << 16).unwrap());
    let states: Vec<_> = (0..150_000).map(|_| builder.add_state(true)).collect();
    builder.add_initial(states[0]);
    states.iter().for_each(|&state| builder.add_edge(state, Letter::new(0), state));
    let refusal = Model::built_in().predictor(Device::Cpu).unwrap().predict(&[&builder.build().unwrap()]).unwrap_err();
    assert!(refusal.to_string().contains("2400000"), "{refusal}");
}
