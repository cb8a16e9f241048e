//! The parts of a conversation, and zot's session files: finding one, and reading it from its end.

mod backward;
mod file;
pub mod locate;
pub mod prompt;
mod row;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use self::file::{Calls, EntriesBackward, SessionFile};
use crate::call::Call;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Empty where its text is unknown.
    Prompt(String),
    ModelText(ModelText),
    Call(Call),
}

/// An entry as the session file has it. There, a text is either narration or finished.
pub struct StoredEntry {
    pub entry: Entry,
    /// In RFC 3339.
    pub time: String,
    pub ends_in_provider_tool: bool,
}

/// What the model wrote in one attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelText {
    pub markdown: Rc<String>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Finished,
    /// Cut by the token limit.
    Length,
    /// Aborted, or failed.
    Interrupted,
    /// A tool call follows, or the attempt has not ended yet.
    Narration,
}

impl ModelText {
    /// `None` if there is nothing to see.
    pub fn of(markdown: Rc<String>, ending: Ending) -> Option<Self> {
        (!markdown.trim().is_empty()).then_some(Self { markdown, ending })
    }
}

impl Ending {
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Finished | Self::Length)
    }
}
