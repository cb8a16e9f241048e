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
    /// The name that the user sees, such as `calm-fox`. After `/new`, zot may still give the name
    /// of the session before, so only `session_id` tells sessions apart.
    pub session_alias: Option<String>,
    /// The folder that zot is in now, also after `/cd`.
    pub cwd: Option<PathBuf>,
}

/// One step of the model is `TurnStart`, `AssistantMessage`, `TurnEnd`, though the last two can
/// arrive in either order. No event marks the end of a whole run.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    /// Sent at the start, also of a resumed session, and after each switch of session or folder.
    /// A recent zot also sends it to the process that `/reload-ext` starts.
    SessionStart,
    /// Sent before a switch and before zot exits, but not before `/reload-ext`.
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
    /// zot's mode for work in progress was set with `/wip`, or reset by `/clear` or `/new`. This is
    /// the only event that `/clear` sends.
    WipChanged {
        /// When the work began. A reset sends Go's zero time, which is in the year 1.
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
