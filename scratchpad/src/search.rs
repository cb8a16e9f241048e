//! Matching and ranking texts. Nothing here knows of notebooks or files.

mod filter;
mod fold;
mod query;
mod rank;
mod scan;
mod term;
mod words;

pub use filter::Filter;
pub use fold::{fold_into, same_text};
pub use rank::rank;
