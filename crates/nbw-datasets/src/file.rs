//! Dataset and shard files, format version 1.

use std::io;
use std::path::Path;

use nbw_complement::Universality;
use nbw_core::{Alphabet, Builder, Lasso, Letter, StateId};
use serde::{Deserialize, Serialize};

use crate::container::{Format, RecordReader, RecordWriter, invalid};
use crate::{Dataset, DatasetError, Item, Proof, Shard};

const DATASET: Format = Format { name: "dataset", magic: b"NBW-DATA", version: 1 };
const SHARD: Format = Format { name: "shard", magic: b"NBWSHARD", version: 1 };

#[derive(Serialize, Deserialize)]
struct StoredItem {
    /// Absent if it is that of the item before.
    alphabet: Option<Alphabet>,
    initial: Vec<StateId>,
    /// Whether each state accepts, and how many of `moves` are its own.
    states: Vec<(bool, u32)>,
    moves: Vec<(Letter, StateId)>,
    rejected: Option<Lasso>,
    proof: Proof,
    name: Option<String>,
}

fn write_items(writer: &mut RecordWriter, items: &[Item]) -> io::Result<()> {
    writer.write(&items.len())?;
    let mut alphabet = None;
    items.iter().try_for_each(|Item { automaton, label, proof, name }| {
        let mut moves = Vec::with_capacity(automaton.edge_count());
        automaton.edges().for_each(|edge| moves.push((edge.letter, edge.target)));
        writer.write(&StoredItem {
            alphabet: (alphabet.replace(automaton.alphabet()) != alphabet).then(|| automaton.alphabet().clone()),
            initial: automaton.initial().to_vec(),
            states: automaton
                .states()
                .map(|state| (automaton.is_accepting(state), automaton.moves(state).len() as u32))
                .collect(),
            moves,
            rejected: if let Universality::Rejects(word) = label { Some(word.clone()) } else { None },
            proof: *proof,
            name: name.clone(),
        })
    })
}

fn read_items(reader: &mut RecordReader) -> io::Result<Vec<Item>> {
    let count: usize = reader.read()?;
    let mut alphabet = None;
    let read_item = |_| {
        let stored: StoredItem = reader.read()?;
        alphabet = stored.alphabet.or(alphabet.take());
        let mut builder = Builder::new(alphabet.clone().ok_or_else(|| invalid("the first automaton has no alphabet"))?);
        stored.initial.into_iter().for_each(|state| builder.add_initial(state));
        builder.reserve_edges(stored.moves.len());
        let mut moves = stored.moves.into_iter();
        for (accepting, degree) in stored.states {
            let source = builder.add_state(accepting);
            moves.by_ref().take(degree as usize).for_each(|(letter, target)| builder.add_edge(source, letter, target));
        }
        let label = stored.rejected.map_or(Universality::Universal, Universality::Rejects);
        Ok(Item { automaton: builder.build().map_err(invalid)?, label, proof: stored.proof, name: stored.name })
    };
    (0..count).map(read_item).collect()
}

impl Dataset {
    /// Writes the dataset, without the names of states. A failure leaves an earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), DatasetError> {
        Ok(DATASET.save(path.as_ref(), |writer| {
            writer.write(&self.provenance).and_then(|()| write_items(writer, &self.items))
        })?)
    }

    /// Reads a dataset, and refuses a damaged one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, DatasetError> {
        Ok(DATASET.load(path.as_ref(), |reader| Ok(Self { provenance: reader.read()?, items: read_items(reader)? }))?)
    }
}

impl Shard {
    /// Writes the shard. A failure leaves an earlier file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), DatasetError> {
        let Self { recipe, index, count, horizons, numbers, items } = self;
        Ok(SHARD.save(path.as_ref(), |writer| {
            writer.write(&(recipe, index, count, horizons, numbers)).and_then(|()| write_items(writer, items))
        })?)
    }

    /// Reads a shard, and refuses a damaged one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, DatasetError> {
        Ok(SHARD.load(path.as_ref(), |reader| {
            let (recipe, index, count, horizons, numbers) = reader.read()?;
            if index >= count {
                return Err(invalid("the shard's number is out of range"));
            }
            Ok(Self { recipe, index, count, horizons, numbers, items: read_items(reader)? })
        })?)
    }
}
