//! The parts of a conversation.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::call::Call;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Empty where its text is unknown.
    Prompt(String),
    Text(Text),
    Call(Call),
}

/// What the model wrote in one attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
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

impl Ending {
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Finished | Self::Length)
    }
}
