//! Applies the tracker's four rules: it sorts the recent events and rows into attempts.
//!
//! Rules 1 and 3 are simple look-ups. Rule 2, which gives each message its stop, has to choose,
//! because a `/btw` can put a stop of its own right beside the one that we want. It chooses so:
//!
//! - A message's *candidates* are the first run of stops after it, and on a host whose events race,
//!   also the last stop before it. A stop that another message has taken is no candidate.
//! - Each candidate gets a [`Fit`], and the best fit wins.
//! - The message with the fewest candidates chooses first, so that it does not lose its only stop
//!   to a message that could have taken another.
//!
//! For example, a retry's message is followed by the stops `error` and `end`. The first is nearer,
//! but the file suggests that a retry is an answer, and that counts for more than distance. So the
//! message gets `end`, and `error` is left to the `/btw` that failed.

use std::cmp::Reverse;
use std::rc::Rc;

use shared_protocol::Stop;

use super::EventOrder;
use crate::conversation::marks::{Mark, RowId};
use crate::session::{Ending, ModelText};

/// One of the events that zot sends for a step, which is one call of the model with its retries.
pub enum StepEvent {
    /// `is_first` holds for the first step after a prompt, and `prompts` go to the model with it.
    Start {
        is_first: bool,
        prompts: Vec<Option<String>>,
    },
    /// The text that the user was shown.
    Message(Rc<String>),
    Stop(Stop),
}

/// A row with text of the model's, which zot has saved lately.
pub struct NewRow {
    pub id: RowId,
    pub text: Rc<String>,
    /// How many of the recent events had come when we read this row. zot saves a row before it
    /// sends the row's events, so none of those earlier events can belong to it.
    pub read_at: usize,
    pub calls_tool: bool,
    /// `Some(false)` if the model went on after this row, `Some(true)` if the row is a retry, and
    /// `None` if the file gives no hint.
    pub looks_like_answer: Option<bool>,
    /// Whether we have stopped waiting for this row's events. A message with the same text can
    /// still claim it (rule 1), but it no longer counts as left over (rule 3).
    pub is_closed: bool,
}

/// The row and the events that belong together, as indices into the tracker's rows and events.
#[derive(Default)]
pub struct Attempt {
    pub row: Option<usize>,
    pub message: Option<usize>,
    pub stop: Option<usize>,
    /// Whether the message has a text that no row has. If the attempt has a row all the same, another
    /// extension rewrote that row (rule 3). If it has none, it is a `/btw` reply (rule 4).
    pub has_unsaved_text: bool,
}

/// Gives one attempt for each message, in their order, and then one for each stop without a message.
pub fn resolve(events: &[StepEvent], rows: &[NewRow], order: EventOrder) -> Vec<Attempt> {
    let mut matcher = Matcher { events, rows, order, attempts: Vec::new() };
    matcher.match_rows_by_text();
    matcher.match_stops();
    matcher.match_left_over_rows();
    matcher.attempts
}

struct Matcher<'a> {
    events: &'a [StepEvent],
    rows: &'a [NewRow],
    order: EventOrder,
    attempts: Vec<Attempt>,
}

/// A message's wish for a stop. The smallest bid is granted first, and fields compare in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bid {
    candidate_count: usize,
    fit: Fit,
    attempt: usize,
}

/// How well a stop suits a message. Smaller is better, and a field counts only if all fields above
/// it are equal.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    file_hint: FileHint,
    /// How many events and rows the stop is away from the message.
    distance: usize,
    /// A stop that we pass over is left without a text. That is usual for a failure and rare for
    /// an answer, so the message takes the answer's stop.
    is_no_answer: bool,
    /// The stop's index. The later stop wins a tie, since a stop usually follows its message.
    stop: Reverse<usize>,
}

/// How a stop compares with [`NewRow::looks_like_answer`], from best to worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum FileHint {
    Agrees,
    Absent,
    Disagrees,
}

