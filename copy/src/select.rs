//! Finds the part of a conversation that the user means.
//!
//! This file selects an answer, a part of one or a prompt. `command` selects a command or its
//! output. All of those stay exact. `export` selects a turn or more, and leaves out what must not
//! be sent.

mod command;
mod export;

use std::rc::Rc;

use crate::choices::{self, Choice};
use crate::conversation::{Conversation, Entries};
use crate::document::Part;
use crate::error::Error;
use crate::format::PageHeader;
use crate::request::{Caller, Request, What};
use crate::session::{Calls, Ending, Entry, ModelText, prompt};

/// An answer up to this long may be a mere closing remark, with the substance in the narration.
const MAX_REMARK_BYTES: usize = 2000;
/// Less narration than this is not worth a hint.
const MIN_NARRATION_BYTES: usize = 400;
const UNREADABLE_ROW: &str = "a row of the session file cannot be read, and was skipped";

#[derive(Default)]
pub struct Selection {
    /// What the receipt calls it, such as "the last answer".
    pub label: String,
    pub parts: Vec<Part>,
    /// If there are any, the user has yet to choose among them.
    pub choices: Vec<Choice>,
    /// Only the page of a turn or more has a header.
    pub header: Option<PageHeader>,
    /// Advice, which is no sign of trouble.
    pub hint: Option<String>,
    pub warnings: Vec<String>,
}

pub fn select(
    conversation: &Conversation,
    request: &Request,
    caller: Caller,
) -> Result<Selection, Error> {
    let calls = match request.what {
        What::Command | What::Output | What::CommandAndOutput => Calls::OfModelAndUser,
        _ => request.calls,
    };
    let entries = conversation.entries(calls);
    let mut search =
        Search { conversation, request, caller, entries, selection: Selection::default() };
    let outcome = match request.what {
        What::Answer => search.answer().map(drop),
        What::Code | What::Section | What::Table | What::Pick => search.part(),
        What::Command | What::Output | What::CommandAndOutput => search.command(),
        What::Prompt => search.prompt(),
        What::Turn => search.turn(),
        What::All => search.all(),
        What::Btw => search.btw(),
    };
    if search.entries.has_skipped() {
        if let Err(Error::Nothing(_)) = outcome {
            return Err(Error::nothing(UNREADABLE_ROW));
        }
        search.warn(UNREADABLE_ROW);
    }
    if request.calls != Calls::Skip && conversation.lacks_file() {
        search.warn("there is no session file, so tool calls are missing");
    }
    outcome.map(|()| search.selection)
}

/// Gives "the last answer", or "answer 2 from the end".
pub fn nth_last(noun: &str, nth: usize) -> String {
    if nth == 1 { format!("the last {noun}") } else { format!("{noun} {nth} from the end") }
}

/// Reads a conversation from its end, no further than it must, and fills in the selection.
struct Search<'a> {
    conversation: &'a Conversation,
    request: &'a Request,
    caller: Caller,
    entries: Entries<'a>,
    selection: Selection,
}

