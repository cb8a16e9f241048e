//! Works out what happened to each text of the model's. Events and new rows of the session file go
//! in, and marks come out. There is no I/O here.
//!
//! The file alone would mislead us. It stores an aborted text just like a finished one, and it keeps
//! the original of a text that another extension redacted. Only zot's events tell the difference.
//!
//! Each *attempt* of the model to reply can leave three things: a *row* in the file, a *message*
//! event with the text that the user saw, and a *stop* event that says how it ended. zot links none
//! of them. A `/btw` sends the same events at the same time, but saves no row. What we can rely on
//! is that a row is saved before its events are sent. So we link them by four rules:
//!
//! 1. A message belongs to the row that has its text.
//! 2. A message's stop is the nearest one: after it or, on older hosts, just before it. Where the
//!    file shows how the attempt ended, a stop that agrees with the file is preferred.
//! 3. If a row is left over, a message without a row is what another extension rewrote it to,
//!    and a stop without a message means that another extension blocked it.
//! 4. Any other message is a `/btw` reply.
//!
//! # Example
//!
//! The model reads a file while the user asks a `/btw` question. Then the user aborts the answer,
//! from which another extension has removed a password.
//!
//! ```text
//! What comes in                       What we conclude
//! row A    "Let me look." + a call
//! message  "Let me look."             It has the text of row A (rule 1).
//! stop     tool_use                   It ends that message (rule 2).
//! message  "It is a cache."           No row is left over, so it is a /btw reply (rule 4).
//! stop     end                        It ends the /btw reply (rule 2).
//! row B    "Log in with hunter2"
//! message  "Log in with [redacted]"   Row B is left over, so this is its rewrite (rule 3).
//! stop     aborted                    It ends that message (rule 2).
//! ```
//!
//! Row A gets the default mark, since it is right as it stands. Row B gets
//! `Mark { ending: Interrupted, shown: "Log in with [redacted]" }`, and [`Tracker::last_btw`] is
//! "It is a cache."
//!
//! A later event can change an earlier conclusion, so the rules are applied afresh to all recent
//! events each time. When a new step starts and no attempt is still waiting for an event, the recent
//! events are *retired*: their texts move into the history, and the events are forgotten.

mod attempts;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use shared_protocol::EventKind;

use self::attempts::{Attempt, NewRow, StepEvent};
use super::marks::{Mark, RowId};
use crate::session::{Ending, Entry, ModelText, StoredEntry, prompt};

/// How many rows may wait for their events. zot cannot write this many while one event is on its way.
pub const MAX_ROWS: usize = 256;
/// Rows are cut back to [`MAX_ROWS`] only when events are retired, so a host that sends no events
/// would pile them up. This bounds them, and is far more than any other host reaches between two cuts.
const MAX_ROWS_WITHOUT_EVENTS: usize = 4 * MAX_ROWS;
/// No step of zot's has this many events. The limit keeps a broken host from piling them up.
const MAX_EVENTS: usize = 64;

/// Whether a host's events arrive in the order in which they happened.
#[derive(Clone, Copy, PartialEq)]
pub enum EventOrder {
    Kept,
    /// Older hosts send each event from a thread of its own, so a stop can overtake its message.
    Racing,
}

#[derive(Default)]
pub struct Tracker {
    /// The events that are not retired yet, oldest first.
    events: Vec<StepEvent>,
    /// The rows that an event may still claim, oldest first.
    rows: Vec<NewRow>,
    /// What the rules make of `events` and `rows`.
    attempts: Vec<Attempt>,
    has_had_events: bool,
    /// Whether the newest row looked like an answer. The model goes on after an answer only if
    /// there is a new prompt, so a text that follows it directly is a retry.
    follows_answer: bool,
    /// The prompts that the next step takes to the model. `None` stands for one of zot's own.
    submitted: Vec<Option<String>>,
    /// What the retired events told, oldest first. It stands in for the file if there is none.
    history: Vec<Entry>,
    /// The last `/btw` reply among the retired events.
    last_btw: Option<ModelText>,
}

impl Tracker {
    /// Starts to follow a file that ends with `last`. The events for that row have usually been
    /// sent long ago. But a quick model may have saved it just before we first looked, so a
    /// message with its text can still claim it.
    pub fn after(last: Option<&StoredEntry>) -> Self {
        let mut tracker = Self::default();
        if let Some(last) = last {
            tracker.add_row(last);
        }
        if let Some(row) = tracker.rows.last_mut() {
            row.is_closed = true;
        }
        tracker
    }

    /// Takes a row that zot has added to the file. Call this before [`Self::observe`] for each event.
    pub fn add_row(&mut self, stored: &StoredEntry) {
        let Entry::ModelText(text) = &stored.entry else {
            self.follows_answer = false;
            return;
        };
        let calls_tool = text.ending == Ending::Narration;
        let is_retry = self.follows_answer;
        self.follows_answer = !calls_tool && !stored.ends_in_provider_tool;
        // Attempts hold indices into the rows, so we drop the new row rather than an old one.
        if self.rows.len() >= MAX_ROWS_WITHOUT_EVENTS {
            return;
        }
        if is_retry && let Some(failed) = self.rows.last_mut() {
            failed.looks_like_answer = Some(false);
        }
        self.rows.push(NewRow {
            id: RowId::of(stored),
            text: text.markdown.clone(),
            read_at: self.events.len(),
            calls_tool,
            looks_like_answer: if calls_tool { Some(false) } else { is_retry.then_some(true) },
            is_closed: false,
        });
    }

