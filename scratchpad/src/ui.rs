//! The two adapters, for zot and for the shell, and the words that they share.

mod listing;
mod report;
pub mod shell;
mod verb;
pub mod zot;
