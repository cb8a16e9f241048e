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

/// One thing that was said or done in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// What the user typed. It is empty if we know only that there was a prompt.
    Prompt(String),
    ModelText(ModelText),
    Call(Call),
}

/// An entry as the session file has it. The file cannot tell that a text was interrupted or cut
/// off, so here a text is either narration or finished.
pub struct StoredEntry {
    pub entry: Entry,
    /// The row's time, in RFC 3339.
    pub time: String,
    /// Whether the row ends with a call that the provider runs itself, such as a web search.
    pub ends_in_provider_tool: bool,
}

/// What the model wrote in one attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelText {
    pub markdown: Rc<String>,
    pub ending: Ending,
}

/// How a text of the model's ended. Marks store these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Finished,
    /// The token limit cut it off.
    Length,
    /// The user aborted it, or the provider failed.
    Interrupted,
    /// A tool call follows, or the attempt has not ended yet.
    Narration,
}

impl ModelText {
    /// Gives `None` if there is nothing to see.
    pub fn of(markdown: Rc<String>, ending: Ending) -> Option<Self> {
        (!markdown.trim().is_empty()).then_some(Self { markdown, ending })
    }
}

impl Ending {
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Finished | Self::Length)
    }
}
