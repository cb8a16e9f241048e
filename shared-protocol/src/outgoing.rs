//! Frames to zot.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// zot ends the connection at a line of this size.
const MAX_FRAME_BYTES: usize = 4 << 20;

/// A frame to zot. zot filters no escape sequence from any text in one.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outgoing<'a> {
    /// Must come first, and soon: zot's start waits for it without a limit.
    Hello { name: &'a str, version: &'a str, capabilities: &'a [&'a str] },
    /// Adds a slash command. That works at any time, and cannot be taken back.
    RegisterCommand { name: &'a str, description: &'a str },
    /// Adds a tool. The model sees only those that are registered before `Ready`.
    RegisterTool { name: &'a str, description: &'a str, schema: &'a Value },
    /// Names the events to be told of, and those to be asked about.
    Subscribe {
        events: &'a [&'a str],
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        intercept: &'a [&'a str],
    },
    /// Ends the registrations.
    Ready,
    /// The answer to a command. An `error` is shown in red, and cancels the `action`.
    CommandResponse {
        id: &'a str,
        #[serde(flatten)]
        action: Action,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    /// The answer to the model's call.
    ToolResult {
        id: &'a str,
        content: [Content<'a>; 1],
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    /// The answer to an intercept. Without a `system_prompt`, zot keeps its own.
    EventInterceptResponse {
        id: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        system_prompt: Option<String>,
    },
    /// Runs one of zot's tools. Both sides must have named `call_tool` as a capability.
    CallTool { id: &'a str, name: &'a str, args: &'a Value },
    /// Shows lines under the extension's name, until the next prompt.
    Notify { level: Level, message: &'a str },
    /// Removes the lines that are shown under the extension's name.
    ClearNotes,
    /// Opens a panel. It replaces any that is open, another extension's too.
    OpenPanel { panel: PanelSpec },
    /// Redraws the open panel.
    PanelRender {
        panel_id: &'a str,
        #[serde(flatten)]
        view: PanelView,
    },
    /// Closes the open panel, if it has this id.
    PanelClose { panel_id: &'a str },
    /// Queues a prompt. One that starts with `!` runs in a shell.
    Submit { text: &'a str },
    /// Runs a slash command. Runs of white space in it become one space.
    SubmitSlash { text: &'a str },
    /// The answer to `shutdown`.
    ShutdownAck,
}

/// What zot does with the response to a command.
#[derive(Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Nothing.
    Noop,
    /// Shows lines under the command's name, until the next prompt.
    Display { display: String },
    /// Puts text into the editor. No other frame can.
    Insert { insert: String },
    /// As [`Outgoing::OpenPanel`].
    OpenPanel { open_panel: PanelSpec },
}

/// A block of a tool's result.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content<'a> {
    Text { text: &'a str },
}

/// A panel to open.
#[derive(Serialize)]
pub struct PanelSpec {
    pub id: &'static str,
    #[serde(flatten)]
    pub view: PanelView,
}

/// What a panel shows. zot does not scroll it, and highlights a line that starts with `▸ `.
#[derive(Serialize)]
pub struct PanelView {
    pub title: String,
    pub lines: Vec<String>,
    pub footer: String,
}

/// The colour of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Success,
    Warn,
    Error,
}

/// A frame was not sent, because zot would have ended the connection.
#[derive(Debug)]
pub struct FrameTooLarge(usize);

impl fmt::Display for FrameTooLarge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the text needs {} bytes, and zot takes less than 4 MiB at once", self.0)
    }
}

impl std::error::Error for FrameTooLarge {}

impl Outgoing<'_> {
    /// Appends the frame as one line, or nothing at all if zot could not take it.
    pub fn append_to(&self, buffer: &mut Vec<u8>) -> Result<(), FrameTooLarge> {
        let start = buffer.len();
        serde_json::to_writer(&mut *buffer, self).expect("frames have only string keys");
        buffer.push(b'\n');
        let size = buffer.len() - start;
        if size >= MAX_FRAME_BYTES {
            buffer.truncate(start);
            return Err(FrameTooLarge(size));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_counts_encoded_bytes_and_spares_earlier_frames() {
        let mut buffer = Vec::new();
        Outgoing::Ready.append_to(&mut buffer).expect("a small frame");
        // Each of these characters takes six bytes in JSON.
        let text = "\u{1}".repeat(MAX_FRAME_BYTES / 6);
        assert!(Outgoing::Submit { text: &text }.append_to(&mut buffer).is_err());
        assert_eq!(buffer, b"{\"type\":\"ready\"}\n");
    }
}
