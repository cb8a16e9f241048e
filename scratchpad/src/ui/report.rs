//! Changes and notices in words, which name commands as the caller would type them.

use std::fmt::Write;
use std::mem;

use extension_kit::screen::{self, count};

use crate::for_model;
use crate::notes::{Changed, Entry, Note, Number, Outcome, Renumbered, Scope};
use crate::run::{Caller, PromptSupport};
use crate::store::{Actor, Notice};

const MAX_PINS_NAMED: usize = 12;
/// More notes than this are only counted.
const MAX_NOTES_NAMED: usize = 4;
/// How many columns of their text a reply quotes, for one note and for each of several.
const QUOTE_WIDTH: usize = 24;
const SHORT_QUOTE_WIDTH: usize = 16;

impl Caller {
    /// How the user asks for `verb`.
    pub(super) fn command(&self, verb: &str) -> String {
        match (self.actor, self.scope) {
            (Actor::Shell, Scope::Global) => format!("`zot-scratchpad --global {verb}`"),
            (Actor::Shell, Scope::Project) => format!("`zot-scratchpad {verb}`"),
            (Actor::Window(_), scope) => format!("/notes {}{verb}", scope.prefix()),
        }
    }

    /// The command that replaces a note's text, for the user to change and send.
    pub(super) fn edit_command(&self, number: Number, text: &str) -> String {
        format!("{} {number} {text}", self.command("edit"))
    }

    /// What was changed, how to take it back, and when the model sees it.
    pub(super) fn receipt(&mut self, changed: &Changed) -> String {
        let summary = self.summary(changed);
        self.with_hints(summary, changed)
    }

    pub(super) fn with_hints(&mut self, mut summary: String, changed: &Changed) -> String {
        if changed.is_undoable {
            let _ = write!(summary, "; {} takes it back", self.command("undo"));
        }
        if changed.affects_pins() {
            let _ = write!(summary, "\n{}", self.pin_hint());
        }
        summary
    }

    /// What was changed, such as `removed #3 "staging is flaky"`.
    pub(super) fn summary(&self, changed: &Changed) -> String {
        let notes = self.name_notes(&changed.notes);
        let counted = self.count_notes(changed.notes.len());
        let summary = match changed.outcome {
            Outcome::Edited => match &changed.notes[..] {
                // Without `was`, the old text would read as the result of the edit.
                [old] if self.actor != Actor::Shell => {
                    let text = screen::fit(&old.row().text, QUOTE_WIDTH);
                    format!("edited {}, which was \"{text}\"", self.label(old.number))
                }
                _ => format!("edited {notes}"),
            },
            Outcome::Removed => format!("removed {notes}"),
            Outcome::Pinned => format!("pinned {notes}"),
            Outcome::Unpinned => format!("unpinned {notes}"),
            Outcome::TickedOff => format!("ticked off {notes}"),
            Outcome::Reopened => format!("reopened {notes}"),
            Outcome::Cleared { other_lines: 0 } => format!("scratchpad cleared ({counted})"),
            Outcome::Cleared { other_lines } => {
                format!("scratchpad cleared ({counted} and {})", count(other_lines, "other line"))
            }
            Outcome::Shared => format!("shared {notes}"),
            Outcome::Restored => format!("restored {notes}"),
            Outcome::EditTakenBack => format!("took back the edit of {notes}"),
            Outcome::ShareTakenBack => format!("took back the share of {notes}"),
            Outcome::Recovered => format!("recovered {counted}"),
        };
        let Some(Renumbered { old_numbers, first_new }) = &changed.renumbered else {
            return summary;
        };
        let which = if changed.outcome == Outcome::Recovered { "recovered" } else { "newer" };
        let first_new = self.label(*first_new);
        match old_numbers[..] {
            [old] => format!("{summary}; the {which} {} is now {first_new}", self.label(old)),
            _ => {
                format!("{summary}; {} {which} notes now count from {first_new}", old_numbers.len())
            }
        }
    }

    /// Says who made a change that the caller has taken back, unless they did so themselves.
    pub(super) fn maker_remark(&self, maker: Actor) -> &'static str {
        match maker {
            _ if maker == self.actor => "",
            Actor::Shell => " (a change made in the shell)",
            Actor::Window(_) => " (a change made in another window or an earlier zot)",
        }
    }

    /// In zot, the start of each text is quoted, so that a wrong number is noticed while `undo` can
    /// still help. The shell's output often ends up in a log, so there a note has only its number.
    fn name_notes(&self, notes: &[Note]) -> String {
        let width = if notes.len() == 1 { QUOTE_WIDTH } else { SHORT_QUOTE_WIDTH };
        let name = |note: &Note| match self.actor {
            Actor::Shell => self.label(note.number),
            Actor::Window(_) => {
                format!("{} \"{}\"", self.label(note.number), screen::fit(&note.row().text, width))
            }
        };
        match notes {
            [] => self.count_notes(0),
            _ if notes.len() <= MAX_NOTES_NAMED => {
                notes.iter().map(name).collect::<Vec<_>>().join(", ")
            }
            _ if self.actor == Actor::Shell => self.count_notes(notes.len()),
            [first, ..] => format!("{}, from {} on", self.count_notes(notes.len()), name(first)),
        }
    }

    fn label(&self, number: Number) -> String {
        format!("{}#{number}", self.scope_prefix())
    }

    fn count_notes(&self, number: usize) -> String {
        count(number, &format!("{}note", self.scope_prefix()))
    }

    /// In the shell, the flag says on every line which notes are meant.
    fn scope_prefix(&self) -> &'static str {
        if self.actor == Actor::Shell { "" } else { self.scope.prefix() }
    }

    /// When the model will see a change to the pinned notes. Those that do not fit get a notice.
    pub(super) fn pin_hint(&mut self) -> String {
        let entries = self.unseen(Scope::Project).entries_with_global().unwrap_or_default();
        let (_, left_out) = for_model::pins(&entries);
        let what = if left_out.is_empty() { "this" } else { "the pins that fit" };
        if !left_out.is_empty() {
            self.notices.push(Notice::PinsLeftOut(labels(&left_out)));
        }
        match self.prompt {
            PromptSupport::Asks => {
                format!("the model sees {what} after /reload-ext or in a new session")
            }
            PromptSupport::NeverAsks => {
                "on this zot, the model sees pins only through read_notes".into()
            }
            PromptSupport::Unknown => format!(
                "the model sees {what} at your first prompt, after /reload-ext or in a new session, \
                 if this zot asks for pinned notes"
            ),
        }
    }

    pub(super) fn take_notices(&mut self) -> Vec<String> {
        mem::take(&mut self.notices).iter().map(|notice| self.notice(notice)).collect()
    }

    fn notice(&self, notice: &Notice) -> String {
        match notice {
            Notice::Lost(lost) | Notice::LostIn(_, lost) => {
                let them = if *lost == 1 { "it" } else { "them" };
                format!("{notice}; {} brings {them} back", self.command("recover"))
            }
            Notice::CutOff(_) => format!(
                "{notice}; in the main checkout, run `git worktree repair` with that path, then {}",
                self.command("where")
            ),
            _ => notice.to_string(),
        }
    }
}

fn labels(pins: &[&Entry]) -> String {
    let mut labels: Vec<_> = pins.iter().take(MAX_PINS_NAMED).map(|pin| pin.label()).collect();
    if pins.len() > MAX_PINS_NAMED {
        labels.push(format!("and {} more", pins.len() - MAX_PINS_NAMED));
    }
    labels.join(", ")
}
