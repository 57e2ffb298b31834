//! Datasets as tensors, for PyTorch Geometric and its like.

use std::io::{self, Write};

use nbw_core::{Edge, Nbw};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::Item;

const DIRECTION: &str =
    "row 0 is an edge's target and row 1 its source, so messages flow from successors, as in the paper";

/// Writes `items` in the safetensors format, without holding the tensors in memory. `output` should be buffered.
///
/// | tensor | shape | contents |
/// |---|---|---|
/// | `x` | `[states, 2]`, `f32` | whether a state is initial, and whether it accepts |
/// | `edge_index` | `[2, edges]`, `i64` | each edge's target, then its source, counted within its automaton |
/// | `edge_type` | `[edges]`, `i64` | each edge's letter |
/// | `y` | `[automata]`, `i64` | 1 if the automaton is universal, else 0 |
/// | `node_ptr`, `edge_ptr` | `[automata + 1]`, `i64` | where each automaton's states and edges start |
pub fn write_safetensors(mut output: impl Write, items: &[Item]) -> io::Result<()> {
    let automata = || items.iter().map(|item| &item.automaton);
    let (states, edges) = (automata().map(Nbw::state_count).sum(), automata().map(Nbw::edge_count).sum());
    let tensors = [
        ("edge_index", Dtype::I64, vec![2, edges]),
        ("edge_type", Dtype::I64, vec![edges]),
        ("y", Dtype::I64, vec![items.len()]),
        ("node_ptr", Dtype::I64, vec![items.len() + 1]),
        ("edge_ptr", Dtype::I64, vec![items.len() + 1]),
        ("x", Dtype::F32, vec![states, 2]),
    ];
    let mut end = 0;
    let tensors = tensors.map(|(name, dtype, shape)| {
        let start = end;
        end += shape.iter().product::<usize>() * dtype.bitsize() / 8;
        (name.to_owned(), TensorInfo { dtype, shape, data_offsets: (start, end) })
    });
    let notes = [("edge_index".to_owned(), DIRECTION.to_owned())];
    let mut header = serde_json::to_vec(&Metadata::new(Some(notes.into()), tensors.into()).map_err(io::Error::other)?)?;
    header.resize(header.len().next_multiple_of(8), b' ');
    output.write_all(&[&(header.len() as u64).to_le_bytes()[..], &header].concat())?;

    let mut write = |number: usize| output.write_all(&(number as i64).to_le_bytes());
    let parts: [fn(Edge) -> usize; 3] =
        [|edge| edge.target.index(), |edge| edge.source.index(), |edge| edge.letter.index()];
    for part in parts {
        automata().flat_map(Nbw::edges).map(part).try_for_each(&mut write)?;
    }
    items.iter().try_for_each(|item| write(usize::from(item.is_universal())))?;
    for size in [Nbw::state_count, Nbw::edge_count] {
        let total = automata().try_fold(0, |start, automaton| write(start).map(|()| start + size(automaton)))?;
        write(total)?;
    }
    let flags = automata().flat_map(|automaton| {
        automaton.states().flat_map(|state| [automaton.is_initial(state), automaton.is_accepting(state)])
    });
    flags.map(f32::from).try_for_each(|flag| output.write_all(&flag.to_le_bytes()))?;
    output.flush()
}
