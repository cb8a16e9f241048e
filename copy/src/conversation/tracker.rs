//! Works out what happened to each text of the model. Events and new rows of the session file go
//! in, and marks come out. There is no I/O here.
//!
//! Each attempt of the model can leave three things: a row in the file, a message event and a
//! stop event. zot links none of them, and a `/btw` sends the same events at the same time, but
//! saves no row. A row is always saved before its events are sent. So:
//!
//! 1. A message belongs to the row that has its text.
//! 2. A message's stop is the nearest one: after it or, on older hosts, just before it. Where the
//!    file shows how the attempt ended, a stop that agrees with the file is preferred.
//! 3. If a row is left over, a message without a row is what another extension rewrote it to,
//!    and a stop without a message means that another extension blocked it.
//! 4. Any other message is a `/btw` reply.
//!
//! A later event can change an earlier conclusion, so the rules are applied afresh to all recent
//! events each time. Those are retired when a new step starts and nothing is still on its way.

mod attempts;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use shared_protocol::EventKind;

use self::attempts::{Attempt, Event, NewRow};
use super::marks::{Mark, RowId};
use crate::session::{Ending, Entry, Item, Text, prompt};

/// More than zot can write while one event is on its way.
pub const MAX_ROWS: usize = 256;
/// No step of zot's has this many; a broken host's must not pile up.
const MAX_EVENTS: usize = 64;

#[derive(Default)]
pub struct Tracker {
    events: Vec<Event>,
    rows: Vec<NewRow>,
    /// What the rules make of `events` and `rows`.
    attempts: Vec<Attempt>,
    has_had_events: bool,
    /// Whether the newest row looked like an answer, so that another text now would be a retry.
    follows_answer: bool,
    /// Prompts that the next step takes to the model.
    submitted: Vec<String>,
    /// What the retired events told, oldest first.
    history: Vec<Entry>,
    last_btw: Option<Text>,
}

impl Tracker {
    /// Starts behind the `last` message of a file. A quick model may have saved that one before
    /// we first looked, so its events can still come.
    pub fn after(last: Option<&Item>) -> Self {
        let mut tracker = Self::default();
        if let Some(last) = last {
            tracker.add_row(last);
        }
        if let Some(row) = tracker.rows.last_mut() {
            row.is_closed = true;
        }
        tracker
    }

    pub fn add_row(&mut self, item: &Item) {
        let Entry::Text(text) = &item.entry else {
            self.follows_answer = false;
            return;
        };
        let calls_tool = text.ending == Ending::Narration;
        let is_answer = !calls_tool && !item.ends_in_provider_tool;
        let is_retry = std::mem::replace(&mut self.follows_answer, is_answer);
        // Attempts point into the rows, so none can be dropped here to make room.
        if self.rows.len() >= 4 * MAX_ROWS {
            return;
        }
        if let Some(failed) = self.rows.last_mut().filter(|_| is_retry) {
            failed.is_answer = Some(false);
        }
        self.rows.push(NewRow {
            id: RowId::of(item),
            text: text.markdown.clone(),
            read_at: self.events.len(),
            calls_tool,
            is_answer: if calls_tool { Some(false) } else { is_retry.then_some(true) },
            is_closed: false,
        });
    }

    /// Gives the marks of recent rows. `in_order` says that the host's events never overtake
    /// each other.
    pub fn observe(&mut self, event: EventKind, in_order: bool) -> Vec<(RowId, Mark)> {
        let event = match event {
            EventKind::UserPromptSubmit { text, queued } => {
                // What was still queued when the last turn ended has been dropped.
                self.submitted.retain(|_| queued);
                self.submitted.extend(prompt::as_typed(text));
                return Vec::new();
            }
            EventKind::TurnStart { step } => {
                Event::Start { is_first: step <= 1, prompts: std::mem::take(&mut self.submitted) }
            }
            EventKind::AssistantMessage { text } => Event::Message(text.into()),
            EventKind::TurnEnd { stop } => Event::Stop(stop),
            _ => return Vec::new(),
        };
        self.events.push(event);
        self.has_had_events = true;
        self.attempts = attempts::resolve(&self.events, &self.rows, in_order);
        let marks = self.marks(Ending::Finished, &Mark::default());
        if self.is_complete(in_order) || self.events.len() == MAX_EVENTS {
            self.retire();
        }
        marks
    }

