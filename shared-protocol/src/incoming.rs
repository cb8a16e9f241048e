//! Frames from zot. zot omits empty fields.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::event::Event;
use crate::null_as_default;

/// A frame from zot.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Incoming {
    /// The answer to `hello`. Its `cwd` is where zot was launched, even after `/cd`.
    HelloAck {
        #[serde(default, deserialize_with = "null_as_default")]
        capabilities: Vec<String>,
        cwd: Option<PathBuf>,
    },
    /// The user ran a command. zot waits 30 s for the response.
    CommandInvoked {
        id: String,
        name: String,
        #[serde(default, deserialize_with = "null_as_default")]
        args: String,
    },
    /// The model called a tool. zot waits 60 s for the result.
    ToolCall {
        id: String,
        name: String,
        #[serde(default)]
        args: Value,
    },
    /// The result of a tool that the extension called.
    ToolResult(ToolResult),
    /// An event that the extension subscribed to.
    Event(Event),
    /// zot lets the extension change something before it is used, and waits 5 s for the response.
    EventIntercept {
        id: String,
        cwd: Option<PathBuf>,
        /// Only `before_agent_start` carries one.
        system_prompt: Option<String>,
    },
    /// The user pressed a key in the panel. zot has only one open, so its id is left out.
    PanelKey {
        #[serde(flatten)]
        key: Key,
    },
    /// The terminal has a new size. Few builds of zot send this, so do not wait for it.
    PanelResize {
        width: usize,
        #[serde(default)]
        height: usize,
    },
    /// The user closed the panel with Esc or Ctrl+C.
    PanelClose,
    /// The last frame. zot waits 2 s for the process to exit.
    Shutdown,
    /// A request whose fields cannot be read, although its id can: zot still waits for a reply.
    #[serde(skip)]
    Malformed { request: Request, cause: String },
    /// A type of frame that no extension here needs.
    #[serde(other)]
    Unknown,
}

/// A frame that zot expects an answer to.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    CommandInvoked { id: String },
    ToolCall { id: String },
    EventIntercept { id: String },
}

impl Incoming {
    /// Reads one line. A request with a bad field gives [`Self::Malformed`] and no error, so that
    /// it can still be answered.
    pub fn parse(line: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(line).or_else(|cause| match serde_json::from_slice(line) {
            Ok(request) => Ok(Self::Malformed { request, cause: cause.to_string() }),
            Err(_) => Err(cause),
        })
    }
}

/// A key pressed in a panel. Esc is never one: it closes the panel.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(tag = "key", rename_all = "lowercase")]
pub enum Key {
    Up,
    Down,
    Left,
    Right,
    Enter,
    Tab,
    Backspace,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    /// A key that types a character, the space included.
    Rune {
        text: char,
    },
    /// Any other key, or a paste.
    #[serde(other)]
    Unknown,
}

/// zot's answer to [`Outgoing::CallTool`](crate::Outgoing::CallTool).
#[derive(Debug, Deserialize, PartialEq)]
pub struct ToolResult {
    /// The id that the call had.
    pub id: String,
    /// The blocks of text, joined by newlines.
    #[serde(default, rename = "content", deserialize_with = "joined_text")]
    pub text: String,
    /// The tool failed or was refused, and `text` says why.
    #[serde(default)]
    pub is_error: bool,
    /// Whether zot has cut the result, which it does at 256 KiB.
    #[serde(default)]
    pub truncated: bool,
}

fn joined_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    struct Block {
        text: Option<String>,
    }
    let blocks: Vec<Block> = null_as_default(deserializer)?;
    let texts: Vec<String> = blocks.into_iter().filter_map(|block| block.text).collect();
    Ok(texts.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::EventKind;

    fn parse(line: &str) -> Incoming {
        Incoming::parse(line.as_bytes()).expect("a readable frame")
    }

    #[test]
    fn absent_and_null_fields_are_empty() {
        let empty = Incoming::HelloAck { capabilities: vec![], cwd: None };
        assert_eq!(parse(r#"{"type":"hello_ack"}"#), empty);
        assert_eq!(parse(r#"{"type":"hello_ack","capabilities":null,"cwd":null}"#), empty);
        assert_eq!(
            parse(r#"{"type":"tool_result","id":"1","content":null}"#),
            Incoming::ToolResult(ToolResult {
                id: "1".into(),
                text: String::new(),
                is_error: false,
                truncated: false
            })
        );
    }

    #[test]
    fn unknown_frames_events_and_keys_fall_into_catch_alls() {
        assert_eq!(parse(r#"{"type":"new","id":"1"}"#), Incoming::Unknown);
        assert_eq!(
            parse(r#"{"type":"event","event":"new","step":"x","cwd":"/w"}"#),
            Incoming::Event(Event {
                kind: EventKind::Other,
                session_id: None,
                session_alias: None,
                cwd: Some("/w".into())
            })
        );
        assert_eq!(
            parse(r#"{"type":"panel_key","panel_id":"p","key":"f1"}"#),
            Incoming::PanelKey { key: Key::Unknown }
        );
    }

    #[test]
    fn keys_carry_their_character() {
        assert_eq!(
            parse(r#"{"type":"panel_key","panel_id":"p","key":"rune","text":"é"}"#),
            Incoming::PanelKey { key: Key::Rune { text: 'é' } }
        );
    }

    #[test]
    fn a_request_with_wrong_types_keeps_its_id() {
        let frame = parse(r#"{"type":"command_invoked","id":"7","name":"x","args":5}"#);
        assert!(
            matches!(frame, Incoming::Malformed { request: Request::CommandInvoked { id }, .. } if id == "7")
        );
        assert!(Incoming::parse(br#"{"type":"command_invoked","id":7}"#).is_err());
        assert!(Incoming::parse(b"\xff\xfe").is_err());
    }
}
