//! Alphabets of named letters, and of classes of valuations.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::label::{Classes, MAX_LETTERS, MAX_PROPOSITIONS};
use crate::{Exhausted, Letter};

pub(crate) type Names = IndexSet<String, FxBuildHasher>;

/// A non-empty, finite set of letters. Cloning is cheap.
///
/// Letters either have names, or are classes of valuations of propositions. The classes cover all valuations and are
/// ordered by their least one, where the first proposition is the least significant bit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Alphabet(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    /// Of the propositions if there are classes, else of the letters.
    names: Names,
    classes: Option<Classes>,
}

impl PartialEq for Parts {
    fn eq(&self, other: &Self) -> bool {
        self.names.as_slice() == other.names.as_slice() && self.classes == other.classes
    }
}

impl Eq for Parts {}

/// Why an alphabet, or something over one, could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AlphabetError {
    /// There was no letter, and so no word.
    #[error("an alphabet needs at least one letter")]
    Empty,
    /// Two letters or two propositions had the same name.
    #[error("the name {0:?} is given twice")]
    RepeatedName(String),
    /// Named letters met valuations.
    #[error("one automaton reads named letters and the other propositions, so they have no words in common")]
    Mismatch,
    /// A limit on size was passed.
    #[error("more than the limit of {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much is allowed.
        limit: usize,
    },
    /// Stored classes were not well formed.
    #[error("the stored letter classes are malformed")]
    Malformed,
    /// The budget ran out.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

pub(crate) fn distinct_names(
    names: impl IntoIterator<Item = impl Into<String>>,
    what: &'static str,
    limit: usize,
) -> Result<Names, AlphabetError> {
    let mut distinct = Names::default();
    for name in names {
        if let Some(repeated) = distinct.replace(name.into()) {
            return Err(AlphabetError::RepeatedName(repeated));
        }
        if distinct.len() > limit {
            return Err(AlphabetError::TooLarge { what, limit });
        }
    }
    Ok(distinct)
}

impl Alphabet {
    /// The letters with these names, in this order.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, AlphabetError> {
        let names = distinct_names(names, "letters", MAX_LETTERS)?;
        if names.is_empty() { Err(AlphabetError::Empty) } else { Ok(Self(Arc::new(Parts { names, classes: None }))) }
    }

    /// The two letters `!proposition` and `proposition`.
    pub fn binary(proposition: impl Into<String>) -> Self {
        Self::of_classes(Names::from_iter([proposition.into()]), Classes::counting(2))
    }

    /// `letters` letters spelled in binary over the propositions `p0`, `p1`, …. Spare valuations go to the last letter.
    pub fn numbered(letters: usize) -> Result<Self, AlphabetError> {
        match letters {
            0 => Err(AlphabetError::Empty),
            1..=MAX_LETTERS => {
                let names = (0..letters.next_power_of_two().ilog2()).map(|bit| format!("p{bit}"));
                Ok(Self::of_classes(names.collect(), Classes::counting(letters)))
            }
            _ => Err(AlphabetError::TooLarge { what: "letters", limit: MAX_LETTERS }),
        }
    }

    pub(crate) fn of_classes(names: Names, classes: Classes) -> Self {
        Self(Arc::new(Parts { names, classes: Some(classes) }))
    }

    pub(crate) fn names(&self) -> &Names {
        &self.0.names
    }

    pub(crate) fn classes(&self) -> Option<&Classes> {
        self.0.classes.as_ref()
    }

    /// The number of letters.
    #[inline]
    pub fn letter_count(&self) -> usize {
        self.0.classes.as_ref().map_or(self.0.names.len(), Classes::count)
    }

    /// All letters, in order.
    #[inline]
    pub fn letters(&self) -> impl DoubleEndedIterator<Item = Letter> + ExactSizeIterator + Clone + use<> {
        (0..self.letter_count()).map(Letter::new)
    }

    /// The names of the propositions, or `None` if the letters are named.
    pub fn propositions(&self) -> Option<impl ExactSizeIterator<Item = &str> + Clone> {
        self.classes().map(|_| self.0.names.iter().map(String::as_str))
    }

    /// The name of a named letter.
    pub fn letter_name(&self, letter: Letter) -> Option<&str> {
        self.0.names.get_index(letter.index()).filter(|_| self.classes().is_none()).map(String::as_str)
    }

    /// The letter with this name.
    pub fn letter_named(&self, name: &str) -> Option<Letter> {
        self.0.names.get_index_of(name).filter(|_| self.classes().is_none()).map(Letter::new)
    }

    /// The least valuation of a class: the truth of each proposition.
    pub fn valuation(&self, letter: Letter) -> Option<Vec<bool>> {
        self.classes()?.least_valuation(letter, self.0.names.len())
    }

    /// The class of the valuations in which the propositions have these values.
    ///
    /// The error is the name of a proposition that has no value here but decides the class, or `None` if the letters
    /// are named.
    pub fn letter_of(&self, value: impl Fn(&str) -> Option<bool>) -> Result<Letter, Option<&str>> {
        let names = &self.0.names;
        let letter = self.classes().ok_or(None)?.letter_of(|index| value(&names[index]));
        letter.map_err(|open| Some(names[open].as_str()))
    }
}

/// The serialised form. Dataset files hold it, so it must not change.
#[derive(Serialize, Deserialize)]
enum Stored {
    Named(Vec<String>),
    Classes { propositions: Vec<String>, nodes: Vec<[u32; 3]>, root: u32 },
}

impl From<Alphabet> for Stored {
    fn from(alphabet: Alphabet) -> Self {
        let names = alphabet.0.names.iter().cloned().collect();
        match alphabet.classes().map(Classes::to_stored) {
            None => Self::Named(names),
            Some((nodes, root)) => Self::Classes { propositions: names, nodes, root },
        }
    }
}

impl TryFrom<Stored> for Alphabet {
    type Error = AlphabetError;

    fn try_from(stored: Stored) -> Result<Self, AlphabetError> {
        match stored {
            Stored::Named(names) => Self::named(names),
            Stored::Classes { propositions, nodes, root } => {
                let names = distinct_names(propositions, "propositions", MAX_PROPOSITIONS)?;
                let classes = Classes::from_stored(names.len(), &nodes, root).ok_or(AlphabetError::Malformed)?;
                Ok(Self::of_classes(names, classes))
            }
        }
    }
}
