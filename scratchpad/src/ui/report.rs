//! Changes and notices in words, which name commands as the caller would type them.

use std::fmt::Write;
use std::mem;

use crate::for_model;
use crate::notes::{Changed, Entry, Scope};
use crate::run::{Caller, PromptSupport};
use crate::store::{Actor, Notice};

const MAX_PINS_NAMED: usize = 12;

impl Caller {
    /// How the user asks for `verb`.
    pub(super) fn command(&self, verb: &str) -> String {
        match (self.actor, self.scope) {
            (Actor::Shell, Scope::Global) => format!("`zot-scratchpad --global {verb}`"),
            (Actor::Shell, _) => format!("`zot-scratchpad {verb}`"),
            (_, Scope::Global) => format!("/notes global {verb}"),
            _ => format!("/notes {verb}"),
        }
    }

    /// The command that replaces a note's text, for the user to change and send.
    pub(super) fn edit_command(&self, number: u64, text: &str) -> String {
        format!("{} {number} {text}", self.command("edit"))
    }

    /// What was changed, how to take it back, and when the model sees it.
    pub(super) fn receipt(&mut self, changed: Changed) -> String {
        let mut text = changed.summary;
        if changed.is_undoable {
            let _ = write!(text, "; {} takes it back", self.command("undo"));
        }
        if changed.affects_pins {
            let _ = write!(text, "\n{}", self.pin_hint());
        }
        text
    }

    /// When the model will see a change to the pinned notes. Those that do not fit get a notice.
    pub(super) fn pin_hint(&mut self) -> String {
        let entries = self.unseen(Scope::Project).entries_for_model().unwrap_or_default();
        let (_, left_out) = for_model::pins(&entries);
        let what = if left_out.is_empty() { "this" } else { "the pins that fit" };
        if !left_out.is_empty() {
            self.notices.push(Notice::PinsLeftOut(names(&left_out)));
        }
        match self.prompt {
            PromptSupport::Asks => {
                format!("the model sees {what} after /clear or in a new session")
            }
            PromptSupport::NeverAsks => {
                "on this zot, the model sees pins only through read_notes".into()
            }
            PromptSupport::Unknown => format!(
                "the model sees {what} at your first prompt, after /clear or in a new session, \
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

fn names(pins: &[&Entry]) -> String {
    let mut names = Vec::new();
    for Entry { scope, name, .. } in pins.iter().take(MAX_PINS_NAMED) {
        let global = if *scope == Scope::Global { "global " } else { "" };
        names.push(format!("{global}{name}"));
    }
    if pins.len() > MAX_PINS_NAMED {
        names.push(format!("and {} more", pins.len() - MAX_PINS_NAMED));
    }
    names.join(", ")
}
