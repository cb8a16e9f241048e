//! One row of a session file, as zot stores it.

use std::collections::HashMap;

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
    /// The model that is used from here on. The first row names one, and so does each switch.
    Model(String),
    Title(String),
    /// A half-written or damaged row that may have been a message.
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
    content: Option<Vec<ContentBlock>>,
    time: Option<String>,
    meta: Option<Map<String, Value>>,
}

/// A piece of a message. It has no field for its type, so we go by which fields are filled in.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentBlock {
    text: Option<String>,
    reasoning_id: String,
    summary: String,
    encrypted_content: String,
    id: String,
    name: String,
    arguments: Option<Box<RawValue>>,
    /// Whether the provider runs this tool itself.
    server: bool,
    call_id: String,
    content: Option<Vec<ContentBlock>>,
    is_error: bool,
    mime_type: String,
}

/// A call that another tool made, as a `codemode` script does. It has no row of its own.
#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedCall {
    name: String,
    args: Value,
    result: String,
    /// `completed`, `unknown`, or how the call failed, such as `blocked` or `cancelled`. It is empty
    /// if the call never ended.
    status: String,
    is_error: bool,
}

impl NestedCall {
    fn into_call(self) -> Call {
        // zot does not always set `is_error` for a call that did not complete, so the status decides.
        let is_error = self.is_error || self.status != "completed";
        let has_result = !matches!(self.status.as_str(), "" | "unknown");
        let output = ToolOutput { text: self.result, is_error };
        Call::new(&self.name, &self.args, has_result.then_some(&output))
    }
}

impl ContentBlock {
    fn is_reasoning(&self) -> bool {
        [&self.reasoning_id, &self.summary, &self.encrypted_content]
            .iter()
            .any(|field| !field.is_empty())
    }

    fn is_tool_call(&self) -> bool {
        !self.is_reasoning() && !self.id.is_empty() && !self.name.is_empty()
    }
}

fn text_of(blocks: Vec<ContentBlock>, separator: &str) -> String {
    let texts =
        blocks.into_iter().filter(|block| !block.is_reasoning()).filter_map(|block| block.text);
    texts.reduce(|text, more| text + separator + &more).unwrap_or_default()
}

/// zot always starts these two kinds of row so, which lets us skip one without parsing it.
pub(super) const MESSAGE_START: &[u8] = br#"{"type":"message""#;
pub(super) const TOOL_OUTPUT_START: &[u8] = br#"{"type":"message","message":{"role":"tool""#;

impl Row {
    pub fn parse(line: &[u8]) -> Self {
        let line = without_bom(line).trim_ascii();
        let Ok(row) = serde_json::from_slice::<StoredRow>(line) else {
            // The user need not hear of a damaged row whose start shows that it held no message.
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

/// Gives each tool call its result. It takes the messages newest first, so it sees a result before
/// the call that it belongs to.
#[derive(Default)]
pub(super) struct CallMatcher {
    /// This is no map, because some providers give several calls the same id.
    waiting: Vec<WaitingResult>,
}

struct WaitingResult {
    call_id: String,
    output: ToolOutput,
    nested_calls: Vec<NestedCall>,
}

impl CallMatcher {
    /// Takes the results out of `message`, and gives the calls in it, in their order.
    pub fn calls_in(&mut self, message: &mut StoredMessage) -> Vec<StoredEntry> {
        let mut nested_calls = message.nested_calls();
        let mut calls = Vec::new();
        for block in message.content.iter_mut().flatten() {
            if !block.call_id.is_empty() {
                let text = text_of(block.content.take().unwrap_or_default(), "\n");
                self.waiting.push(WaitingResult {
                    call_id: block.call_id.clone(),
                    output: ToolOutput { text, is_error: block.is_error },
                    nested_calls: nested_calls.remove(&block.call_id).unwrap_or_default(),
                });
            } else if block.is_tool_call() {
                let index = self.waiting.iter().position(|result| result.call_id == block.id);
                let result = index.map(|index| self.waiting.remove(index));
                let arguments = block.arguments.as_ref().map_or("", |arguments| arguments.get());
                let arguments = serde_json::from_str(arguments).unwrap_or_default();
                calls.push(Call::new(
                    &block.name,
                    &arguments,
                    result.as_ref().map(|it| &it.output),
                ));
                for nested in result.into_iter().flat_map(|result| result.nested_calls) {
                    calls.push(nested.into_call());
                }
            }
        }
        // A result belongs to the message just before it. One that is left now must not go to an
        // older call with the same id.
        if message.role == "assistant" {
            self.waiting.clear();
        }
        if message.is_made_by_zot() {
            return Vec::new();
        }
        let time = message.time.as_deref().unwrap_or("");
        calls.into_iter().map(|call| stored_call(call, time.into())).collect()
    }
}

fn stored_call(call: Call, time: String) -> StoredEntry {
    StoredEntry { entry: Entry::Call(call), time, ends_in_provider_tool: false }
}

impl StoredMessage {
    fn meta(&self, key: &str) -> Option<&Value> {
        self.meta.as_ref()?.get(key)
    }

    fn is_made_by_zot(&self) -> bool {
        self.meta("compaction").is_some() || self.meta("synthetic_tool_call").is_some()
    }

    /// Whether this holds a command that the user ran with `!`.
    pub fn is_user_command(&self) -> bool {
        self.meta("shell_escape").is_some()
    }

    /// The calls that other tools made, by the id of the outer call. zot stores them as JSON within a
    /// string. Like zot, we take a string that cannot be read to hold none.
    fn nested_calls(&self) -> HashMap<String, Vec<NestedCall>> {
        let json = self.meta("nested_tool_calls").and_then(Value::as_str);
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// Gives `None` for `!zot-copy …`. It would otherwise be the last command itself, and a second
    /// `!zot-copy cmd` would copy the first.
    pub fn into_user_command(self) -> Option<StoredEntry> {
        let call = Call::of_user(text_of(self.content?, ""));
        let is_ours = call.subject.starts_with("zot-copy");
        (!is_ours).then(|| stored_call(call, self.time.unwrap_or_default()))
    }

    /// Gives `None` for what neither the user typed nor the model said.
    pub fn into_prompt_or_text(self) -> Option<StoredEntry> {
        if self.is_made_by_zot() {
            return None;
        }
        let blocks = self.content?;
        let ends_in_provider_tool = blocks.last().is_some_and(|block| block.server);
        let entry = match self.role.as_str() {
            "user" if blocks.iter().all(|block| block.call_id.is_empty()) => {
                let images = blocks.iter().filter(|block| !block.mime_type.is_empty()).count();
                let mut typed = prompt::as_typed(text_of(blocks, "\n"))?;
                for _ in 0..images {
                    prompt::add_note(&mut typed, "image");
                }
                Entry::Prompt(typed)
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
