//! From a conversation to the part of it that the user means.

use std::num::NonZeroUsize;
use std::rc::Rc;

use extension_kit::screen::{self, count};

use crate::call::{Call, CallResult, Run, Tool};
use crate::choices::{self, Choice};
use crate::conversation::{Conversation, Entries, PageHeader};
use crate::document::{Code, Part};
use crate::error::Error;
use crate::format::Format;
use crate::request::{Caller, Destination, Request, What};
use crate::session::{Calls, Ending, Entry, ModelText};

/// A longer answer is no mere closing remark.
const MAX_REMARK_BYTES: usize = 2000;
/// Less narration than this is not worth a hint.
const MIN_NARRATION_BYTES: usize = 400;
const UNREADABLE_ROW: &str = "a row of the session file cannot be read, and was skipped";

#[derive(Default)]
pub struct Selection {
    /// How the reply names it.
    pub label: String,
    pub parts: Vec<Part>,
    /// If there are any, the user has yet to choose among them.
    pub choices: Vec<Choice>,
    /// For the page of a turn or more.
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
    let is_of_command = matches!(request.what, What::Command | What::Output);
    let entries = conversation.entries(if is_of_command { Calls::Read } else { request.calls });
    let mut search =
        Search { conversation, request, caller, entries, selection: Selection::default() };
    let outcome = match request.what {
        What::Answer => search.answer().map(drop),
        What::Code | What::Section | What::Table | What::Pick => search.part(),
        What::Command | What::Output => search.command(),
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
    if request.calls == Calls::Read && conversation.lacks_file() {
        search.warn("there is no session file, so tool calls are missing");
    }
    outcome.map(|()| search.selection)
}

/// "the last answer", or "answer 2 from the end".
pub fn nth_last(noun: &str, nth: usize) -> String {
    if nth == 1 { format!("the last {noun}") } else { format!("{noun} {nth} from the end") }
}

/// `None` unless `call` is a command that really ran.
fn as_run(call: Call) -> Option<(Code, Run)> {
    let (Tool::Command { language }, CallResult::Ran(run)) = (call.tool, call.result) else {
        return None;
    };
    Some((Code { language: language.into(), body: call.subject }, run))
}

/// A session's first prompt names the pinned skills, which the user did not type.
fn without_pinned_skills(prompt: &str) -> &str {
    let rest = prompt.strip_prefix("Pinned skills: ").and_then(|rest| rest.split_once("\n\n"));
    rest.map_or(prompt, |(_, typed)| typed)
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
    /// What `matching` makes of the Nth entry that it takes.
    fn nth<T>(
        &mut self,
        noun: &'static str,
        mut matching: impl FnMut(Entry) -> Option<T>,
    ) -> Result<T, Error> {
        let (wanted, mut found) = (self.request.nth(), 0);
        while let Some(entry) = self.entries.older()? {
            let Some(matched) = matching(entry) else { continue };
            found += 1;
            if found == wanted {
                self.selection.label = nth_last(noun, wanted);
                return Ok(matched);
            }
        }
        if found == 0 {
            return Err(self.none(noun));
        }
        Err(Error::TooFew { noun, wanted, found })
    }

    fn answer(&mut self) -> Result<Rc<String>, Error> {
        let (mut in_last_turn, mut has_newer_text) = (true, false);
        let text = self.nth("answer", |entry| {
            let Entry::ModelText(text) = entry else {
                in_last_turn = false;
                return None;
            };
            has_newer_text |= in_last_turn && text.ending == Ending::Interrupted;
            text.ending.is_answer().then_some(text)
        });
        let command = self.caller.command();
        if has_newer_text && self.request.nth() == 1 {
            if let Err(Error::Nothing(_)) = text {
                let why =
                    format!("no answer has finished; {command} turn has the interrupted text");
                return Err(Error::nothing(why));
            }
            self.warn(format!("newer text was interrupted; {command} turn has it"));
        }
        let ModelText { markdown, ending } = text?;
        if in_last_turn
            && markdown.len() <= MAX_REMARK_BYTES
            && self.narration_bytes() >= MIN_NARRATION_BYTES.max(3 * markdown.len())
        {
            self.selection.hint = Some(format!("the turn holds much more; {command} turn has it"));
        }
        self.push(Entry::ModelText(ModelText { markdown: markdown.clone(), ending }));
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

    /// The one part of the answer that is meant, or else all that there is to choose from.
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
        let (noun, wanted) = (what.noun(), part.clone().unwrap_or_else(|| "1".into()));
        let Some(choice) = choices.into_iter().find(|it| it.what == what && it.number == wanted)
        else {
            return Err(Error::NoSuchPart { noun, wanted, found });
        };
        self.selection.label = match self.request.nth() {
            1 => format!("{noun} {wanted}"),
            _ => format!("{noun} {wanted} of {}", self.selection.label),
        };
        (self.selection.parts, self.selection.hint) = (vec![choice.part], None);
        Ok(())
    }

    /// Adds the commands that led to the answer to the choices.
    fn offer_commands(&mut self) -> Result<(), Error> {
        let mut entries = self.conversation.entries(Calls::Read);
        let (mut answers, mut commands) = (0, 0);
        while let Some(entry) = entries.older()? {
            let is_before_answer = answers >= self.request.nth();
            match entry {
                Entry::Prompt(_) if is_before_answer => break,
                Entry::ModelText(text) if text.ending.is_answer() => answers += 1,
                Entry::Call(call) => {
                    let Some((command, run)) = as_run(call) else { continue };
                    commands += 1;
                    if is_before_answer {
                        self.selection.choices.push(Choice {
                            what: What::Command,
                            number: commands.to_string(),
                            title: run.failure.unwrap_or_default(),
                            part: Part::Code(command),
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A command, or its output.
    fn command(&mut self) -> Result<(), Error> {
        if self.conversation.lacks_file() {
            return Err(self.nothing("there is no session file, which alone has the commands"));
        }
        let mut has_skipped = false;
        let (command, run) = self.nth("command", |entry| {
            let Entry::Call(call @ Call { tool: Tool::Command { .. }, .. }) = entry else {
                return None;
            };
            has_skipped |= !matches!(call.result, CallResult::Ran(_));
            as_run(call)
        })?;
        if has_skipped && self.request.nth() == 1 {
            self.selection.hint = Some("a newer command did not run, or has not ended".into());
        }
        if let Some(failure) = &run.failure {
            self.warn(format!("the command failed ({failure})"));
        }
        if run.is_in_doubt {
            self.warn("a guard rewrote it, so where the command ends is uncertain");
        }
        if self.request.what == What::Command {
            self.selection.parts.push(Part::Code(command));
            return Ok(());
        }
        if run.output.is_empty() {
            let (command, status) = (screen::fit(&command.body, 30), run.status());
            return Err(Error::nothing(format!("`{command}` printed nothing ({status})")));
        }
        if run.is_cut {
            let more = run.log.map(|log| format!(", and saved more in {log}"));
            self.warn(format!("zot cut the output{}", more.unwrap_or_default()));
        }
        self.selection.label.insert_str(0, "the output of ");
        self.selection.parts.push(Part::Code(Code { language: String::new(), body: run.output }));
        Ok(())
    }

    fn prompt(&mut self) -> Result<(), Error> {
        let as_prompt = |entry| if let Entry::Prompt(text) = entry { Some(text) } else { None };
        let text = self.nth("prompt", as_prompt)?;
        if text.trim().is_empty() {
            return Err(self.nothing("zot has given no text for that prompt"));
        }
        self.push(Entry::Prompt(without_pinned_skills(&text).into()));
        Ok(())
    }

    /// The last `wanted` prompts, each with all that follows it, in their order.
    fn exchanges(&mut self, wanted: usize) -> Result<Vec<Entry>, Error> {
        let (mut entries, mut prompts, mut title) = (Vec::new(), 0, String::new());
        while prompts < wanted
            && let Some(mut entry) = self.entries.older()?
        {
            match &mut entry {
                Entry::Prompt(text) => {
                    prompts += 1;
                    title = without_pinned_skills(text).into();
                }
                // Most secrets are in output, so it goes no further.
                Entry::Call(Call { result: CallResult::Ran(run), .. }) => {
                    run.output = String::new();
                }
                _ => {}
            }
            entries.push(entry);
        }
        if self.request.format == Format::Html && self.request.destination != Destination::Clipboard
        {
            self.selection.header = Some(self.entries.header(title)?);
        }
        entries.reverse();
        if entries.is_empty() { Err(self.none("answer")) } else { Ok(entries) }
    }

    fn turn(&mut self) -> Result<(), Error> {
        for entry in self.exchanges(1)? {
            if !matches!(entry, Entry::Prompt(_)) {
                self.push(entry);
            }
        }
        if self.selection.parts.is_empty() {
            return Err(Error::nothing("the model has said nothing since the last prompt"));
        }
        self.selection.label = "the last turn".into();
        Ok(())
    }

    fn all(&mut self) -> Result<(), Error> {
        let Request { count: wanted, calls, .. } = *self.request;
        let (mut prompts, mut answers, mut call_count) = (0, 0, 0);
        // An answer's heading also stands over the work that led to it.
        let mut is_at_work = false;
        for entry in self.exchanges(wanted.map_or(usize::MAX, NonZeroUsize::get))? {
            match &entry {
                Entry::Prompt(text) if text.trim().is_empty() => {
                    if self.conversation.lacks_file() {
                        self.warn("there is no session file, so prompts are missing");
                    }
                    continue;
                }
                Entry::Prompt(_) => prompts += 1,
                Entry::ModelText(text) if text.ending.is_answer() => answers += 1,
                Entry::ModelText(text)
                    if calls == Calls::Read && text.ending == Ending::Narration => {}
                Entry::ModelText(_) => continue,
                Entry::Call(_) => call_count += 1,
            }
            if matches!(entry, Entry::Prompt(_)) {
                self.selection.parts.push(Part::Heading("User"));
            } else if !is_at_work {
                self.selection.parts.push(Part::Heading("Assistant"));
            }
            is_at_work = matches!(
                entry,
                Entry::Call(_) | Entry::ModelText(ModelText { ending: Ending::Narration, .. })
            );
            self.push(entry);
        }
        if self.selection.parts.is_empty() {
            return Err(self.none("answer"));
        }
        let (prompts, answers) = (count(prompts, "prompt"), count(answers, "answer"));
        self.selection.label = match call_count {
            0 => format!("{prompts} and {answers}"),
            _ => format!("{prompts}, {answers} and {}", count(call_count, "tool call")),
        };
        Ok(())
    }

    fn btw(&mut self) -> Result<(), Error> {
        let why = if self.conversation.lacks_file() {
            "no /btw reply; without a session file, one counts as an answer"
        } else {
            "no /btw reply; only the zot that showed one has it"
        };
        self.push(Entry::ModelText(self.conversation.last_btw.clone().ok_or(Error::nothing(why))?));
        self.selection.label = "the /btw reply".into();
        Ok(())
    }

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

    fn none(&self, noun: &str) -> Error {
        let since =
            if self.conversation.is_cleared { "since /clear" } else { "in this session yet" };
        self.nothing(&format!("no {noun} {since}"))
    }

    /// `why` is true only of a session that we can see from its start.
    fn nothing(&self, why: &str) -> Error {
        const UNIDENTIFIED: &str =
            "this zot does not say which session is open. zot-copy in a shell reads its file";
        Error::nothing(if self.conversation.is_unidentified { UNIDENTIFIED } else { why })
    }
}
