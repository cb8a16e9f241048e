//! One session file, read from its end, so that the cost does not depend on its length.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use extension_kit::disk::{self, FileError, SessionMeta};

use super::backward::LinesBackward;
use super::row::{CallMatcher, MESSAGE_START, Row, StoredMessage, TOOL_OUTPUT_START};
use super::{Ending, Entry, StoredEntry};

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

    pub fn failure(&self, cause: io::Error) -> FileError {
        FileError::new("read", &self.path, cause)
    }

    pub fn len(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn entries(&self, bytes: Range<u64>, calls: Calls) -> EntriesBackward<'_> {
        EntriesBackward {
            is_from_start: bytes.start == 0,
            read_up_to: bytes.end,
            position: bytes.end,
            lines: LinesBackward::new(&self.file, bytes),
            matcher: (calls == Calls::Read).then(CallMatcher::default),
            repeated: Vec::new(),
            ready: Vec::new(),
            has_newer_text: false,
            has_skipped: false,
        }
    }

    pub fn last_message(&self) -> Option<StoredEntry> {
        self.entries(0..self.len().ok()?, Calls::Skip).next()?.ok()
    }

    /// The last title that was given within `bytes`, and the models that wrote the messages there.
    pub fn title_and_models(&self, bytes: Range<u64>) -> io::Result<(Option<String>, Vec<String>)> {
        let mut lines = LinesBackward::new(&self.file, 0..bytes.end);
        let (mut title, mut models, mut has_written) = (None, Vec::new(), false);
        while let Some((start, line)) = lines.next_line()? {
            let is_within = start >= bytes.start;
            if line.starts_with(MESSAGE_START) {
                has_written |= is_within;
                continue;
            }
            match Row::parse(line) {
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calls {
    Read,
    #[default]
    Skip,
}

/// What was said and done, newest first.
pub struct EntriesBackward<'a> {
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
    ready: Vec<StoredEntry>,
    /// Whether the message that was given last is the model's.
    has_newer_text: bool,
    /// Whether a row on the way could not be read.
    pub has_skipped: bool,
}

impl EntriesBackward<'_> {
    fn next_item(&mut self) -> io::Result<Option<StoredEntry>> {
        while self.ready.is_empty() {
            let Some((start, line)) = self.lines.next_line()? else {
                let Some(message) = self.repeated.pop() else { break };
                self.make_ready(message);
                continue;
            };
            self.position = start;
            let lacks_newline = start + line.len() as u64 == self.read_up_to;
            if self.matcher.is_none() && !lacks_newline && line.starts_with(TOOL_OUTPUT_START) {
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

    fn make_ready(&mut self, mut stored: StoredMessage) {
        let calls = self.matcher.as_mut().map(|matcher| matcher.calls_in(&mut stored));
        self.ready = calls.unwrap_or_default();
        let Some(mut item) = stored.into_visible() else { return };
        let mut place = self.ready.len();
        if let Entry::ModelText(text) = &mut item.entry {
            // A tool that the provider runs can be part of an answer, unless the model goes on.
            if item.ends_in_provider_tool && self.has_newer_text {
                text.ending = Ending::Narration;
            }
            if text.ending == Ending::Narration {
                place = 0;
            }
        }
        self.has_newer_text = matches!(item.entry, Entry::ModelText(_));
        self.ready.insert(place, item);
    }
}

impl Iterator for EntriesBackward<'_> {
    type Item = io::Result<StoredEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_item().transpose()
    }
}
