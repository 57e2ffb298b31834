//! Model files.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::{InvalidRta, Method, Rta, State};

const FORMAT: &str = "rta-model";
const VERSION: u64 = 1;

/// How a model was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    /// The learner.
    pub method: Method,
    /// The time limit in seconds.
    pub time_limit: f64,
    /// The number of threads.
    pub threads: usize,
    /// The size of the sample.
    pub strings: usize,
    /// Whether the learner finished within its budget.
    pub converged: bool,
}

/// The contents of a model file.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The automaton.
    pub rta: Rta,
    /// Absent if the automaton was not learned.
    pub recipe: Option<Recipe>,
}

/// Why a file is not a [`Model`].
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    /// The text is not JSON of the right shape.
    #[error("not a model: {0}")]
    Json(serde_json::Error),
    /// The JSON belongs to something else.
    #[error("not a model: its \"format\" is not \"{FORMAT}\"")]
    Format,
    /// The file is of another format version.
    #[error("the model has format version {0}, and this program reads version {VERSION}")]
    Version(u64),
    /// The automaton is not the one that was written.
    #[error("the model does not match its checksum; if you edited it on purpose, remove the \"checksum\" field")]
    Checksum,
    /// The states do not form an automaton.
    #[error(transparent)]
    Invalid(#[from] InvalidRta),
}

#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    format: String,
    #[serde(default)]
    version: u64,
}

/// A damaged key must not pass for a missing one.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    checksum: Option<String>,
    recipe_checksum: Option<String>,
    recipe: Option<Recipe>,
    symbols: Vec<String>,
    states: Vec<State>,
}

impl Model {
    /// The model as JSON, with a line for each state.
    pub fn to_json(&self) -> String {
        let states: Vec<_> = self.rta.states().iter().map(compact).collect();
        let fields = [
            ("format", compact(&FORMAT)),
            ("version", compact(&VERSION)),
            ("checksum", compact(&checksum(&self.rta))),
            ("recipe", compact(&self.recipe)),
            ("recipe_checksum", compact(&recipe_checksum(&self.recipe))),
            ("symbols", compact(&Vec::from_iter(self.rta.symbols()))),
            ("states", format!("[\n    {}\n  ]", states.join(",\n    "))),
        ];
        format!("{{\n{}\n}}\n", fields.map(|(name, value)| format!("  \"{name}\": {value}")).join(",\n"))
    }

    /// Reads what [`Model::to_json`] wrote. The checksums and the recipe may be left out.
    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text).map_err(ModelError::Json)? {
            Head { format, .. } if format != FORMAT => return Err(ModelError::Format),
            Head { version, .. } if version != VERSION => return Err(ModelError::Version(version)),
            _ => {}
        }
        let body: Body = serde_json::from_str(text).map_err(ModelError::Json)?;
        let rta = Rta::new(body.symbols, body.states)?;
        let recipe_differs = body.recipe_checksum.is_some_and(|stored| stored != recipe_checksum(&body.recipe));
        if body.checksum.is_some_and(|stored| recipe_differs || stored != checksum(&rta)) {
            return Err(ModelError::Checksum);
        }
        Ok(Self { rta, recipe: body.recipe })
    }
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("models have no maps")
}

fn recipe_checksum(recipe: &Option<Recipe>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(compact(recipe).as_bytes()))
}

/// Hashes values and not their spelling, so that reformatting a file keeps it valid.
fn checksum(rta: &Rta) -> String {
    let mut hash = xxhash_rust::xxh3::Xxh3Default::new();
    for symbol in rta.symbols() {
        hash.update(&(symbol.len() as u64).to_le_bytes());
        hash.update(symbol.as_bytes());
    }
    for state in rta.states() {
        hash.update(&[state.accepting.into()]);
        for (end, target) in state.rows.iter().flat_map(|row| row.guards()) {
            hash.update(&end.to_le_bytes());
            hash.update(&target.to_le_bytes());
        }
    }
    format!("{:016x}", hash.digest())
}
