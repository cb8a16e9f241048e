//! Outcomes in words.

use std::fmt::Write;

use extension_kit::screen::{self, count};

use crate::change;
use crate::notice::{Move, Notice};
use crate::request::{Done, Scope};
use crate::row::Number;
use crate::store::{Actor, Changed, Purged, Shared};

/// How much of a new note its reply repeats.
const MAX_ECHO_WIDTH: usize = 44;
const MAX_MOVES_NAMED: usize = 8;

/// Who reads the words, which decides how they name commands.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Zot,
    Shell,
    Model,
}

/// What this zot has shown of how pinned notes reach the model.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PromptSupport {
    /// No turn has started yet.
    #[default]
    Unknown,
    /// zot has asked for the system prompt.
    Asks,
    /// A turn has started without that.
    NeverAsks,
}

pub struct Wording<'a> {
    pub reader: Reader,
    pub scope: &'a Scope,
    pub prompt: PromptSupport,
}

impl Wording<'_> {
    /// How the user asks for `verb`.
    pub fn command(&self, verb: &str) -> String {
        match (self.reader, self.scope) {
            (Reader::Shell, Scope::Global) => format!("`zot-scratchpad --global {verb}`"),
            (Reader::Shell, _) => format!("`zot-scratchpad {verb}`"),
            (_, Scope::Global) => format!("/notes global {verb}"),
            _ => format!("/notes {verb}"),
        }
    }

    pub fn done(&self, done: &Done) -> String {
        let global = if *self.scope == Scope::Global { "global " } else { "" };
        match done {
            Done::Noted { number, text } if self.reader == Reader::Zot => {
                format!("noted ({global}#{number}): {}", screen::fit(text.as_str(), MAX_ECHO_WIDTH))
            }
            Done::Noted { number, .. } => format!("noted ({global}#{number})"),
            Done::AlreadyNoted(number) => format!("already noted (#{number}); nothing was saved"),
            Done::Changed(changed) => self.changed(changed),
            Done::Purged(purged) => describe_purge(purged),
            Done::Shared(shared) => describe_share(shared),
        }
    }

    /// What was changed, without hints.
    pub fn summary(changed: &Changed) -> String {
        let maker = match changed.made_by {
            None => "",
            Some(Actor::Shell) => " (a change made in the shell)",
            Some(Actor::Window(_)) => " (a change made in another window or an earlier zot)",
            Some(Actor::Unknown) => " (a change made by an earlier version)",
        };
        format!("{}{maker}", changed.summary)
    }

    /// The command that replaces a note's text, for the user to change and send.
    pub fn edit_command(&self, number: Number, text: &str) -> String {
        format!("{} {number} {text}", self.command("edit"))
    }

    /// When the model will see a change to the pinned notes.
    pub fn pin_hint(&self) -> &'static str {
        match self.prompt {
            PromptSupport::Asks => "the model sees this after /clear or in a new session",
            PromptSupport::NeverAsks => "on this zot, the model sees pins only through read_notes",
            PromptSupport::Unknown => {
                "the model sees this at your first prompt, after /clear or in a new session, \
                 if this zot asks for pinned notes"
            }
        }
    }

    fn changed(&self, changed: &Changed) -> String {
        let mut text = Self::summary(changed);
        if changed.is_undoable && self.reader != Reader::Model {
            let _ = write!(text, "; {} takes it back", self.command("undo"));
        }
        if changed.affects_pins {
            let _ = write!(text, "\n{}", self.pin_hint());
        }
        text
    }

    pub fn notice(&self, notice: &Notice) -> String {
        match notice {
            Notice::Lost(lost) => {
                let (verb, them) = if *lost == 1 { ("is", "it") } else { ("are", "them") };
                format!(
                    "{} {verb} gone, removed or changed by another program; {} brings {them} back",
                    count(*lost, "note"),
                    self.command("recover"),
                )
            }
            Notice::Moved(moves) => describe_moves(moves),
            Notice::Returned(numbers) => format!(
                "another program, such as git, has brought back {}, which you had removed or replaced",
                change::name(numbers)
            ),
            Notice::Strays { file, count: 1, first_line } => {
                format!("line {first_line} of {file} is not a note")
            }
            Notice::Strays { file, count, first_line } => {
                format!("{count} lines of {file} are not notes, first {first_line}")
            }
            Notice::Elsewhere(project) => format!("in the scratchpad of {}", project.display()),
            Notice::NotIgnored(link) => {
                format!("{} is a link, so no rule hides the notes from git", link.display())
            }
            Notice::NoSafetyCopy(cause) => format!("the notes have no safety copy: {cause}"),
            Notice::NotSynced(cause) => {
                format!("the change is made, but a power cut could still revert it: {cause}")
            }
            Notice::Unreadable(cause) => format!("the global notes are left out: {cause}"),
        }
    }

    pub fn notices(&self, notices: &[Notice]) -> Vec<String> {
        notices.iter().map(|notice| self.notice(notice)).collect()
    }
}

fn describe_moves(moves: &[Move]) -> String {
    let named = moves.iter().take(MAX_MOVES_NAMED);
    let named = named.map(|Move { from, to }| format!("the second #{from} is now #{to}"));
    let mut text = format!("two notes had one number: {}", named.collect::<Vec<_>>().join(", "));
    if moves.len() > MAX_MOVES_NAMED {
        let _ = write!(text, ", and {} more moved", moves.len() - MAX_MOVES_NAMED);
    }
    text
}

fn describe_purge(Purged { undo_steps, lost_notes }: &Purged) -> String {
    let mut text = format!("erased {}", count(*undo_steps, "undo step"));
    if *lost_notes > 0 {
        let _ =
            write!(text, " and {} that another program had removed", count(*lost_notes, "note"));
    }
    text + "; no removed or replaced text is left"
}

fn describe_share(Shared { project, files, is_staged }: &Shared) -> String {
    let step =
        if *is_staged { "commit these staged files" } else { "git add -f and commit these files" };
    format!(
        "to share the notes, {step} in {}:\n  {}\n\
         all of them, the model's too, become visible to everyone who can read the repository",
        project.display(),
        files.join("\n  "),
    )
}
