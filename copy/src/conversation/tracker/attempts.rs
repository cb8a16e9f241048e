//! The tracker's four rules, as a function from events and rows to attempts.

use std::cmp::Reverse;
use std::rc::Rc;

use shared_protocol::Stop;

use crate::conversation::marks::{Mark, RowId};
use crate::session::{Ending, Text};

pub enum Event {
    Start { is_first: bool, prompts: Vec<String> },
    Message(Rc<String>),
    Stop(Stop),
}

/// A row with text of the model.
pub struct NewRow {
    pub id: RowId,
    pub text: Rc<String>,
    /// How many of the recent events had come when it was read.
    pub read_at: usize,
    pub calls_tool: bool,
    /// What the file suggests: no if the model went on after it, and yes if it is a retry.
    pub is_answer: Option<bool>,
    /// No event is expected for it, so only rule 1 can give it one.
    pub is_closed: bool,
}

/// The events and the row that belong together, by their indices.
#[derive(Default)]
pub struct Attempt {
    pub row: Option<usize>,
    pub message: Option<usize>,
    pub stop: Option<usize>,
    pub is_rewritten: bool,
}

/// One attempt for each message, in their order, and then one for each stop without a message.
pub fn resolve(events: &[Event], rows: &[NewRow], in_order: bool) -> Vec<Attempt> {
    let mut attempts: Vec<Attempt> = Vec::new();
    // Rule 1.
    for (index, event) in events.iter().enumerate() {
        let Event::Message(text) = event else { continue };
        let same_text =
            free_rows(&attempts, rows, index).filter(|&row| rows[row].text.trim() == text.trim());
        let row = same_text.min_by_key(|&row| rows[row].is_closed);
        attempts.push(Attempt { row, message: Some(index), ..Attempt::default() });
    }
    // Rule 2. The message with the fewest stops to choose from chooses first.
    loop {
        let choices = attempts.iter().enumerate().filter_map(|(index, attempt)| {
            let message = attempt.message.filter(|_| attempt.stop.is_none())?;
            let row = attempt.row.map(|row| &rows[row]);
            let earliest = if in_order { message } else { row.map_or(0, |row| row.read_at) };
            let stops = free_stops_near(message, earliest, events, &attempts);
            let fits = stops.iter().map(|&stop| (Fit::of(stop, message, row, events, rows), stop));
            Some((stops.len(), fits.min()?, index))
        });
        let Some((_, (_, stop), index)) = choices.min() else { break };
        attempts[index].stop = Some(stop);
    }
    // Rule 3.
    for (index, event) in events.iter().enumerate() {
        let left_over = free_rows(&attempts, rows, index).find(|&row| !rows[row].is_closed);
        let owner = attempts
            .iter_mut()
            .find(|attempt| [attempt.message, attempt.stop].contains(&Some(index)));
        match (event, owner) {
            (Event::Message(text), Some(owner)) if owner.row.is_none() && !text.is_empty() => {
                (owner.row, owner.is_rewritten) = (left_over, true);
            }
            (Event::Stop(_), None) => {
                attempts.push(Attempt { row: left_over, stop: Some(index), ..Attempt::default() });
            }
            _ => {}
        }
    }
    attempts
}

/// How well a stop suits a message. The fields count in their order, and less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// With what the file suggests: -1 if it agrees, and 0 if the file suggests nothing.
    disagreement: i8,
    distance: usize,
    /// A stop without any text is more often a failure than an empty reply.
    is_failure: bool,
    /// Of two stops that are as near, the later one.
    position: Reverse<usize>,
}

impl Fit {
    fn of(
        stop: usize,
        message: usize,
        row: Option<&NewRow>,
        events: &[Event],
        rows: &[NewRow],
    ) -> Self {
        let is_answer = ending(&events[stop]).is_some_and(Ending::is_answer);
        let expected = row.and_then(|row| row.is_answer);
        // A row that was read in between also sets two events apart.
        let place = |event| event + rows.iter().filter(|row| row.read_at <= event).count();
        let came_with_row = row.is_some_and(|row| row.read_at == stop);
        Self {
            disagreement: expected.map_or(0, |expected| if expected == is_answer { -1 } else { 1 }),
            distance: if came_with_row { 0 } else { place(stop).abs_diff(place(message)) },
            is_failure: !is_answer,
            position: Reverse(stop),
        }
    }
}

/// The rows that were read before `event` came, and that no attempt has.
fn free_rows(attempts: &[Attempt], rows: &[NewRow], event: usize) -> impl Iterator<Item = usize> {
    let is_free = |row| attempts.iter().all(|attempt| attempt.row != Some(row));
    (0..rows.len()).filter(move |&row| rows[row].read_at <= event && is_free(row))
}

/// The first run of free stops after `message`, and the last one between `earliest` and it.
fn free_stops_near(
    message: usize,
    earliest: usize,
    events: &[Event],
    attempts: &[Attempt],
) -> Vec<usize> {
    let is_stop = |&index: &usize| matches!(events[index], Event::Stop(_));
    let is_free = |index: &usize| {
        is_stop(index) && attempts.iter().all(|attempt| attempt.stop != Some(*index))
    };
    let after = (message..events.len()).skip_while(|index| !is_free(index)).take_while(is_stop);
    let before = (earliest..message).rfind(is_free);
    after.filter(is_free).chain(before).collect()
}

fn ending(stop: &Event) -> Option<Ending> {
    let Event::Stop(stop) = stop else { return None };
    Some(match stop {
        Stop::End => Ending::Finished,
        Stop::Length => Ending::Length,
        Stop::ToolUse => Ending::Narration,
        Stop::Error | Stop::Aborted => Ending::Interrupted,
    })
}

impl Attempt {
    pub fn first_event(&self) -> Option<usize> {
        self.message.into_iter().chain(self.stop).min()
    }

    /// What the user saw, if anything.
    pub fn text(&self, events: &[Event]) -> Option<Text> {
        let Event::Message(text) = &events[self.message?] else { return None };
        let ending = self.stop.and_then(|stop| ending(&events[stop])).unwrap_or(Ending::Narration);
        Text::of(text.clone(), ending)
    }

    /// The mark for its `row`. `unstopped` is the ending while there is no stop.
    pub fn mark(&self, events: &[Event], row: &NewRow, unstopped: Ending) -> Mark {
        let Some(text) = self.text(events) else { return Mark::HIDDEN };
        let ending = match self.stop {
            // Such a row says for itself that it is narration.
            _ if row.calls_tool => Ending::default(),
            Some(_) => text.ending,
            None => unstopped,
        };
        let shown = self.is_rewritten.then(|| text.markdown.to_string());
        Mark { ending, shown }
    }
}
