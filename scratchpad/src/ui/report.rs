//! Outcomes in words.

use std::fmt::Write;

use extension_kit::screen::{self, count};

use crate::notes::{Changed, Name, Scope};
use crate::request::Receipt;
use crate::store::{Actor, Notice};

/// How much of a new note its reply repeats.
const MAX_ECHO_WIDTH: usize = 44;
const MAX_PINS_NAMED: usize = 12;

/// Who reads the words, which decides how they name commands.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Zot,
    Shell,
    Model,
}

/// What this zot has shown of how pinned notes reach the model.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PromptSupport {
    #[default]
    Unknown,
    /// zot has asked for the system prompt.
    Asks,
    NeverAsks,
}

#[derive(Clone, Copy)]
pub struct Wording {
    pub audience: Audience,
    pub scope: Scope,
    pub prompt: PromptSupport,
}

impl Wording {
    /// How the user asks for `verb`.
    pub fn command(self, verb: &str) -> String {
        match (self.audience, self.scope) {
            (Audience::Shell, Scope::Global) => format!("`zot-scratchpad --global {verb}`"),
            (Audience::Shell, _) => format!("`zot-scratchpad {verb}`"),
            (_, Scope::Global) => format!("/notes global {verb}"),
            _ => format!("/notes {verb}"),
        }
    }

    /// `notices` are those that come with the receipt.
    pub fn receipt(self, receipt: &Receipt, notices: &[Notice]) -> String {
        let global = if self.scope == Scope::Global { "global " } else { "" };
        match receipt {
            Receipt::Noted { number, text } => match self.audience {
                Audience::Zot => {
                    let echo = screen::fit(text.as_str(), MAX_ECHO_WIDTH);
                    format!("noted ({global}#{number}): {echo}")
                }
                Audience::Shell => format!("noted ({global}#{number})"),
                Audience::Model => format!(
                    "noted (#{number}) for this project only; \
                     the user can save a note for every project with /notes global add"
                ),
            },
            Receipt::AlreadyNoted(number) => {
                format!("already noted (#{number}) for this project; nothing was saved")
            }
            Receipt::Changed { changed, made_by } => {
                self.with_hints(summary(changed, *made_by), changed, notices)
            }
            Receipt::Shared { changed, pathspec } => format!(
                "{}\nto show it to all who can read the repository, run this and commit:\ngit add -f {pathspec}",
                self.with_hints(changed.summary.clone(), changed, notices),
            ),
            Receipt::Purged { undo_steps, lost_notes } => {
                let mut erased = count(*undo_steps, "undo step");
                if *lost_notes > 0 {
                    erased = format!("{erased} and {}", count(*lost_notes, "lost note"));
                }
                format!(
                    "erased {erased}; scratchpad keeps no removed or replaced text\n\
                     zot's own session files may still hold what the model read, \
                     and git what was committed"
                )
            }
        }
    }

    /// The command that replaces a note's text, for the user to change and send.
    pub fn edit_command(self, number: u64, text: &str) -> String {
        format!("{} {number} {text}", self.command("edit"))
    }

    /// When the model will see a change to the pinned notes.
    pub fn pin_hint(self, notices: &[Notice]) -> String {
        let all_fit = !notices.iter().any(|notice| matches!(notice, Notice::PinsLeftOut(_)));
        let what = if all_fit { "this" } else { "the pins that fit" };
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

    fn with_hints(self, mut text: String, changed: &Changed, notices: &[Notice]) -> String {
        if self.audience == Audience::Model {
            return text + " in this project's notes";
        }
        if changed.is_undoable {
            let _ = write!(text, "; {} takes it back", self.command("undo"));
        }
        if changed.affects_pins {
            let _ = write!(text, "\n{}", self.pin_hint(notices));
        }
        text
    }

    pub fn notice(self, notice: &Notice) -> String {
        match notice {
            Notice::Lost(lost) => self.describe_loss(*lost),
            Notice::LostIn(folder, lost) => {
                format!("in {}, {}", folder.display(), self.describe_loss(*lost))
            }
            Notice::Renumbered { from, to } => {
                format!("two notes had one number: the second #{from} is now #{to}")
            }
            Notice::Strays { file, count: 1, first_line } => {
                format!("line {first_line} of {file} is not a note")
            }
            Notice::Strays { file, count, first_line } => {
                format!("{count} lines of {file} are not notes, first {first_line}")
            }
            Notice::Elsewhere(project) => format!("in the scratchpad of {}", project.display()),
            Notice::MovedOutOf(file) => format!(
                "git does not ignore {file}, so your own notes are in the git folder from now on, \
                 and those in that file show as [team]"
            ),
            Notice::CutOff(work_tree) => format!(
                "git has lost the repository of {}, so its other notes are out of reach; \
                 run `git worktree repair` in the main checkout",
                work_tree.display()
            ),
            Notice::Joined(joined) => {
                format!("added {} from a worktree that git had lost", count(*joined, "note"))
            }
            Notice::PinsLeftOut(pins) => describe_left_out(pins),
            Notice::LeftOut(what, cause) => format!("{what} are left out: {cause}"),
            Notice::NoSafetyCopy(cause) => format!("the notes have no safety copy: {cause}"),
            Notice::NotSynced(cause) => {
                format!("the change is made, but a power cut could still revert it: {cause}")
            }
        }
    }

    pub fn notices(self, notices: &[Notice]) -> Vec<String> {
        notices.iter().map(|notice| self.notice(notice)).collect()
    }

    fn describe_loss(self, lost: usize) -> String {
        let (verb, them) = if lost == 1 { ("is", "it") } else { ("are", "them") };
        format!(
            "{} {verb} gone, removed or changed by another program; {} brings {them} back",
            count(lost, "note"),
            self.command("recover"),
        )
    }
}

/// What was changed, without hints.
pub fn summary(changed: &Changed, made_by: Option<Actor>) -> String {
    let maker = match made_by {
        None => "",
        Some(Actor::Shell) => " (a change made in the shell)",
        Some(Actor::Window(_)) => " (a change made in another window or an earlier zot)",
        Some(Actor::Unknown) => " (a change made by an earlier version)",
    };
    format!("{}{maker}", changed.summary)
}

fn describe_left_out(pins: &[(Scope, Name)]) -> String {
    let mut names = Vec::new();
    for (scope, name) in pins.iter().take(MAX_PINS_NAMED) {
        names.push(if *scope == Scope::Global {
            format!("global {name}")
        } else {
            name.to_string()
        });
    }
    if pins.len() > MAX_PINS_NAMED {
        names.push(format!("and {} more", pins.len() - MAX_PINS_NAMED));
    }
    format!("no room in the system prompt for {}; unpin or shorten a note", names.join(", "))
}
