//! One row of a session file, as zot stores it.

use extension_kit::disk::without_bom;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::prompt;
use super::{Ending, Entry, ModelText, StoredEntry};
use crate::call::{Call, ToolOutput};

pub(super) enum Row {
    Message(StoredMessage),
    Compaction(Vec<StoredMessage>),
    /// From the first row, and from one more for each switch of the model.
    Model(String),
    Title(String),
    /// Torn or damaged, and possibly a message.
    Unreadable,
    Other,
}

#[derive(Deserialize)]
struct StoredRow {
    #[serde(rename = "type")]
    kind: String,
    message: Option<StoredMessage>,
    messages: Option<Vec<StoredMessage>>,
    meta: Option<Value>,
    title: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct StoredMessage {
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
    arguments: Option<Box<RawValue>>,
    /// The provider runs this tool itself.
    server: bool,
    call_id: String,
    content: Option<Vec<Block>>,
    is_error: bool,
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
}

fn text_of(blocks: Vec<Block>, separator: &str) -> String {
    let texts =
        blocks.into_iter().filter(|block| !block.is_reasoning()).filter_map(|block| block.text);
    texts.reduce(|text, more| text + separator + &more).unwrap_or_default()
}

/// How zot starts these rows. That is enough to skip one without parsing it.
pub(super) const MESSAGE_START: &[u8] = br#"{"type":"message""#;
pub(super) const TOOL_OUTPUT_START: &[u8] = br#"{"type":"message","message":{"role":"tool""#;

impl Row {
    pub fn parse(line: &[u8]) -> Self {
        let line = without_bom(line).trim_ascii();
        let Ok(row) = serde_json::from_slice::<StoredRow>(line) else {
            let is_no_message =
                line.starts_with(br#"{"type":""#) && !line.starts_with(MESSAGE_START);
            return if is_no_message || line.is_empty() { Self::Other } else { Self::Unreadable };
        };
        let known = match row.kind.as_str() {
            "message" => row.message.map(Self::Message),
            "compaction" => row.messages.map(Self::Compaction),
            "meta" => row.meta.and_then(|meta| Some(Self::Model(meta["model"].as_str()?.into()))),
            "rename" => row.title.map(Self::Title),
            _ => None,
        };
        known.unwrap_or(Self::Other)
    }
}

/// Gives each tool call its result. It takes the messages newest first, so results come first.
#[derive(Default)]
pub(super) struct CallMatcher {
    /// By the id of their call, which some providers use again and again.
    waiting: Vec<(String, ToolOutput)>,
}

impl CallMatcher {
    /// The calls in `message`, in their order.
    pub fn calls_in(&mut self, message: &mut StoredMessage) -> Vec<StoredEntry> {
        let mut calls = Vec::new();
        for block in message.content.iter_mut().flatten() {
            if !block.call_id.is_empty() {
                let text = text_of(block.content.take().unwrap_or_default(), "\n");
                let output = ToolOutput { text, is_error: block.is_error };
                self.waiting.push((block.call_id.clone(), output));
            } else if block.is_tool_call() {
                let index = self.waiting.iter().position(|(id, _)| *id == block.id);
                let output = index.map(|index| self.waiting.remove(index).1);
                let arguments = block.arguments.as_ref().map_or("", |arguments| arguments.get());
                let arguments = serde_json::from_str(arguments).unwrap_or_default();
                let entry = Entry::Call(Call::new(&block.name, &arguments, output.as_ref()));
                let time = message.time.clone().unwrap_or_default();
                calls.push(StoredEntry { entry, time, ends_in_provider_tool: false });
            }
        }
        if message.role == "assistant" {
            self.waiting.clear();
        }
        if message.is_made_by_zot() { Vec::new() } else { calls }
    }
}

impl StoredMessage {
    fn is_made_by_zot(&self) -> bool {
        let keys = ["compaction", "shell_escape", "synthetic_tool_call"];
        self.meta.as_ref().is_some_and(|meta| keys.iter().any(|&key| meta.contains_key(key)))
    }

    /// `None` for what neither the user typed nor the model said.
    pub fn into_visible(self) -> Option<StoredEntry> {
        if self.is_made_by_zot() {
            return None;
        }
        let blocks = self.content?;
        let ends_in_provider_tool = blocks.last().is_some_and(|block| block.server);
        let entry = match self.role.as_str() {
            // A prompt of images alone has no text, and still starts a turn.
            "user" if blocks.iter().all(|block| block.call_id.is_empty()) => {
                Entry::Prompt(prompt::as_typed(text_of(blocks, "\n"))?)
            }
            "assistant" => {
                let calls_tool = blocks.iter().any(|block| block.is_tool_call() && !block.server);
                let ending = if calls_tool { Ending::Narration } else { Ending::Finished };
                ModelText::of(text_of(blocks, "").into(), ending).map(Entry::ModelText)?
            }
            _ => return None,
        };
        Some(StoredEntry { entry, time: self.time.unwrap_or_default(), ends_in_provider_tool })
    }
}
