//! Each subcommand's arguments, and how it calls the libraries and prints their results.

pub mod compare;
pub mod dataset;
pub mod decide;
mod parameters;
pub mod predict;
pub mod rewrite;
pub mod train;
