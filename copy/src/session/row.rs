//! One row of a session file.

use serde::Deserialize;
use serde_json::{Map, Value};

/// With some providers zot repeats tool output in a user's row that starts so.
const MIRRORED_TOOL_OUTPUT: &str = "Tool output included the following image content:";

pub(super) enum Row {
    Message(Message),
    Compaction(Vec<Message>),
    Other,
}

pub struct Message {
    pub role: Role,
    pub text: String,
    pub time: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Prompt,
    /// The model's text before a tool call.
    Narration,
    Answer,
}

#[derive(Deserialize)]
struct RawRow {
    #[serde(rename = "type")]
    kind: String,
    message: Option<RawMessage>,
    messages: Option<Vec<RawMessage>>,
}

#[derive(Deserialize)]
struct RawMessage {
    role: String,
    content: Option<Vec<Block>>,
    time: Option<String>,
    meta: Option<Map<String, Value>>,
}

/// Blocks have no type; their fields tell what they are.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    text: Option<String>,
    reasoning_id: String,
    summary: String,
    encrypted_content: String,
    id: String,
    name: String,
    /// The provider ran this tool itself, within one answer.
    server: bool,
    call_id: String,
    mime_type: String,
}

impl Block {
    fn is_reasoning(&self) -> bool {
        [&self.reasoning_id, &self.summary, &self.encrypted_content]
            .iter()
            .any(|field| !field.is_empty())
    }

    fn is_tool_call(&self) -> bool {
        !self.is_reasoning() && !self.id.is_empty() && !self.name.is_empty()
    }

    fn into_text(self) -> Option<String> {
        let is_text = !self.is_reasoning()
            && !self.is_tool_call()
            && self.call_id.is_empty()
            && self.mime_type.is_empty();
        self.text.filter(|_| is_text)
    }
}

/// A shortcut for rows as zot writes them.
pub(super) fn is_never_a_message(start: &[u8]) -> bool {
    [r#"{"type":"message","message":{"role":"tool""#, r#"{"type":"usage""#]
        .iter()
        .any(|known| start.starts_with(known.as_bytes()))
}

impl Row {
    /// `None` for a torn or foreign line.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let row: RawRow = serde_json::from_slice(line).ok()?;
        Some(match row.kind.as_str() {
            "message" => row.message?.visible().map_or(Self::Other, Self::Message),
            "compaction" => Self::Compaction(
                row.messages?.into_iter().filter_map(RawMessage::visible).collect(),
            ),
            _ => Self::Other,
        })
    }
}

impl RawMessage {
    /// `None` for what neither the user typed nor the model said.
    fn visible(self) -> Option<Message> {
        let made_by_zot = |key: &String| {
            ["compaction", "shell_escape", "synthetic_tool_call"].contains(&key.as_str())
        };
        if self.meta.is_some_and(|meta| meta.keys().any(made_by_zot)) {
            return None;
        }
        let blocks = self.content?;
        let role = match self.role.as_str() {
            "user" if blocks.iter().all(|block| block.call_id.is_empty()) => Role::Prompt,
            "assistant" if blocks.iter().any(|block| block.is_tool_call() && !block.server) => {
                Role::Narration
            }
            "assistant" => Role::Answer,
            _ => return None,
        };
        let separator = if role == Role::Prompt { "\n" } else { "" };
        let text = blocks
            .into_iter()
            .filter_map(Block::into_text)
            .reduce(|text, more| text + separator + &more)
            .unwrap_or_default();
        // A prompt of images alone still starts a turn.
        let shown = if role == Role::Prompt {
            !text.starts_with(MIRRORED_TOOL_OUTPUT)
        } else {
            !text.trim().is_empty()
        };
        shown.then(|| Message { role, text, time: self.time.unwrap_or_default() })
    }
}
