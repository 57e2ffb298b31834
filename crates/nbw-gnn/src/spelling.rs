//! Any automaton as one over two letters.

use nbw_core::{Alphabet, Builder, Letter, Move, Nbw, StateId};

/// An automaton with two letters and one initial state that is universal exactly if `automaton` is.
///
/// Each letter is spelled in binary, highest bit first, through rejecting states; spare codes repeat the last letter.
/// Several initial states, or none, give way to a new one with all their edges. The given states keep their numbers.
pub fn spelled_in_binary(automaton: &Nbw) -> Nbw {
    let letters = automaton.alphabet().letter_count();
    let mut speller = Speller { builder: Builder::new(Alphabet::binary("p")), last_letter: letters - 1 };
    let codes = letters.next_power_of_two().max(2);
    speller.builder.add_states(automaton.states().map(|state| automaton.is_accepting(state)));
    automaton.states().for_each(|state| speller.branch(state, automaton.moves(state), 0..codes));
    let start = if let &[only] = automaton.initial() {
        only
    } else {
        let mut moves: Vec<Move> =
            automaton.initial().iter().flat_map(|&state| automaton.moves(state)).copied().collect();
        moves.sort_unstable();
        let start = speller.builder.add_state(false);
        speller.branch(start, &moves, 0..codes);
        start
    };
    speller.builder.add_initial(start);
    speller.builder.build().expect("every edge joins added states")
}

/// About the number of states of [`spelled_in_binary`], without building it.
pub(crate) fn spelled_size(automaton: &Nbw) -> usize {
    let first_chain = automaton.alphabet().letter_count().next_power_of_two().max(2).ilog2() - 1;
    let between = |state| {
        let moves = automaton.moves(state);
        let parting =
            moves.windows(2).filter_map(|pair| (pair[0].letter.index() ^ pair[1].letter.index()).checked_ilog2());
        parting.chain(moves.first().map(|_| first_chain)).map(|states| states as usize).sum::<usize>()
    };
    automaton.state_count() + automaton.states().map(between).sum::<usize>()
}

/// Whether [`spelled_in_binary`] would leave the graph as it is.
pub(crate) fn is_binary(automaton: &Nbw) -> bool {
    automaton.alphabet().letter_count() == 2 && automaton.initial().len() == 1
}

struct Speller {
    builder: Builder,
    last_letter: usize,
}

impl Speller {
    /// Gives `source` the edges that tell the two halves of `codes` apart. `moves` are sorted.
    fn branch(&mut self, source: StateId, moves: &[Move], codes: std::ops::Range<usize>) {
        let middle = codes.start.midpoint(codes.end);
        for (bit, half) in [codes.start..middle, middle..codes.end].into_iter().enumerate() {
            let first = moves.partition_point(|step| step.letter.index() < half.start.min(self.last_letter));
            let moves = &moves[first..moves.partition_point(|step| step.letter.index() < half.end)];
            if half.len() == 1 {
                moves.iter().for_each(|step| self.builder.add_edge(source, Letter::new(bit), step.target));
            } else if !moves.is_empty() {
                let between = self.builder.add_state(false);
                self.builder.add_edge(source, Letter::new(bit), between);
                if half.start >= self.last_letter {
                    self.spare(between, moves, half.len());
                } else {
                    self.branch(between, moves, half);
                }
            }
        }
    }

    /// All `codes` mean the last letter, so a chain reads them where a tree would be exponentially larger.
    fn spare(&mut self, mut source: StateId, moves: &[Move], codes: usize) {
        let bits = [Letter::new(0), Letter::new(1)];
        for _ in 1..codes.ilog2() {
            let next = self.builder.add_state(false);
            bits.into_iter().for_each(|bit| self.builder.add_edge(source, bit, next));
            source = next;
        }
        moves.iter().for_each(|step| bits.into_iter().for_each(|bit| self.builder.add_edge(source, bit, step.target)));
    }
}
