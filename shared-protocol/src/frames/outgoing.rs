//! Frames to zot.

use serde::Serialize;
use serde_json::Value;

/// zot ends the connection at a line of this size.
const MAX_FRAME_BYTES: usize = 4 << 20;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Outgoing<'a> {
    Hello {
        name: &'a str,
        version: &'a str,
        capabilities: &'a [&'a str],
    },
    RegisterCommand {
        name: &'a str,
        description: &'a str,
    },
    RegisterTool {
        name: &'a str,
        description: &'a str,
        schema: &'a Value,
    },
    Subscribe {
        events: &'a [&'a str],
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        intercept: &'a [&'a str],
    },
    Ready,
    CommandResponse {
        id: &'a str,
        #[serde(flatten)]
        action: Action,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
    },
    ToolResult {
        id: &'a str,
        content: [Content<'a>; 1],
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
    EventInterceptResponse {
        id: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        system_prompt: Option<String>,
    },
    CallTool {
        id: &'a str,
        name: &'a str,
        args: &'a Value,
    },
    Notify {
        level: Level,
        message: &'a str,
    },
    ClearNotes,
    OpenPanel {
        panel: PanelSpec,
    },
    PanelRender {
        panel_id: &'a str,
        #[serde(flatten)]
        view: PanelView,
    },
    PanelClose {
        panel_id: &'a str,
    },
    Submit {
        text: &'a str,
    },
    SubmitSlash {
        text: &'a str,
    },
    ShutdownAck,
}

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Action {
    Noop,
    Display { display: String },
    Insert { insert: String },
    OpenPanel { open_panel: PanelSpec },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Content<'a> {
    Text { text: &'a str },
}

#[derive(Serialize)]
pub(crate) struct PanelSpec {
    pub id: &'static str,
    #[serde(flatten)]
    pub view: PanelView,
}

#[derive(Serialize)]
pub(crate) struct PanelView {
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

#[derive(Debug, thiserror::Error)]
#[error("the text needs {0} bytes, and zot takes less than 4 MiB at once")]
pub struct FrameTooLarge(usize);

impl Outgoing<'_> {
    /// Appends the frame as one line, or nothing at all if zot could not take it.
    pub(crate) fn append_to(&self, buffer: &mut Vec<u8>) -> Result<(), FrameTooLarge> {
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
