//! Follows zot's events through sessions and steps.

use std::path::Path;
use std::rc::Rc;

use shared_protocol::disk::FileError;
use shared_protocol::disk::inherited_session_file;
use shared_protocol::{Event, EventKind, Stop};

use super::filed::{self, Filed, Row};
use super::marks::Mark;
use super::unfiled::Unfiled;
use super::{Conversation, Ending, Entry, Said, step};
use crate::session::locate::{self, SessionFile};

/// No step of zot's has this many messages or stops; a broken host's must not pile up.
const LONGEST_STEP: usize = 64;

#[derive(Default)]
pub struct Live {
    identity: Identity,
    alias: Option<String>,
    filed: Option<Filed>,
    unfiled: Unfiled,
    step: Step,
    /// The last row that was taken to be hidden, in case its event is merely late.
    last_hidden: Option<Row>,
}

#[derive(Default, PartialEq)]
enum Identity {
    /// No event has told of a session, as after `/reload-ext`.
    #[default]
    Inherited,
    /// The host's sessions have no id.
    Anonymous,
    Known(String),
    Ended,
}

#[derive(Default)]
struct Step {
    /// Steps of the model, a `/btw` among them, that have started and not stopped.
    running: usize,
    messages: Vec<Heard>,
    stops: Vec<Stop>,
    /// How many new rows had no event when the last stop came.
    rows_at_stop: usize,
}

struct Heard {
    text: Rc<String>,
    row: Option<Row>,
    is_rewrite: bool,
}

impl Heard {
    fn mark(&self, ending: Ending) -> Mark {
        Mark { ending, shown: self.is_rewrite.then(|| self.text.to_string()) }
    }
}

impl Live {
    pub fn observe(&mut self, event: Event, state: &Path, project: &Path) {
        self.follow_session(&event);
        self.alias = event.session_alias.or(self.alias.take());
        self.find_file(state, project, matches!(event.kind, EventKind::AssistantMessage { .. }));
        match event.kind {
            EventKind::TurnStart { step } => self.start_step(step),
            EventKind::AssistantMessage { text } => self.hear(text),
            EventKind::TurnEnd { stop } => {
                self.step.running = self.step.running.saturating_sub(1);
                self.step.stops.push(stop);
                if let Some(filed) = &mut self.filed {
                    filed.read_new_rows();
                    self.step.rows_at_stop = filed.unclaimed();
                    // Hosts with ids send a message before its stop, so there is no need to wait.
                    if matches!(self.identity, Identity::Known(_)) {
                        filed.hide_unclaimed(self.step.blocked());
                    }
                }
            }
            EventKind::SessionStart | EventKind::SessionEnd | EventKind::Other => {}
        }
        self.save_marks();
        if self.step.messages.len().max(self.step.stops.len()) > LONGEST_STEP {
            self.close_step();
        }
    }

    pub fn conversation(
        &mut self,
        state: &Path,
        project: &Path,
    ) -> Result<Conversation, FileError> {
        self.find_file(state, project, false);
        let mut unfiled = Vec::from(self.unfiled.entries.clone());
        let mut pending = Vec::new();
        for (heard, ending) in self.step.heard() {
            let ending = ending.unwrap_or(Ending::Narration);
            match &heard.row {
                Some(row) => pending.push((row.id.clone(), heard.mark(ending))),
                None => unfiled.extend(entry(heard.text.clone(), ending)),
            }
        }
        let (mut file, mut alias) = (None, self.alias.clone());
        if let Some(filed) = &mut self.filed {
            filed.read_new_rows();
            if self.step.is_settled() {
                filed.release_unclaimed();
            }
            file = Some(filed.snapshot(pending)?);
            alias = alias.or_else(|| filed.session.meta.alias.clone());
        }
        Ok(Conversation { file, unfiled, has_forgotten: self.unfiled.has_forgotten, alias })
    }

    fn follow_session(&mut self, event: &Event) {
        let identity = match (&event.kind, &event.session_id) {
            (EventKind::SessionEnd, _) => Identity::Ended,
            (_, Some(id)) => Identity::Known(id.clone()),
            (EventKind::SessionStart, None) => Identity::Anonymous,
            (_, None) if self.identity == Identity::Ended => Identity::Anonymous,
            (_, None) => return,
        };
        if identity != self.identity || event.kind == EventKind::SessionStart {
            self.start_over();
            self.identity = identity;
        }
    }

    fn start_over(&mut self) {
        self.close_step();
        *self = Self { identity: std::mem::take(&mut self.identity), ..Self::default() };
    }

