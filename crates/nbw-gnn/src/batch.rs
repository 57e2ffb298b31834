//! A batch of graphs as sparse matrices, packed into one buffer so that a device needs one transfer.

/// A matrix in compressed sparse rows. From `start`, the buffer has `rows + 1` positions; between two neighbours lie
/// the row's entries, each a column and the bits of an `f32` weight.
#[derive(Clone, Copy, Debug, Default)]
pub struct Csr {
    pub start: usize,
    pub rows: usize,
}

impl Csr {
    /// The columns and weights of each row.
    #[inline(always)]
    pub(crate) fn rows_in(self, buffer: &[u32]) -> impl Iterator<Item = &[[u32; 2]]> {
        buffer[self.start..=self.start + self.rows]
            .windows(2)
            .map(|ends| buffer[ends[0] as usize..ends[1] as usize].as_chunks().0)
    }
}

/// A sparse matrix with what its backward pass needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sparse {
    pub forward: Csr,
    /// Its number of rows is always right; its entries are there only in a batch for training.
    pub transposed: Csr,
}

/// Writes matrices into a buffer, row by row.
#[derive(Default)]
pub(crate) struct Packer {
    pub buffer: Vec<u32>,
    pub is_for_training: bool,
    /// The positions of the matrix that is being written.
    positions: Vec<u32>,
}

impl Packer {
    pub fn new(is_for_training: bool, capacity: usize) -> Self {
        Self { buffer: Vec::with_capacity(capacity), is_for_training, positions: Vec::new() }
    }

    pub fn start_row(&mut self) {
        self.positions.push(self.buffer.len() as u32);
    }

    #[inline]
    pub fn push(&mut self, column: usize, weight: f32) {
        self.buffer.extend([column as u32, weight.to_bits()]);
    }

    pub fn row(&mut self, entries: impl IntoIterator<Item = (usize, f32)>) {
        self.start_row();
        entries.into_iter().for_each(|(column, weight)| self.push(column, weight));
    }

    /// Ends a matrix that no gradient flows through.
    pub fn finish_constant(&mut self, columns: usize) -> Sparse {
        self.start_row();
        let forward = Csr { start: self.buffer.len(), rows: self.positions.len() - 1 };
        self.buffer.append(&mut self.positions);
        Sparse { forward, transposed: Csr { start: 0, rows: columns } }
    }

    pub fn finish(&mut self, columns: usize) -> Sparse {
        let sparse = self.finish_constant(columns);
        if self.is_for_training {
            Sparse { transposed: self.transposed(sparse.forward, columns), ..sparse }
        } else {
            sparse
        }
    }

    /// A counting sort by column.
    fn transposed(&mut self, matrix: Csr, columns: usize) -> Csr {
        let first = self.buffer.len();
        let mut next = vec![0; columns + 1];
        matrix.rows_in(&self.buffer).flatten().for_each(|&[column, _]| next[column as usize] += 2);
        let mut size = 0;
        next.iter_mut().for_each(|position| size += std::mem::replace(position, size));
        self.buffer.resize(first + size as usize, 0);
        self.buffer.extend(next.iter().map(|position| position + first as u32));
        let (earlier, entries) = self.buffer.split_at_mut(first);
        for (row, own) in matrix.rows_in(earlier).enumerate() {
            for &[column, weight] in own {
                let position = &mut next[column as usize];
                entries[*position as usize..][..2].copy_from_slice(&[row as u32, weight]);
                *position += 2;
            }
        }
        Csr { start: first + size as usize, rows: columns }
    }
}

/// Some graphs, ready for one network.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub buffer: Vec<u32>,
    pub layout: Layout,
}

/// Where a batch's matrices are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub graphs: usize,
    /// The input features.
    pub features: Sparse,
    /// What the architecture's layers aggregate with.
    pub layers: Vec<Sparse>,
    /// From nodes to the rows that are classified: first one for each graph, then one for each labelled state.
    pub readout: Sparse,
    /// Where each classified row has its class and the bits of its weight in the loss.
    pub targets: usize,
}