impl Search<'_> {
    /// Goes back until `matching` has given a value N times, where N is the request's number, and
    /// gives the last of those values. `noun` is what the user is told that we looked for.
    fn nth<T>(
        &mut self,
        noun: &'static str,
        mut matching: impl FnMut(Entry) -> Option<T>,
    ) -> Result<T, Error> {
        let wanted = self.request.nth();
        let mut found = 0;
        while let Some(entry) = self.entries.older()? {
            let Some(matched) = matching(entry) else { continue };
            found += 1;
            if found == wanted {
                self.selection.label = nth_last(noun, wanted);
                return Ok(matched);
            }
        }
        if found == 0 {
            return Err(self.none_yet(noun));
        }
        Err(Error::TooFew { noun, wanted, found })
    }

    /// Selects the Nth answer from the end, and gives its Markdown.
    fn answer(&mut self) -> Result<Rc<String>, Error> {
        let mut in_last_turn = true;
        let mut has_interrupted_text = false;
        let answer = self.nth("answer", |entry| {
            let Entry::ModelText(text) = entry else {
                in_last_turn = false;
                return None;
            };
            has_interrupted_text |= in_last_turn && text.ending == Ending::Interrupted;
            text.ending.is_answer().then_some(text)
        });
        let command = self.caller.command();
        if has_interrupted_text && self.request.nth() == 1 {
            if let Err(Error::Nothing(_)) = answer {
                let why =
                    format!("no answer has finished; {command} turn has the interrupted text");
                return Err(Error::nothing(why));
            }
            self.warn(format!("newer text was interrupted; {command} turn has it"));
        }
        let answer = answer?;
        let markdown = answer.markdown.clone();
        if in_last_turn
            && markdown.len() <= MAX_REMARK_BYTES
            && self.narration_bytes() >= MIN_NARRATION_BYTES.max(3 * markdown.len())
        {
            self.selection.hint = Some(format!("the turn holds much more; {command} turn has it"));
        }
        self.push(Entry::ModelText(answer));
        Ok(markdown)
    }

    /// How much narration the last turn has. Only its end is read, since tool output can be huge.
    fn narration_bytes(&self) -> usize {
        const MAX_READ_BYTES: u64 = 1 << 20;
        let mut entries = self.conversation.entries_within(MAX_READ_BYTES, Calls::Skip);
        let mut bytes = 0;
        while let Ok(Some(Entry::ModelText(text))) = entries.older() {
            if text.ending == Ending::Narration {
                bytes += text.markdown.len();
            }
        }
        bytes
    }

    /// Selects a code block, a section or a table of the answer. If the request leaves open which,
    /// this gives the user the choices instead.
    fn part(&mut self) -> Result<(), Error> {
        let Request { what, ref part, .. } = *self.request;
        let mut choices = choices::of_answer(&self.answer()?);
        let found = choices.iter().filter(|it| it.what == what && it.depth() == 0).count();
        if what == What::Pick || part.is_none() && found > 1 {
            // The kind that was asked for comes first, after the whole answer.
            choices[1..].sort_by_key(|choice| choice.what != what);
            self.selection.choices = choices;
            return self.offer_commands();
        }
        let noun = what.noun();
        let wanted = part.clone().unwrap_or_else(|| "1".into());
        let Some(choice) = choices.into_iter().find(|it| it.what == what && it.number == wanted)
        else {
            return Err(Error::NoSuchPart { noun, wanted, found });
        };
        self.selection.label = match self.request.nth() {
            1 => format!("{noun} {wanted}"),
            _ => format!("{noun} {wanted} of {}", self.selection.label),
        };
        self.selection.parts = vec![choice.part];
        // The hint was about the whole answer.
        self.selection.hint = None;
        Ok(())
    }

    fn prompt(&mut self) -> Result<(), Error> {
        let as_prompt = |entry| if let Entry::Prompt(text) = entry { Some(text) } else { None };
        let text = self.nth("prompt", as_prompt)?;
        if text.trim().is_empty() {
            return Err(self.nothing("zot has given no text for that prompt"));
        }
        self.push(Entry::Prompt(prompt::without_pinned_skills(&text).into()));
        Ok(())
    }

    fn btw(&mut self) -> Result<(), Error> {
        let why = if self.conversation.lacks_file() {
            "no /btw reply; without a session file, one counts as an answer"
        } else {
            "no /btw reply; only the zot that showed one has it"
        };
        let reply = self.conversation.last_btw.clone().ok_or(Error::nothing(why))?;
        self.push(Entry::ModelText(reply));
        self.selection.label = "the /btw reply".into();
        Ok(())
    }

    /// Adds `entry` to the selection. Calls that follow each other become one list.
    fn push(&mut self, entry: Entry) {
        if matches!(entry, Entry::ModelText(ModelText { ending: Ending::Length, .. })) {
            self.warn("the model was cut off by its token limit");
        }
        let parts = &mut self.selection.parts;
        match (entry, parts.last_mut()) {
            (Entry::Call(call), Some(Part::Calls(calls))) => calls.push(call),
            (Entry::Call(call), _) => parts.push(Part::Calls(vec![call])),
            (Entry::Prompt(text), _) => parts.push(Part::Plain(text)),
            (Entry::ModelText(text), _) => parts.push(Part::Markdown(text.markdown)),
        }
    }

    fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.selection.warnings.contains(&warning) {
            self.selection.warnings.push(warning);
        }
    }

    /// The error for a conversation that has no `noun` at all.
    fn none_yet(&self, noun: &str) -> Error {
        let since =
            if self.conversation.is_cleared { "since /clear" } else { "in this session yet" };
        self.nothing(&format!("no {noun} {since}"))
    }

    /// The error that says `why` there is nothing to copy. If we cannot see the session from its
    /// start, that reason may be untrue, so the error then names this limit instead.
    fn nothing(&self, why: &str) -> Error {
        const UNIDENTIFIED: &str =
            "this zot does not say which session is open. zot-copy in a shell reads its file";
        Error::nothing(if self.conversation.is_unidentified { UNIDENTIFIED } else { why })
    }
}