impl Matcher<'_> {
    /// Rule 1. If several rows have the text, the oldest one that still awaits its events gets it.
    fn match_rows_by_text(&mut self) {
        for (index, event) in self.events.iter().enumerate() {
            let StepEvent::Message(text) = event else { continue };
            let row = self
                .free_rows(index)
                .filter(|&row| self.rows[row].text.trim() == text.trim())
                .min_by_key(|&row| self.rows[row].is_closed);
            self.attempts.push(Attempt { row, message: Some(index), ..Attempt::default() });
        }
    }

    /// Rule 2. A stop that is taken changes the other messages' candidates, so all bid again.
    fn match_stops(&mut self) {
        while let Some(bid) = (0..self.attempts.len()).filter_map(|index| self.bid(index)).min() {
            let Reverse(stop) = bid.fit.stop;
            self.attempts[bid.attempt].stop = Some(stop);
        }
    }

    /// Rules 3 and 4. A message that finds no row here either is a `/btw` reply.
    fn match_left_over_rows(&mut self) {
        for (index, event) in self.events.iter().enumerate() {
            let left_over = self.free_rows(index).find(|&row| !self.rows[row].is_closed);
            let owner = self
                .attempts
                .iter_mut()
                .find(|attempt| attempt.message == Some(index) || attempt.stop == Some(index));
            match (event, owner) {
                (StepEvent::Message(text), Some(owner))
                    if owner.row.is_none() && !text.is_empty() =>
                {
                    owner.row = left_over;
                    owner.has_unsaved_text = true;
                }
                (StepEvent::Stop(_), None) => {
                    let silent =
                        Attempt { row: left_over, stop: Some(index), ..Attempt::default() };
                    self.attempts.push(silent);
                }
                _ => {}
            }
        }
    }

    /// Gives `None` if the attempt has its stop already, or has no candidate.
    fn bid(&self, index: usize) -> Option<Bid> {
        let attempt = &self.attempts[index];
        if attempt.stop.is_some() {
            return None;
        }
        let message = attempt.message?;
        let row = attempt.row.map(|row| &self.rows[row]);
        let candidates = self.candidates(message, row);
        let fit = candidates.iter().map(|&stop| self.fit(stop, message, row)).min()?;
        Some(Bid { candidate_count: candidates.len(), fit, attempt: index })
    }

    fn candidates(&self, message: usize, row: Option<&NewRow>) -> Vec<usize> {
        let is_stop = |&index: &usize| matches!(self.events[index], StepEvent::Stop(_));
        let is_free_stop = |index: &usize| {
            is_stop(index) && self.attempts.iter().all(|attempt| attempt.stop != Some(*index))
        };
        let mut candidates: Vec<_> = (message..self.events.len())
            .skip_while(|index| !is_free_stop(index))
            .take_while(is_stop)
            .filter(is_free_stop)
            .collect();
        if self.order == EventOrder::Racing {
            let earliest = row.map_or(0, |row| row.read_at);
            candidates.extend((earliest..message).rfind(is_free_stop));
        }
        candidates
    }

    fn fit(&self, stop: usize, message: usize, row: Option<&NewRow>) -> Fit {
        let is_answer = self.events[stop].ending().is_some_and(Ending::is_answer);
        let file_hint = match row.and_then(|row| row.looks_like_answer) {
            Some(expected) if expected == is_answer => FileHint::Agrees,
            Some(_) => FileHint::Disagrees,
            None => FileHint::Absent,
        };
        // A stop that is the first event after the row was saved is as near as a stop can be.
        let came_with_row = row.is_some_and(|row| row.read_at == stop);
        let distance =
            if came_with_row { 0 } else { self.moment(stop).abs_diff(self.moment(message)) };
        Fit { file_hint, distance, is_no_answer: !is_answer, stop: Reverse(stop) }
    }

    /// How many events and rows came before `event`. We have no clock, so this stands for its time.
    fn moment(&self, event: usize) -> usize {
        event + self.rows.iter().filter(|row| row.read_at <= event).count()
    }

    /// The rows that were read before `event` came and that no attempt has, oldest first.
    fn free_rows(&self, event: usize) -> impl Iterator<Item = usize> {
        let is_free = |row| self.attempts.iter().all(|attempt| attempt.row != Some(row));
        (0..self.rows.len()).filter(move |&row| self.rows[row].read_at <= event && is_free(row))
    }
}

impl StepEvent {
    /// Gives `None` unless this is a stop.
    fn ending(&self) -> Option<Ending> {
        let Self::Stop(stop) = self else { return None };
        Some(match stop {
            Stop::End => Ending::Finished,
            Stop::Length => Ending::Length,
            Stop::ToolUse => Ending::Narration,
            Stop::Error | Stop::Aborted => Ending::Interrupted,
        })
    }
}

impl Attempt {
    pub fn first_event(&self) -> Option<usize> {
        self.message.into_iter().chain(self.stop).min()
    }

    /// The text that the user saw, if there was one. Until its stop comes, it counts as narration.
    pub fn text(&self, events: &[StepEvent]) -> Option<ModelText> {
        let StepEvent::Message(text) = &events[self.message?] else { return None };
        let ending = self.stop.and_then(|stop| events[stop].ending()).unwrap_or(Ending::Narration);
        ModelText::of(text.clone(), ending)
    }

    /// The mark for this attempt's `row`. While the attempt has no stop, it ends as `without_stop`.
    pub fn mark(&self, events: &[StepEvent], row: &NewRow, without_stop: Ending) -> Mark {
        let Some(text) = self.text(events) else { return Mark::HIDDEN };
        let ending = match self.stop {
            // The tool call in the row already shows that it is narration, so no mark need say it.
            _ if row.calls_tool => Ending::default(),
            Some(_) => text.ending,
            None => without_stop,
        };
        let shown = self.has_unsaved_text.then(|| text.markdown.to_string());
        Mark { ending, shown }
    }
}
