//! One session file, read from its end, so that the cost does not depend on its length.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use extension_kit::disk::{self, FileError, SessionMeta};

use super::backward::LinesBackward;
use super::row::{CallMatcher, MESSAGE_START, Row, StoredMessage, TOOL_OUTPUT_START};
use super::{Ending, Entry, StoredEntry};

/// An open session file. It stays readable when the file is deleted or renamed.
pub struct SessionFile {
    pub path: PathBuf,
    pub meta: SessionMeta,
    file: File,
}

impl SessionFile {
    /// Gives `None` if `path` is not a readable session.
    pub fn open(path: PathBuf) -> Option<Self> {
        Some(Self { meta: SessionMeta::read(&path)?, file: disk::open_regular(&path).ok()?, path })
    }

    pub fn failure(&self, cause: io::Error) -> FileError {
        FileError::new("read", &self.path, cause)
    }

    pub fn len(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    /// The entries of the rows within `bytes`, newest first.
    pub fn entries(&self, bytes: Range<u64>, calls: Calls) -> EntriesBackward<'_> {
        EntriesBackward {
            is_from_start: bytes.start == 0,
            read_up_to: bytes.end,
            position: bytes.end,
            lines: LinesBackward::new(&self.file, bytes),
            matcher: (calls != Calls::Skip).then(CallMatcher::default),
            calls,
            repeated: Vec::new(),
            ready: Vec::new(),
            has_newer_text: false,
            has_skipped: false,
        }
    }

    /// Whether anything was said or run in this session.
    pub fn has_entries(&self) -> bool {
        let mut entries = self.entries(0..self.len().unwrap_or(0), Calls::OfModelAndUser);
        matches!(entries.next(), Some(Ok(_)))
    }

    /// The last prompt or text of the model's.
    pub fn last_message(&self) -> Option<StoredEntry> {
        self.entries(0..self.len().ok()?, Calls::Skip).next()?.ok()
    }

    /// The last title that zot gave within `bytes`, and the models that wrote the messages there.
    pub fn title_and_models(&self, bytes: Range<u64>) -> io::Result<(Option<String>, Vec<String>)> {
        // The first of those models may have been chosen long before `bytes`.
        let mut lines = LinesBackward::new(&self.file, 0..bytes.end);
        let mut title = None;
        let mut models = Vec::new();
        // A model that the user switched to and away from without a message is not worth naming.
        let mut has_passed_message = false;
        while let Some((start, line)) = lines.next_line()? {
            let is_within = start >= bytes.start;
            if line.starts_with(MESSAGE_START) {
                has_passed_message |= is_within;
                continue;
            }
            match Row::parse(line) {
                Row::Title(given) if is_within => title = title.or(Some(given)),
                Row::Model(model) => {
                    if has_passed_message && !models.contains(&model) {
                        models.insert(0, model);
                    }
                    has_passed_message = false;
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

/// Which tool calls to read. Their results are most of a session's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calls {
    #[default]
    Skip,
    OfModel,
    /// Also the commands that the user ran with `!`.
    OfModelAndUser,
}

/// What was said and done, newest first.
pub struct EntriesBackward<'a> {
    lines: LinesBackward<'a>,
    calls: Calls,
    /// Whether the bytes that we read reach back to the start of the file.
    is_from_start: bool,
    /// Where to go on reading once the file has grown. That is the end of the bytes, unless their
    /// last row is incomplete because zot is still writing it.
    pub read_up_to: u64,
    /// Where the row starts that was read last.
    pub position: u64,
    matcher: Option<CallMatcher>,
    /// The messages that a compaction row repeats. We give them only if the file turns out to have
    /// no messages before that row, since they would otherwise appear twice.
    repeated: Vec<StoredMessage>,
    /// The entries of the row that was read last, oldest first.
    ready: Vec<StoredEntry>,
    /// Whether the next message in the file, which we have given already, is a text of the model's.
    has_newer_text: bool,
    /// Whether a row on the way could not be read.
    pub has_skipped: bool,
}

impl EntriesBackward<'_> {
    fn next_entry(&mut self) -> io::Result<Option<StoredEntry>> {
        while self.ready.is_empty() {
            let Some((start, line)) = self.lines.next_line()? else {
                let Some(message) = self.repeated.pop() else { break };
                self.make_ready(message);
                continue;
            };
            self.position = start;
            let lacks_newline = start + line.len() as u64 == self.read_up_to;
            // Skip a tool's output without parsing it, unless it may be half written.
            if self.calls == Calls::Skip && !lacks_newline && line.starts_with(TOOL_OUTPUT_START) {
                continue;
            }
            match Row::parse(line) {
                Row::Message(message) => {
                    self.repeated.clear();
                    self.make_ready(message);
                }
                Row::Compaction(messages) if self.is_from_start => self.repeated = messages,
                Row::Unreadable => {
                    if lacks_newline {
                        self.read_up_to = self.position;
                    }
                    self.has_skipped = true;
                }
                _ => {}
            }
        }
        Ok(self.ready.pop())
    }

    fn make_ready(&mut self, mut message: StoredMessage) {
        if message.is_user_command() {
            if self.calls == Calls::OfModelAndUser {
                self.ready.extend(message.into_user_command());
            }
            return;
        }
        if let Some(matcher) = &mut self.matcher {
            self.ready = matcher.calls_in(&mut message);
        }
        let Some(mut stored) = message.into_prompt_or_text() else { return };
        // Narration stands before the calls of its row. An answer stands after them, since those
        // are calls that the provider ran on the way to it.
        let mut place = self.ready.len();
        if let Entry::ModelText(text) = &mut stored.entry {
            // If the model went on after the provider's tool, then this text was no answer after all.
            if stored.ends_in_provider_tool && self.has_newer_text {
                text.ending = Ending::Narration;
            }
            if text.ending == Ending::Narration {
                place = 0;
            }
        }
        self.has_newer_text = matches!(stored.entry, Entry::ModelText(_));
        self.ready.insert(place, stored);
    }
}

impl Iterator for EntriesBackward<'_> {
    type Item = io::Result<StoredEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().transpose()
    }
}
