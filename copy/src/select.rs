//! From a conversation to the part of it that the user means.

use std::num::NonZeroUsize;

use extension_kit::screen::{self, count};

use crate::call::{Call, CallResult, Kind, Run};
use crate::choices::{Choice, Choices};
use crate::conversation::{Conversation, Ending, Entries, Entry, Source, Start, Text};
use crate::document::{Code, Part};
use crate::error::Error;
use crate::request::{Caller, PartKind, What};
use crate::session::Calls;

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
    /// For a turn or more: where it starts, and its first prompt.
    pub start: Option<(Start, String)>,
    /// Advice, which is no sign of trouble.
    pub hint: Option<String>,
    pub warnings: Vec<String>,
}

pub enum Selected {
    Ready(Selection),
    /// The user has to choose.
    Choices(Choices),
}

pub fn select(conversation: &Conversation, what: &What, caller: Caller) -> Result<Selected, Error> {
    let calls = match *what {
        What::Command(_) | What::Output(_) => Calls::Read,
        What::Turn(calls) | What::All(_, calls) => calls,
        _ => Calls::Skip,
    };
    let mut search = Search { conversation, entries: conversation.entries(calls), caller };
    let selected = search.find(what);
    let has_skipped = search.entries.has_skipped;
    match selected {
        Ok(Selected::Ready(mut selection)) => {
            if has_skipped {
                selection.warnings.push(UNREADABLE_ROW.into());
            }
            if calls == Calls::Read && !conversation.has_file() {
                selection
                    .warnings
                    .push("there is no session file, so tool calls are missing".into());
            }
            Ok(Selected::Ready(selection))
        }
        Err(Error::Nothing(_)) if has_skipped => Err(Error::nothing(UNREADABLE_ROW)),
        other => other,
    }
}

/// "the last answer", or "answer 2 from the end".
pub fn nth_last(noun: &str, number: NonZeroUsize) -> String {
    match number.get() {
        1 => format!("the last {noun}"),
        number => format!("{noun} {number} from the end"),
    }
}

/// `None` unless `call` is a command that really ran.
fn as_run(call: Call) -> Option<(Code, Run)> {
    let (Kind::Command { language }, CallResult::Ran(run)) = (call.kind, call.result) else {
        return None;
    };
    Some((Code { language: language.into(), body: call.subject }, run))
}

impl Selection {
    /// `entries` are in their order.
    fn of(label: String, entries: Vec<Entry>) -> Self {
        let mut selection = Self { label, ..Self::default() };
        for entry in entries {
            selection.push(entry);
        }
        selection
    }

    fn push(&mut self, entry: Entry) {
        match (entry, self.parts.last_mut()) {
            (Entry::Call(call), Some(Part::Calls(calls))) => calls.push(call),
            (Entry::Call(call), _) => self.parts.push(Part::Calls(vec![call])),
            (Entry::Prompt(text), _) => self.parts.push(Part::Plain(text)),
            (Entry::Text(text), _) => {
                if text.ending == Ending::Length && self.warnings.is_empty() {
                    self.warnings.push("the model was cut off by its token limit".into());
                }
                self.parts.push(Part::Markdown(text.markdown));
            }
        }
    }
}

/// Reads a conversation from its end, and no further than it must.
struct Search<'a> {
    conversation: &'a Conversation,
    entries: Entries<'a>,
    caller: Caller,
}

