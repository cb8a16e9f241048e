//! The events that an extension can subscribe to.

use std::path::PathBuf;

use serde::Deserialize;

use crate::null_as_default;

/// Something that happened in zot. A zot without session ids sends only the `kind`.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Event {
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
    /// The `id` in the first row of the session's file.
    pub session_id: Option<String>,
    /// The name that the user sees, such as `calm-fox`.
    pub session_alias: Option<String>,
    /// The folder that zot is in now, also after `/cd`.
    pub cwd: Option<PathBuf>,
}

/// One step of the model is `TurnStart`, `AssistantMessage`, `TurnEnd`, though the last two can
/// arrive in either order. No event marks the end of a whole run.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    /// At start, after a resume, and after each switch of session or folder.
    SessionStart,
    /// Before a switch and before zot exits, but not before `/reload-ext`.
    SessionEnd,
    /// Sent when the user enters a prompt. A `queued` one reaches the model at a later step.
    UserPromptSubmit {
        #[serde(default, deserialize_with = "null_as_default")]
        text: String,
        #[serde(default)]
        queued: bool,
    },
    /// zot is about to call the model.
    TurnStart {
        /// Restarts at 1 for each prompt, except one that was queued during a turn.
        #[serde(default)]
        step: u32,
    },
    /// What the model wrote in this step; no text if it only called tools. `/btw` sends it too.
    AssistantMessage {
        #[serde(default, deserialize_with = "null_as_default")]
        text: String,
    },
    /// The call of the model is over. Any tools run after this.
    TurnEnd {
        #[serde(default)]
        stop: Stop,
    },
    /// Sent by `/clear`, `/wip on` and `/wip off`.
    WipChanged {
        /// When the work began. `/clear` sends Go's zero time, which is in the year 1.
        #[serde(default, deserialize_with = "null_as_default")]
        since: String,
    },
    /// An event that no extension here needs.
    #[serde(other)]
    Other,
}

/// Why a step of the model ended.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// It reached the limit of tokens.
    Length,
    /// It called a tool, so another step follows.
    ToolUse,
    /// The provider failed. A retry sends no new `TurnStart`.
    Error,
    /// The user pressed Esc.
    Aborted,
    /// It finished.
    #[default]
    #[serde(other)]
    End,
}
