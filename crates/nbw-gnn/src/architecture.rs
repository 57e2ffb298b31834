//! The networks: what each computes, and how it wants its graphs.

mod classes;
mod fixpoint;
mod gcn;
mod rgcn;

use burn::tensor::Tensor;
use nbw_core::{Nbw, StateId};
use serde::{Deserialize, Serialize};

use self::classes::Classes;
pub use self::fixpoint::{Aggregation, Fixpoint, Readout};
use crate::GnnError;
use crate::batch::{Batch, Layout, Packer};
use crate::error::check_range;
use crate::ops::{Activation, Ops};

const MAX_LAYERS: usize = 256;
const MAX_WIDTH: usize = 4096;
const MAX_PARAMETERS: usize = 50_000_000;
/// The columns of the input features. An architecture may leave some zero.
pub(crate) const FEATURES: usize = 4;

/// The shape of a network. Each ends with a linear layer to two logits: not universal, and universal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Architecture {
    /// The relational network of Stammet et al., equations 1 to 3, with a bias and mean pooling. From the features
    /// *initial* and *accepting*, each layer computes `ReLU(h·W₀ + meanₐ(h)·Wₐ + mean_b(h)·W_b + bias)` over successors.
    Rgcn {
        /// The number of layers.
        layers: usize,
        /// The features of a state in each.
        width: usize,
    },
    /// The paper's baseline (Kipf and Welling, 2017): `ReLU(Σⱼ (hⱼ·W + eⱼ·E) / √(dᵢdⱼ) + bias)` over a state itself and
    /// its edges, where `e` is an edge's one-hot letter and `d` is one more than a state's number of edges.
    Gcn {
        /// The number of layers.
        layers: usize,
        /// The features of a state in each.
        width: usize,
    },
    /// One block, repeated like the fixpoint iteration that decides the question.
    Fixpoint(Fixpoint),
}

/// A weight matrix: a row for each input and a last row of biases.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub inputs: usize,
    pub outputs: usize,
    /// The bound of the uniform initial weights.
    pub bound: f32,
    /// Whether the biases start like the weights, or at 0.
    pub has_random_biases: bool,
}

impl Shape {
    /// Glorot's initialisation, for each of `blocks` matrices that lie side by side.
    fn glorot(inputs: usize, outputs: usize, blocks: usize) -> Self {
        Self {
            inputs,
            outputs: blocks * outputs,
            bound: (6.0 / (inputs + outputs) as f32).sqrt(),
            has_random_biases: false,
        }
    }

    /// The initialisation of PyTorch's linear layer. Zero biases would give some states a row of zeros, whose
    /// normalisation multiplies the gradient by hundreds in every round.
    fn linear(inputs: usize, outputs: usize) -> Self {
        Self { inputs, outputs, bound: (inputs as f32).sqrt().recip(), has_random_biases: true }
    }
}

/// A batch on a device, with the weights.
pub(crate) struct Pass<'a, B: Ops> {
    pub weights: &'a [Tensor<B, 2>],
    pub buffer: &'a B::Buffer,
    pub layout: &'a Layout,
    /// The identity matrix on the features, from which the batch's sparse features pick.
    pub identity: Tensor<B, 2>,
}

impl Architecture {
    /// The paper's network: 4 layers of 128.
    pub const RGCN: Self = Self::Rgcn { layers: 4, width: 128 };
    /// The paper's baseline: 4 layers of 128.
    pub const GCN: Self = Self::Gcn { layers: 4, width: 128 };

    /// The size of an embedding.
    pub fn width(&self) -> usize {
        match *self {
            Self::Rgcn { width, .. } | Self::Gcn { width, .. } | Self::Fixpoint(Fixpoint { width, .. }) => width,
        }
    }

    /// The same kind of network with another depth or width. A fixpoint's depth is its rounds in prediction, and
    /// training takes no more than those.
    pub fn resized(mut self, new_depth: Option<usize>, new_width: Option<usize>) -> Self {
        let (Self::Rgcn { layers: depth, width }
        | Self::Gcn { layers: depth, width }
        | Self::Fixpoint(Fixpoint { rounds: depth, width, .. })) = &mut self;
        *depth = new_depth.unwrap_or(*depth);
        *width = new_width.unwrap_or(*width);
        if let Self::Fixpoint(Fixpoint { training_rounds: (least, most), rounds, .. }) = &mut self {
            (*least, *most) = (*least.min(rounds), *most.min(rounds));
        }
        self
    }

    /// Whether the answer is read at a state and bisimilar states look alike, so that
    /// [`Example::label_states`](crate::Example::label_states) helps and loses nothing.
    pub fn learns_from_states(&self) -> bool {
        matches!(self, Self::Fixpoint(fixpoint) if fixpoint.is_blind_to_copies())
    }

    pub(crate) fn check(&self) -> Result<(), GnnError> {
        check_range("the width", self.width(), MAX_WIDTH)?;
        match *self {
            Self::Rgcn { layers, .. } | Self::Gcn { layers, .. } => {
                check_range("the number of layers", layers, MAX_LAYERS)?
            }
            Self::Fixpoint(Fixpoint { training_rounds: (least, most), rounds, .. }) => {
                check_range("the number of rounds", rounds, MAX_LAYERS)?;
                check_range("the most rounds in training", most, rounds)?;
                check_range("the fewest rounds in training", least, most)?;
            }
        }
        let parameters = self.shapes().iter().map(|shape| (shape.inputs + 1) * shape.outputs).sum();
        check_range("the number of parameters", parameters, MAX_PARAMETERS)
    }

