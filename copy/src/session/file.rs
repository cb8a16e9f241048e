//! One session file, read from its end, so that the cost does not depend on its length.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use extension_kit::disk::{self, SessionMeta};

use super::backward::LinesBackward;
use super::row::{
    CallMatcher, MESSAGE_START, Message, Role, Row, StoredMessage, TOOL_OUTPUT_START,
};
use crate::call::Call;

/// It stays readable when the file is deleted or renamed.
pub struct SessionFile {
    pub path: PathBuf,
    pub meta: SessionMeta,
    file: File,
}

impl SessionFile {
    /// `None` if `path` is not a readable session.
    pub fn open(path: PathBuf) -> Option<Self> {
        Some(Self { meta: SessionMeta::read(&path)?, file: disk::open_regular(&path).ok()?, path })
    }

    pub fn len(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn items(&self, bytes: Range<u64>, calls: Calls) -> ItemsBackward<'_> {
        ItemsBackward {
            is_from_start: bytes.start == 0,
            read_up_to: bytes.end,
            position: bytes.end,
            lines: LinesBackward::new(&self.file, bytes),
            matcher: (calls == Calls::Read).then(CallMatcher::default),
            repeated: Vec::new(),
            ready: Vec::new(),
            newer: Role::Prompt,
        }
    }

    /// All messages, newest first, cleared ones too.
    pub fn messages(&self) -> io::Result<impl Iterator<Item = io::Result<Message>>> {
        Ok(self.items(0..self.len()?, Calls::Skip).filter_map(|item| match item {
            Ok(Item::Message(message)) => Some(Ok(message)),
            Ok(_) => None,
            Err(cause) => Some(Err(cause)),
        }))
    }

    pub fn last_message(&self) -> Option<Message> {
        self.messages().ok()?.next()?.ok()
    }

    /// The last title that was given within `bytes`, and the models that wrote the messages there.
    pub fn title_and_models(&self, bytes: Range<u64>) -> io::Result<(Option<String>, Vec<String>)> {
        let mut lines = LinesBackward::new(&self.file, 0..bytes.end);
        let (mut title, mut models, mut has_written) = (None, Vec::new(), false);
        while let Some(line) = lines.next_line()? {
            let is_within = line.start >= bytes.start;
            if lines.starts_with(&line, MESSAGE_START)? {
                has_written |= is_within;
                continue;
            }
            match Row::parse(lines.read(line)?) {
                Row::Title(given) if is_within => title = title.or(Some(given)),
                Row::Model(model) => {
                    if std::mem::take(&mut has_written) && !models.contains(&model) {
                        models.insert(0, model);
                    }
                    if !is_within {
                        break;
                    }
                }
                _ => {}
            }
        }
        Ok((title, models))
    }
}

/// Whether to read tool calls. Their results are most of a session's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calls {
    Read,
    Skip,
}

pub enum Item {
    Message(Message),
    Call(Call),
    /// A row that may have been either.
    Unreadable,
}

/// What was said and done, newest first.
pub struct ItemsBackward<'a> {
    lines: LinesBackward<'a>,
    is_from_start: bool,
    /// The end of the bytes, or the start of a last row that zot may still be writing.
    pub read_up_to: u64,
    /// Where the row starts that was read last.
    pub position: u64,
    matcher: Option<CallMatcher>,
    /// A compaction repeats earlier messages. They count only if the file has no earlier ones.
    repeated: Vec<StoredMessage>,
    /// The items of the row that was read last.
    ready: Vec<Item>,
    /// The role of the message that was given last.
    newer: Role,
}

impl ItemsBackward<'_> {
    fn next_item(&mut self) -> io::Result<Option<Item>> {
        while self.ready.is_empty() {
            let Some(line) = self.lines.next_line()? else {
                let Some(message) = self.repeated.pop() else { break };
                self.add(message);
                continue;
            };
            self.position = line.start;
            let lacks_newline = line.end == self.read_up_to;
            if self.matcher.is_none()
                && !lacks_newline
                && self.lines.starts_with(&line, TOOL_OUTPUT_START)?
            {
                continue;
            }
            match Row::parse(self.lines.read(line)?) {
                Row::Message(message) => {
                    self.repeated.clear();
                    self.add(message);
                }
                Row::Compaction(messages) if self.is_from_start => self.repeated = messages,
                Row::Unreadable => {
                    if lacks_newline {
                        self.read_up_to = self.position;
                    }
                    self.ready.push(Item::Unreadable);
                }
                _ => {}
            }
        }
        Ok(self.ready.pop())
    }

    fn add(&mut self, mut stored: StoredMessage) {
        let calls = self.matcher.as_mut().map(|matcher| matcher.calls_in(&mut stored));
        let mut items: Vec<_> = calls.into_iter().flatten().map(Item::Call).collect();
        if let Some(mut message) = stored.into_visible() {
            // A tool that the provider runs can be part of an answer, unless the model goes on.
            if message.ends_in_provider_tool && self.newer != Role::Prompt {
                message.role = Role::Narration;
            }
            self.newer = message.role;
            let place = if message.role == Role::Narration { 0 } else { items.len() };
            items.insert(place, Item::Message(message));
        }
        self.ready = items;
    }
}

impl Iterator for ItemsBackward<'_> {
    type Item = io::Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_item().transpose()
    }
}
