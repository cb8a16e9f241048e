//! The two adapters, for zot and for the shell, and the words that they share.

mod listing;
mod report;
mod shell;
mod verb;
mod zot;

pub use self::shell::main as shell_main;
pub use self::zot::Scratchpad;
