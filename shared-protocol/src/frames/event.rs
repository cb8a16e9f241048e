//! The events that an extension can subscribe to.

use std::path::PathBuf;

use serde::Deserialize;

use super::null::null_as_default;

/// Something that happened in zot. Older hosts send no session or folder.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    pub session_id: Option<String>,
    pub session_alias: Option<String>,
    pub(crate) cwd: Option<PathBuf>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    SessionStart,
    SessionEnd,
    /// Sent when the user enters a prompt. A `queued` one reaches the model at a later step.
    UserPromptSubmit {
        #[serde(default, deserialize_with = "null_as_default")]
        text: String,
        #[serde(default)]
        queued: bool,
    },
    TurnStart {
        /// Restarts at 1 for each prompt, except one that was queued during a turn.
        #[serde(default)]
        step: u32,
    },
    AssistantMessage {
        #[serde(default, deserialize_with = "null_as_default")]
        text: String,
    },
    TurnEnd {
        #[serde(default)]
        stop: Stop,
    },
    #[serde(other)]
    Other,
}

/// Why a step of the model ended.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Length,
    ToolUse,
    Error,
    Aborted,
    #[default]
    #[serde(other)]
    End,
}