    /// Takes an event, and gives the marks of the recent rows as they should now be saved.
    pub fn observe(&mut self, event: EventKind, order: EventOrder) -> Vec<(RowId, Mark)> {
        let event = match event {
            EventKind::UserPromptSubmit { text, queued } => {
                // A prompt that is not queued starts a new turn. If earlier prompts are still
                // waiting then, zot dropped them when the last turn was aborted.
                if !queued {
                    self.submitted.clear();
                }
                self.submitted.push(prompt::as_typed(text));
                return Vec::new();
            }
            EventKind::TurnStart { step } => StepEvent::Start {
                is_first: step <= 1,
                prompts: std::mem::take(&mut self.submitted),
            },
            EventKind::AssistantMessage { text } => StepEvent::Message(text.into()),
            EventKind::TurnEnd { stop } => StepEvent::Stop(stop),
            _ => return Vec::new(),
        };
        self.events.push(event);
        self.has_had_events = true;
        self.attempts = attempts::resolve(&self.events, &self.rows, order);
        let marks = self.marks_to_save();
        if self.can_retire(order) || self.events.len() == MAX_EVENTS {
            self.retire();
        }
        marks
    }

    /// Forgets what the events told. The rows keep their marks.
    pub fn clear(&mut self) {
        self.retire();
        self.history.clear();
        self.last_btw = None;
    }

    /// The marks that outlive us. If zot ends before an event comes, that event's row must count as
    /// the file has it: as finished, and with its own text.
    fn marks_to_save(&self) -> Vec<(RowId, Mark)> {
        let without_stop = Ending::Finished;
        let without_events = Mark::default();
        self.marks(without_stop, &without_events)
    }

    /// The marks for a copy that is made now, while events may be on their way. A text without a
    /// stop is no answer yet. A row without any event is hidden, since its message may turn out to
    /// be a redaction.
    pub fn pending_marks(&self) -> HashMap<RowId, Mark> {
        // Some hosts send no events of turns at all, and there every row would stay hidden.
        let without_events = if self.has_had_events { Mark::HIDDEN } else { Mark::default() };
        let without_stop = Ending::Narration;
        self.marks(without_stop, &without_events).into_iter().collect()
    }

    /// The conversation as the events told it, oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        self.history.iter().cloned().chain(self.recent_entries()).collect()
    }

    /// The last answer that has no row (rule 4).
    pub fn last_btw(&self) -> Option<ModelText> {
        let rowless = self.attempts.iter().rev().filter(|attempt| attempt.row.is_none());
        let mut texts = rowless.filter_map(|attempt| attempt.text(&self.events));
        texts.find(|text| text.ending.is_answer()).or_else(|| self.last_btw.clone())
    }

    /// The marks of the recent rows. A text that has no stop yet ends as `without_stop`, and a row
    /// that has no event yet gets the mark `without_events`.
    fn marks(&self, without_stop: Ending, without_events: &Mark) -> Vec<(RowId, Mark)> {
        let mut marks = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let mark = match self.attempts.iter().find(|attempt| attempt.row == Some(index)) {
                Some(attempt) => attempt.mark(&self.events, row, without_stop),
                // A closed row keeps the mark that was saved for it earlier.
                None if row.is_closed => continue,
                None => without_events.clone(),
            };
            marks.push((row.id.clone(), mark));
        }
        marks
    }

    /// Whether a step has just started, and no earlier attempt can get another event.
    fn can_retire(&self, order: EventOrder) -> bool {
        let Some(StepEvent::Start { .. }) = self.events.last() else { return false };
        let start = self.events.len() - 1;
        let is_waiting = |attempt: &Attempt| {
            let Some(stop) = attempt.stop else { return true };
            // Where events race, both this stop and the start may have overtaken the message.
            order == EventOrder::Racing && attempt.message.is_none() && stop + 1 == start
        };
        !self.attempts.iter().any(is_waiting)
    }

    /// Moves the recent events into the history.
    fn retire(&mut self) {
        self.last_btw = self.last_btw();
        self.history.extend(self.recent_entries());
        // Go from the last row to the first, so that removing one shifts no index that we still need.
        let mut attempts = std::mem::take(&mut self.attempts);
        attempts.sort_by_key(|attempt| std::cmp::Reverse(attempt.row));
        for attempt in attempts {
            let Some(row) = attempt.row else { continue };
            if attempt.message.is_some() && !attempt.has_unsaved_text {
                self.rows.remove(row);
            } else {
                // This row was matched by rule 3. That is a mistake if we read the row early, and
                // its own message has yet to come. Keep the row, so that rule 1 can correct it.
                self.rows[row].is_closed = true;
            }
        }
        self.rows.drain(..self.rows.len().saturating_sub(MAX_ROWS));
        for row in &mut self.rows {
            row.read_at = 0;
        }
        self.events.clear();
    }

    /// The prompts and texts of the recent events, oldest first.
    fn recent_entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (index, event) in self.events.iter().enumerate() {
            for attempt in &self.attempts {
                if attempt.first_event() == Some(index) {
                    entries.extend(attempt.text(&self.events).map(Entry::ModelText));
                }
            }
            let StepEvent::Start { is_first, prompts } = event else { continue };
            // Older hosts do not send the prompts, but we can tell where one must have been: before
            // a first step, and wherever the model goes on after an answer.
            let last = entries.last().or(self.history.last());
            let follows_answer =
                matches!(last, Some(Entry::ModelText(text)) if text.ending.is_answer());
            if prompts.is_empty() && (*is_first || follows_answer) {
                entries.push(Entry::Prompt(String::new()));
            }
            entries.extend(prompts.iter().flatten().cloned().map(Entry::Prompt));
        }
        entries
    }
}