    pub(crate) fn shapes(&self) -> Vec<Shape> {
        let mut shapes = match *self {
            Self::Rgcn { layers, width } => rgcn::shapes(layers, width),
            Self::Gcn { layers, width } => gcn::shapes(layers, width),
            Self::Fixpoint(fixpoint) => fixpoint.shapes(),
        };
        shapes.push(Shape::linear(self.width(), 2));
        shapes
    }

    /// The columns of the features that it uses.
    pub(crate) fn features(&self) -> usize {
        if matches!(self, Self::Fixpoint(_)) { FEATURES } else { 2 }
    }

    /// Packs `graphs`, each with two letters and one initial state. For training, `targets` adds the classified rows
    /// after the graphs' own.
    pub(crate) fn encode(&self, graphs: &[&Nbw], targets: Option<&[Target]>) -> Batch {
        let nodes = Nodes::of(graphs);
        let edges: usize = graphs.iter().map(|graph| graph.edge_count()).sum();
        let mut packer = Packer::new(targets.is_some(), 8 * edges + 32 * nodes.count);
        let mut layout = Layout { graphs: graphs.len(), ..Layout::default() };
        let Classes { of_node: rows, count: row_count } = match *self {
            Self::Rgcn { layers, .. } => rgcn::encode(&nodes, layers, &mut packer, &mut layout),
            Self::Gcn { layers, .. } => gcn::encode(&nodes, layers, &mut packer, &mut layout),
            Self::Fixpoint(fixpoint) => fixpoint.encode(&nodes, &mut packer, &mut layout),
        };
        for &(graph, first) in &nodes.graphs {
            let row = |state: StateId| rows[first + state.index()] as usize;
            match self {
                Self::Fixpoint(Fixpoint { readout: Readout::Initial | Readout::InitialOnFewLetters, .. }) => {
                    packer.row([(row(graph.initial()[0]), 1.0)])
                }
                _ => packer.row(graph.states().map(|state| (row(state), (graph.state_count() as f32).recip()))),
            }
        }
        let targets = targets.unwrap_or_default();
        for (graph, state) in targets.iter().filter_map(|target| target.state) {
            packer.row([(rows[nodes.graphs[graph].1 + state.index()] as usize, 1.0)]);
        }
        layout.readout = packer.finish(row_count);
        layout.targets = packer.buffer.len();
        targets.iter().for_each(|target| packer.push(usize::from(target.is_universal), target.weight));
        Batch { buffer: packer.buffer, layout }
    }

    /// The embeddings `[rows, width]` and the logits `[rows, 2]` of the classified rows. `rounds` overrides a fixpoint's.
    pub(crate) fn forward<B: Ops>(&self, pass: &Pass<B>, rounds: Option<usize>) -> (Tensor<B, 2>, Tensor<B, 2>) {
        let features = B::gather(pass.identity.clone(), pass.buffer, pass.layout.features, Activation::None);
        let (classifier, weights) = pass.weights.split_last().expect("every architecture has a classifier");
        let pass = Pass { weights, identity: pass.identity.clone(), ..*pass };
        let nodes = match *self {
            Self::Rgcn { width, .. } => rgcn::forward(&pass, features, width),
            Self::Gcn { .. } => gcn::forward(&pass, features),
            Self::Fixpoint(fixpoint) => fixpoint.forward(&pass, features, rounds.unwrap_or(fixpoint.rounds)),
        };
        let embeddings = B::gather(nodes, pass.buffer, pass.layout.readout, Activation::None);
        (embeddings.clone(), B::dense(embeddings, classifier.clone(), 2, Activation::None))
    }
}

/// A term of the loss. Those of the graphs come first, in order.
pub(crate) struct Target {
    /// The number of a graph and one of its states, unless the term is for a whole graph.
    pub state: Option<(usize, StateId)>,
    pub is_universal: bool,
    pub weight: f32,
}

/// The states of some graphs, numbered through.
struct Nodes<'a> {
    /// Each graph with the number of its first node.
    graphs: Vec<(&'a Nbw, usize)>,
    count: usize,
}

/// A state of a graph whose first node is `first`.
#[derive(Clone, Copy)]
struct Node<'a> {
    graph: &'a Nbw,
    first: usize,
    state: StateId,
}

impl<'a> Nodes<'a> {
    fn of(graphs: &[&'a Nbw]) -> Self {
        let mut count = 0;
        let numbered = |&graph: &&'a Nbw| {
            count += graph.state_count();
            (graph, count - graph.state_count())
        };
        Self { graphs: graphs.iter().map(numbered).collect(), count }
    }

    fn iter(&self) -> impl Iterator<Item = Node<'a>> {
        self.graphs.iter().flat_map(|&(graph, first)| graph.states().map(move |state| Node { graph, first, state }))
    }
}

impl Node<'_> {
    fn number(self) -> usize {
        self.first + self.state.index()
    }

    /// The nodes that each of the two letters leads to.
    fn successors(self) -> [impl ExactSizeIterator<Item = usize>; 2] {
        let moves = self.graph.moves(self.state);
        let (first, second) = moves.split_at(moves.partition_point(|step| step.letter.index() == 0));
        [first, second].map(move |moves| moves.iter().map(move |step| self.first + step.target.index()))
    }

    /// The paper's features, *initial* and *accepting*, as bits.
    fn flags(self) -> usize {
        usize::from(self.graph.initial()[0] == self.state) | usize::from(self.graph.is_accepting(self.state)) << 1
    }
}

/// A row of features that are 1 where `flags` has a bit.
fn flag_row(packer: &mut Packer, flags: usize) {
    packer.row((0..FEATURES).filter(|bit| flags >> bit & 1 == 1).map(|bit| (bit, 1.0)));
}