    fn find_file(&mut self, state: &Path, project: &Path, after_message: bool) {
        let found = match &self.identity {
            Identity::Known(id) if self.filed.is_none() => {
                locate::by_id(state, project, id, self.alias.as_deref())
            }
            Identity::Known(_) | Identity::Ended => None,
            Identity::Anonymous => locate::being_written(project),
            Identity::Inherited => locate::being_written(project)
                .or_else(|| SessionFile::at(inherited_session_file()?)),
        };
        match (found, &self.filed) {
            (Some(found), None) => self.filed = Some(Filed::new(found, state, after_message)),
            // Hosts without ids switch sessions without a word.
            (Some(found), Some(filed)) if found.meta.id != filed.session.meta.id => {
                self.start_over();
                self.filed = Some(Filed::new(found, state, false));
            }
            _ => {}
        }
    }

    fn start_step(&mut self, number: u32) {
        let Step { running, messages, stops, .. } = &self.step;
        let awaits_stop = messages.len() > stops.len() && *running > 0;
        // Where events race, narration can arrive after the next step has started.
        let awaits_narration = number > 1
            && stops.len() > messages.len()
            && !matches!(self.identity, Identity::Known(_));
        if !awaits_stop && !awaits_narration {
            self.close_step();
            if number <= 1 {
                self.unfiled.push(Entry::Prompt(String::new()));
            }
        }
        self.step.running += 1;
    }

    fn hear(&mut self, text: String) {
        let mut heard = Heard { text: text.into(), row: None, is_rewrite: false };
        if let Some(filed) = self.filed.as_mut().filter(|_| !heard.text.trim().is_empty()) {
            filed.read_new_rows();
            let hash = filed::hash(&heard.text);
            let took_this_row = |other: &&mut Heard| {
                other.is_rewrite && other.row.as_ref().is_some_and(|row| row.has(&hash))
            };
            if let Some(row) = filed.claim_exact(&hash) {
                heard.row = Some(row);
            } else if let Some(other) = self.step.messages.iter_mut().find(took_this_row) {
                // That was no rewrite, but a `/btw` reply that overtook this event.
                heard.row = other.row.take();
            } else if let Some(row) = self.last_hidden.take_if(|row| row.has(&hash)) {
                heard.row = Some(row);
            } else {
                (heard.row, heard.is_rewrite) = (filed.claim_oldest(), true);
            }
        }
        self.step.messages.push(heard);
    }

    fn save_marks(&mut self) {
        let Some(filed) = &mut self.filed else { return };
        let endings = step::endings(self.step.messages.len(), &self.step.stops);
        for (heard, ending) in self.step.messages.iter_mut().zip(endings) {
            // A row tells for itself that it is narration.
            let mark = heard
                .mark(ending.filter(|&ending| ending != Ending::Narration).unwrap_or_default());
            if let Some(row) = &mut heard.row {
                filed.save(row, mark);
            }
        }
    }

    fn close_step(&mut self) {
        let running = self.step.running;
        let step = std::mem::replace(&mut self.step, Step { running, ..Step::default() });
        if let Some(filed) = &mut self.filed {
            filed.hide_unclaimed(step.blocked());
            for _ in 0..step.blocked() {
                self.last_hidden = filed.claim_oldest();
            }
        }
        let endings = step::endings(step.messages.len(), &step.stops);
        for (heard, ending) in
            step.messages.into_iter().zip(endings).filter(|(heard, _)| heard.row.is_none())
        {
            if let Some(entry) = entry(heard.text, ending.unwrap_or(Ending::Interrupted)) {
                self.unfiled.push(entry);
            }
        }
    }
}

impl Step {
    /// A stop with a new row and no event: another extension blocked the message.
    fn blocked(&self) -> usize {
        self.stops.len().saturating_sub(self.messages.len()).min(self.rows_at_stop)
    }

    /// Whether no message can be on its way. A retry may follow an error without a word.
    fn is_settled(&self) -> bool {
        self.running == 0
            && self.stops.len() <= self.messages.len()
            && self.stops.last() != Some(&Stop::Error)
    }

    fn heard(&self) -> impl Iterator<Item = (&Heard, Option<Ending>)> {
        self.messages.iter().zip(step::endings(self.messages.len(), &self.stops))
    }
}

fn entry(text: Rc<String>, ending: Ending) -> Option<Entry> {
    (!text.trim().is_empty()).then_some(Entry::Said(Said { text, ending }))
}