    /// Forgets what the events told. The rows keep their marks.
    pub fn clear(&mut self) {
        self.retire();
        (self.history, self.last_btw) = (Vec::new(), None);
    }

    /// Marks that hold only until the next event. A text without a stop is no answer yet, and a
    /// row without any event is hidden, since its message may turn out to be a redaction.
    pub fn pending_marks(&self) -> HashMap<RowId, Mark> {
        // Some hosts send no events of turns at all.
        let awaited = if self.has_had_events { Mark::HIDDEN } else { Mark::default() };
        self.marks(Ending::Narration, &awaited).into_iter().collect()
    }

    /// The conversation as the events told it, oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        self.history.iter().cloned().chain(self.recent_entries()).collect()
    }

    /// The last answer that has no row.
    pub fn last_btw(&self) -> Option<Text> {
        let rowless = self.attempts.iter().rev().filter(|attempt| attempt.row.is_none());
        let mut texts = rowless.filter_map(|attempt| attempt.text(&self.events));
        texts.find(|text| text.ending.is_answer()).or_else(|| self.last_btw.clone())
    }

    /// `unstopped` is the ending of a text without a stop, and `awaited` the mark of a row
    /// without any event.
    fn marks(&self, unstopped: Ending, awaited: &Mark) -> Vec<(RowId, Mark)> {
        let mark = |(index, row): (usize, &NewRow)| {
            let mark = match self.attempts.iter().find(|attempt| attempt.row == Some(index)) {
                None if row.is_closed => return None,
                None => awaited.clone(),
                Some(attempt) => attempt.mark(&self.events, row, unstopped),
            };
            Some((row.id.clone(), mark))
        };
        self.rows.iter().enumerate().filter_map(mark).collect()
    }

    /// Whether a step has just started, and no earlier attempt can get another event.
    fn is_complete(&self, in_order: bool) -> bool {
        let may_get_more = |attempt: &Attempt| match (attempt.message, attempt.stop) {
            // The start may have overtaken this stop's message.
            (None, Some(stop)) => !in_order && stop + 2 == self.events.len(),
            (_, stop) => stop.is_none(),
        };
        matches!(self.events.last(), Some(Event::Start { .. }))
            && !self.attempts.iter().any(may_get_more)
    }

    /// Moves the recent events into the history.
    fn retire(&mut self) {
        self.last_btw = self.last_btw();
        self.history.extend(self.recent_entries());
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.row));
        for attempt in attempts {
            let Some(row) = attempt.row else { continue };
            if attempt.message.is_some() && !attempt.is_rewritten {
                self.rows.remove(row);
            } else {
                // Rule 3 is wrong if we are behind the file. Then rule 1 can still correct it.
                self.rows[row].is_closed = true;
            }
        }
        self.rows.drain(..self.rows.len().saturating_sub(MAX_ROWS));
        for row in &mut self.rows {
            row.read_at = 0;
        }
        self.events.clear();
    }

    fn recent_entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (index, event) in self.events.iter().enumerate() {
            let starting_here =
                self.attempts.iter().filter(|attempt| attempt.first_event() == Some(index));
            entries.extend(
                starting_here.filter_map(|attempt| attempt.text(&self.events)).map(Entry::Text),
            );
            let Event::Start { is_first, prompts } = event else { continue };
            // Only a queued prompt makes the model go on after an answer.
            let last = entries.last().or(self.history.last());
            let is_queued = matches!(last, Some(Entry::Text(text)) if text.ending.is_answer());
            if prompts.is_empty() && (*is_first || is_queued) {
                entries.push(Entry::Prompt(String::new()));
            }
            entries.extend(prompts.iter().cloned().map(Entry::Prompt));
        }
        entries
    }
}