impl Search<'_> {
    fn find(&mut self, what: &What) -> Result<Selected, Error> {
        Ok(Selected::Ready(match *what {
            What::Default => self.answer(NonZeroUsize::MIN)?.1,
            What::Answer(number) => self.answer(number)?.1,
            What::Pick(answer) | What::PickIfCode(answer) => {
                let (text, whole) = self.answer(answer)?;
                let code = PartKind::Code.find(answer, &text.markdown);
                if code.is_empty() && matches!(what, What::PickIfCode(_)) {
                    whole
                } else {
                    return self.choices(answer, &text, PartKind::Code, code);
                }
            }
            What::Part { answer, kind, ref number } => {
                let (text, whole) = self.answer(answer)?;
                let (found, noun) = (kind.find(answer, &text.markdown), kind.noun());
                let outermost = found.iter().filter(|choice| choice.depth == 0).count();
                if number.is_none() && outermost > 1 {
                    return self.choices(answer, &text, kind, found);
                }
                let wanted = number.clone().unwrap_or_else(|| "1".into());
                let Some(choice) = found.into_iter().find(|choice| choice.number == wanted) else {
                    return Err(Error::NoSuchPart { noun, wanted, found: outermost });
                };
                let label = match answer.get() {
                    1 => format!("{noun} {wanted}"),
                    _ => format!("{noun} {wanted} of {}", whole.label),
                };
                Selection { label, parts: vec![choice.part], hint: None, ..whole }
            }
            What::Command(number) => self.command(number)?.0,
            What::Output(number) => self.output(number)?,
            What::Prompt(number) => self.prompt(number)?,
            What::Turn(_) => self.turn()?,
            What::All(exchanges, calls) => self.all(exchanges, calls)?,
            What::Btw => self.btw()?,
        }))
    }

    fn answer(&mut self, number: NonZeroUsize) -> Result<(Text, Selection), Error> {
        let (mut found, mut in_last_turn, mut has_newer_text) = (0, true, false);
        let command = self.caller.command();
        while let Some(entry) = self.entries.older()? {
            let Entry::Text(text) = entry else {
                in_last_turn = false;
                continue;
            };
            has_newer_text |= in_last_turn && found == 0 && text.ending == Ending::Interrupted;
            found += usize::from(text.ending.is_answer());
            if found < number.get() {
                continue;
            }
            let mut selection =
                Selection::of(nth_last("answer", number), vec![Entry::Text(text.clone())]);
            if found == 1 && has_newer_text {
                selection
                    .warnings
                    .push(format!("newer text was interrupted; {command} turn has it"));
            }
            let bytes = text.markdown.len();
            if in_last_turn
                && bytes <= MAX_REMARK_BYTES
                && self.narration_bytes() >= MIN_NARRATION_BYTES.max(3 * bytes)
            {
                selection.hint =
                    Some(format!("the turn holds much more; {command} turn has all of it"));
            }
            return Ok((text, selection));
        }
        if found == 0 && has_newer_text {
            let why = format!("no answer has finished; {command} turn has the interrupted text");
            return Err(Error::nothing(why));
        }
        Err(self.too_few("answer", number, found))
    }

    /// How much narration the last turn has. Only its end is read, since tool output can be huge.
    fn narration_bytes(&self) -> usize {
        const MAX_READ_BYTES: u64 = 1 << 20;
        let mut entries = self.conversation.entries_within(MAX_READ_BYTES, Calls::Skip);
        let mut bytes = 0;
        while let Ok(Some(Entry::Text(text))) = entries.older() {
            if text.ending == Ending::Narration {
                bytes += text.markdown.len();
            }
        }
        bytes
    }

    /// The answer, its parts with those of `kind` first, and the commands of its turn.
    fn choices(
        &self,
        answer: NonZeroUsize,
        text: &Text,
        kind: PartKind,
        of_kind: Vec<Choice>,
    ) -> Result<Selected, Error> {
        let mut choices = Choices::of(answer, &text.markdown, kind, of_kind);
        let mut entries = self.conversation.entries(Calls::Read);
        let (mut answers, mut number) = (0, NonZeroUsize::MIN);
        while let Some(entry) = entries.older()? {
            match entry {
                Entry::Prompt(_) if answers >= answer.get() => break,
                Entry::Text(text) if text.ending.is_answer() => answers += 1,
                Entry::Call(call) => {
                    let Some((command, run)) = as_run(call) else { continue };
                    if answers >= answer.get() {
                        choices.list.push(Choice::of_command(number, command, run.failure));
                    }
                    number = number.saturating_add(1);
                }
                _ => {}
            }
        }
        Ok(Selected::Choices(choices))
    }

    fn command(&mut self, number: NonZeroUsize) -> Result<(Selection, Run), Error> {
        if !self.conversation.has_file() {
            return Err(self.nothing("there is no session file, which alone has the commands"));
        }
        let (mut found, mut hint) = (0, None);
        while let Some(entry) = self.entries.older()? {
            let Entry::Call(call @ Call { kind: Kind::Command { .. }, .. }) = entry else {
                continue;
            };
            let Some((command, run)) = as_run(call) else {
                if number.get() == 1 {
                    hint = Some("a newer command did not run, or has not ended".into());
                }
                continue;
            };
            found += 1;
            if found < number.get() {
                continue;
            }
            let mut selection = Selection::of(nth_last("command", number), Vec::new());
            (selection.parts, selection.hint) = (vec![Part::Code(command)], hint);
            if let Some(failure) = &run.failure {
                selection.warnings.push(format!("the command failed ({failure})"));
            }
            if run.is_in_doubt {
                let doubt = "a guard rewrote it, so where the command ends is uncertain";
                selection.warnings.push(doubt.into());
            }
            return Ok((selection, run));
        }
        Err(self.too_few("command", number, found))
    }

    fn output(&mut self, number: NonZeroUsize) -> Result<Selection, Error> {
        let (mut selection, run) = self.command(number)?;
        if run.output.is_empty() {
            let command = screen::fit(selection.parts[0].text(), 30);
            let status = run.status();
            return Err(Error::nothing(format!("`{command}` printed nothing ({status})")));
        }
        if run.is_cut {
            let more = run.log.map(|log| format!(", and saved more in {log}")).unwrap_or_default();
            selection.warnings.push(format!("zot cut the output{more}"));
        }
        selection.label = format!("the output of {}", selection.label);
        selection.parts = vec![Part::Code(Code { language: String::new(), body: run.output })];
        Ok(selection)
    }

    fn prompt(&mut self, number: NonZeroUsize) -> Result<Selection, Error> {
        let (mut found, label) = (0, nth_last("prompt", number));
        while let Some(entry) = self.entries.older()? {
            let Entry::Prompt(text) = &entry else { continue };
            found += 1;
            if found < number.get() {
                continue;
            }
            return match (text.trim(), self.conversation.has_file()) {
                ("", true) => Err(Error::nothing(format!("{label} has no text"))),
                ("", false) => Err(Error::nothing("there is no session file with the prompts")),
                _ => Ok(Selection::of(label, vec![entry])),
            };
        }
        Err(self.too_few("prompt", number, found))
    }

    /// The last `wanted` prompts, each with all that follows it, in their order.
    fn exchanges(&mut self, wanted: usize) -> Result<Vec<Entry>, Error> {
        let (mut entries, mut prompts) = (Vec::new(), 0);
        while prompts < wanted
            && let Some(mut entry) = self.entries.older()?
        {
            match &mut entry {
                Entry::Prompt(_) => prompts += 1,
                // Most secrets are in output, so an export never holds any.
                Entry::Call(Call { result: CallResult::Ran(run), .. }) => {
                    run.output = String::new();
                }
                _ => {}
            }
            entries.push(entry);
        }
        entries.reverse();
        Ok(entries)
    }

    fn turn(&mut self) -> Result<Selection, Error> {
        let mut entries = self.exchanges(1)?;
        let prompt = match &mut entries[..] {
            [] => return Err(self.too_few("answer", NonZeroUsize::MIN, 0)),
            [Entry::Prompt(_)] => {
                return Err(Error::nothing("the model has said nothing since the last prompt"));
            }
            [Entry::Prompt(prompt), ..] => std::mem::take(prompt),
            _ => String::new(),
        };
        entries.retain(|entry| !matches!(entry, Entry::Prompt(_)));
        let start = Some((self.entries.start.clone(), prompt));
        Ok(Selection { start, ..Selection::of("the last turn".into(), entries) })
    }

    fn all(&mut self, wanted: Option<NonZeroUsize>, calls: Calls) -> Result<Selection, Error> {
        let wanted = wanted.map_or(usize::MAX, NonZeroUsize::get);
        let mut selection = Selection::default();
        let (mut prompts, mut unknown_prompts, mut answers, mut call_count) = (0, 0, 0, 0);
        // Each answer gets a heading, which also stands over the work that led to it.
        let mut is_at_work = false;
        for entry in self.exchanges(wanted)? {
            let was_at_work = std::mem::take(&mut is_at_work);
            match &entry {
                Entry::Prompt(text) if text.trim().is_empty() => {
                    unknown_prompts += 1;
                    continue;
                }
                Entry::Prompt(text) => {
                    prompts += 1;
                    selection
                        .start
                        .get_or_insert_with(|| (self.entries.start.clone(), text.clone()));
                }
                Entry::Text(text) if text.ending.is_answer() => answers += 1,
                Entry::Text(text) if calls == Calls::Skip || text.ending == Ending::Interrupted => {
                    is_at_work = was_at_work;
                    continue;
                }
                Entry::Text(_) => is_at_work = true,
                Entry::Call(_) => (is_at_work, call_count) = (true, call_count + 1),
            }
            if matches!(entry, Entry::Prompt(_)) {
                selection.parts.push(Part::Heading("User"));
            } else if !was_at_work {
                selection.parts.push(Part::Heading("Assistant"));
            }
            selection.push(entry);
        }
        if selection.parts.is_empty() {
            return Err(self.too_few("answer", NonZeroUsize::MIN, 0));
        }
        selection.start.get_or_insert_default();
        if let Source::Events { is_truncated, .. } = self.conversation.source {
            let lacks_start = is_truncated && prompts + unknown_prompts < wanted;
            for (lacks, what) in [(unknown_prompts > 0, "prompts"), (lacks_start, "early answers")]
            {
                if lacks {
                    selection
                        .warnings
                        .push(format!("there is no session file, so {what} are missing"));
                }
            }
        }
        let (prompts, answers) = (count(prompts, "prompt"), count(answers, "answer"));
        selection.label = match call_count {
            0 => format!("{prompts} and {answers}"),
            _ => format!("{prompts}, {answers} and {}", count(call_count, "tool call")),
        };
        Ok(selection)
    }

    fn btw(&self) -> Result<Selection, Error> {
        let why = if self.conversation.has_file() {
            "no /btw reply; only the zot that showed one has it"
        } else {
            "no /btw reply; without a session file, one counts as an answer"
        };
        let text = self.conversation.last_btw.clone().ok_or_else(|| Error::nothing(why))?;
        Ok(Selection::of("the /btw reply".into(), vec![Entry::Text(text)]))
    }

    fn too_few(&self, noun: &'static str, wanted: NonZeroUsize, found: usize) -> Error {
        match found {
            0 if self.conversation.is_cleared => Error::nothing(format!("no {noun} since /clear")),
            0 => self.nothing(&format!("no {noun} in this session yet")),
            _ => Error::TooFew { noun, wanted: wanted.get(), found },
        }
    }

    /// `why` is true only of a session that we can see from its start.
    fn nothing(&self, why: &str) -> Error {
        Error::nothing(match self.conversation.source {
            Source::Events { is_identified: false, .. } => {
                "this zot does not say which session is open. zot-copy in a shell reads its file"
            }
            _ => why,
        })
    }
}
