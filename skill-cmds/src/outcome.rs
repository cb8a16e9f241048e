//! What comes of a request.

use std::path::PathBuf;

use extension_kit::disk::FileError;

use crate::catalog::{Catalog, NoCommand, Warning};
use crate::config::Setting;
use crate::prompt::{self, Invocation};

pub struct Outcome {
    pub answer: Answer,
    /// To be shown with the answer.
    pub warnings: Vec<Warning>,
}

pub enum Answer {
    Help,
    /// The catalog as the request left it, and what to say of it.
    Report(Box<Catalog>, Report),
    /// A prompt to look at.
    Preview(String),
    /// A prompt to send to the model.
    Submit(String),
    /// zot's `skill` tool must allow this first.
    AskZot(Invocation),
}

/// Entries are given by their index.
pub enum Report {
    Summary {
        settings_file: PathBuf,
        unmarked_would_add: usize,
    },
    List,
    Why(Vec<usize>),
    Chosen(usize),
    /// The choice for a skill that is gone was dropped.
    Forgotten(String),
    Switched(Setting, bool),
    Reloaded,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no skill is called \"{0}\"; `list` shows them all")]
    Unknown(String),
    #[error("\"{word}\" could mean {}; name one of them", .names.join(" or "))]
    Ambiguous { word: String, names: Vec<String> },
    #[error("cannot {action} {name}: {reason}{}", reason.remedy(name))]
    Refused { action: &'static str, name: String, reason: NoCommand },
    #[error("/{command} no longer applies ({now}); /reload-ext takes it off the menu")]
    Retired { command: String, now: String },
    #[error("cannot load \"{name}\": {cause}")]
    NotLoaded { name: String, cause: NotLoaded },
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Debug, thiserror::Error)]
pub enum NotLoaded {
    #[error("skills are off, since zot was started with --no-skill")]
    SkillsOff,
    #[error(
        "zot's confirmation timed out or was cancelled, so nothing was sent; run the command again"
    )]
    Unconfirmed,
    #[error("zot is not logged in; run /login")]
    NotLoggedIn,
    #[error("zot's skill tool refused, and gave no reason")]
    NoReason,
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Prompt(#[from] prompt::Error),
}
