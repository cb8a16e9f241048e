//! Matches events to the rows that zot adds to the session file. zot saves a message before it
//! sends the event, so an event with no new row is a `/btw` reply, and one whose new row reads
//! otherwise was rewritten.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use shared_protocol::cli::log;
use shared_protocol::disk::FileError;

use super::MarkedFile;
use super::marks::{self, Mark, Marks, RowId};
use crate::session::locate::{SessionFile, short_hash};
use crate::session::{Message, MessagesBackward, Role};

/// More than zot can write while one event is on its way.
const MOST_UNCLAIMED: usize = 256;

pub(super) struct Filed {
    pub session: SessionFile,
    state: PathBuf,
    /// Rows before this offset have been seen, or are older than this process.
    cursor: u64,
    /// New rows of the model for which no event has come.
    unclaimed: VecDeque<Row>,
    has_claimed: bool,
    /// Marks that the disk refused.
    unsaved: Marks,
}

pub(super) struct Row {
    pub id: RowId,
    text_hash: String,
    /// The mark that was last saved for it.
    saved: Mark,
}

impl Row {
    fn of(message: &Message) -> Self {
        Self { id: RowId::of(message), text_hash: hash(&message.text), saved: Mark::default() }
    }

    pub fn has(&self, text_hash: &str) -> bool {
        self.text_hash == text_hash
    }
}

pub(super) fn hash(text: &str) -> String {
    short_hash(&[text.trim().as_bytes()])
}

impl Filed {
    /// `is_new` says that events are still to come for all that the file holds.
    pub fn new(session: SessionFile, state: &Path, is_new: bool) -> Self {
        let cursor =
            if is_new { 0 } else { session.path.metadata().map_or(0, |metadata| metadata.len()) };
        Self {
            session,
            state: state.into(),
            cursor,
            unclaimed: VecDeque::new(),
            has_claimed: false,
            unsaved: Marks::default(),
        }
    }

    pub fn read_new_rows(&mut self) {
        let Ok(mut messages) = MessagesBackward::open(&self.session.path, self.cursor..u64::MAX)
        else {
            return;
        };
        let said =
            messages.by_ref().map_while(Result::ok).filter(|message| message.role != Role::Prompt);
        let rows: Vec<_> = said.take(MOST_UNCLAIMED).map(|message| Row::of(&message)).collect();
        self.cursor = messages.read_up_to.unwrap_or(self.cursor);
        self.unclaimed.extend(rows.into_iter().rev());
        self.unclaimed.drain(..self.unclaimed.len().saturating_sub(MOST_UNCLAIMED));
    }

    pub fn unclaimed(&self) -> usize {
        self.unclaimed.len()
    }

    /// The oldest new row that holds exactly this text.
    pub fn claim_exact(&mut self, text_hash: &str) -> Option<Row> {
        let place = self.unclaimed.iter().position(|row| row.has(text_hash));
        let row = match place {
            Some(place) => self.unclaimed.remove(place),
            // A quick model's first row may have landed before this process first looked.
            None if self.has_claimed || !self.unclaimed.is_empty() => None,
            None => self.last_row().filter(|row| row.has(text_hash)),
        };
        self.has_claimed |= row.is_some();
        row
    }

    pub fn claim_oldest(&mut self) -> Option<Row> {
        self.unclaimed.pop_front().inspect(|_| self.has_claimed = true)
    }

    /// Marks the oldest `count` new rows as hidden, until an event claims them.
    pub fn hide_unclaimed(&mut self, count: usize) {
        let mut rows = std::mem::take(&mut self.unclaimed);
        for row in rows.iter_mut().take(count) {
            self.save(row, Mark::HIDDEN);
        }
        self.unclaimed = rows;
    }

    /// Takes the new rows as they stand: no event is to come for them.
    pub fn release_unclaimed(&mut self) {
        self.unclaimed.clear();
    }

    /// Writes only a mark that differs from the row's last.
    pub fn save(&mut self, row: &mut Row, mark: Mark) {
        if mark == row.saved {
            return;
        }
        let path = marks::path(&self.state, &self.session);
        self.unsaved.0.remove(&row.id);
        if let Err(cause) = marks::append(&path, row.id.clone(), mark.clone()) {
            log(FileError::new("write", &path, cause));
            self.unsaved.0.insert(row.id.clone(), mark.clone());
        }
        row.saved = mark;
    }

    /// The file under its saved marks, then `pending` ones. Rows that still await their event
    /// are hidden: another extension may be about to redact them.
    pub fn snapshot(&self, pending: Vec<(RowId, Mark)>) -> Result<MarkedFile, FileError> {
        let mut file = MarkedFile::load(&self.session, &self.state, self.cursor)?;
        file.marks.0.extend(self.unsaved.0.clone());
        file.marks.0.extend(pending);
        file.marks.0.extend(self.unclaimed.iter().map(|row| (row.id.clone(), Mark::HIDDEN)));
        Ok(file)
    }

    fn last_row(&self) -> Option<Row> {
        let mut messages =
            MessagesBackward::open(&self.session.path, 0..self.cursor).ok()?.map_while(Result::ok);
        messages
            .next()
            .filter(|message| message.role != Role::Prompt)
            .map(|message| Row::of(&message))
    }
}
