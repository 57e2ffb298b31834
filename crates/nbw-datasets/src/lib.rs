//! Datasets of Büchi automata whose universality labels are proved.
//!
//! A label comes from the exact check, or from transformations that keep the class of an exactly checked base. One
//! [`Recipe`] gives the same bytes on any platform, with any number of threads, whole or in shards. Work runs on
//! rayon's current pool.
//!
//! ```
//! use nbw_datasets::{Dataset, Preset, Recipe, Split};
//!
//! let recipe = Recipe::new(Preset::Er, 200).with_seed(1).with_split(Split::Test);
//! let dataset = Dataset::build(&recipe)?;
//! assert_eq!(dataset.items().iter().filter(|item| item.is_universal()).count(), 100);
//! # Ok::<(), nbw_datasets::DatasetError>(())
//! ```

mod candidates;
pub mod container;
mod dataset;
mod file;
mod fingerprint;
mod random;
mod recipe;
mod selection;
mod shard;
mod tensors;

pub use dataset::{Dataset, DatasetError, Item, Proof, Provenance};
pub use fingerprint::{fingerprint, mix};
pub use random::{Interval, RandomModel};
pub use recipe::{Growth, Part, Preset, Recipe, Source, Split};
pub use selection::Progress;
pub use shard::{Shard, ShardNumber};
pub use tensors::write_safetensors;
pub use {nbw_complement, nbw_core, nbw_transform};
