//! One row of a session file.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::prompt;

pub enum Row {
    Message(Message),
    Compaction(Vec<Message>),
    /// The sign that `/clear` leaves in the newest versions of zot.
    Clear,
    /// The first row, and one more for each switch of the model.
    Meta,
    Other,
}

/// A prompt, or text of the model.
pub struct Message {
    pub role: Role,
    pub text: String,
    pub time: String,
    pub ends_in_provider_tool: bool,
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
    wip: Option<Wip>,
}

/// The state of zot's `/wip` mode.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wip {
    active: bool,
    #[serde(default)]
    since: String,
    /// How many prompts the conversation held when the mode was turned on.
    #[serde(default)]
    baseline_turn: u64,
}

impl Wip {
    /// `/clear` resets the mode: to on, over an empty conversation, or to off with no start time.
    /// `/wip off` keeps the start time.
    fn was_reset(&self) -> bool {
        let never_started = self.since.is_empty() || self.since.starts_with("0001-");
        self.baseline_turn == 0 && (self.active || never_started)
    }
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
    /// The provider runs this tool itself.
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

/// Tool output is most of a session's bytes, and a row's first bytes are enough to skip it.
pub(super) fn is_tool_output(start: &[u8]) -> bool {
    start.starts_with(br#"{"type":"message","message":{"role":"tool""#)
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
            "wip" if row.wip?.was_reset() => Self::Clear,
            "meta" => Self::Meta,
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
        let ends_in_provider_tool = blocks.last().is_some_and(|block| block.server);
        let separator = if role == Role::Prompt { "\n" } else { "" };
        let text = blocks
            .into_iter()
            .filter_map(Block::into_text)
            .reduce(|text, more| text + separator + &more)
            .unwrap_or_default();
        let text = match role {
            // A prompt of images alone has no text, and still starts a turn.
            Role::Prompt => prompt::as_typed(text)?,
            _ if text.trim().is_empty() => return None,
            _ => text,
        };
        Some(Message { role, text, time: self.time.unwrap_or_default(), ends_in_provider_tool })
    }
}
