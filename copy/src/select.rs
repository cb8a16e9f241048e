//! From a conversation to the part of it that the user means.

use std::num::NonZeroUsize;

use extension_kit::screen::count;

use crate::choices::Choices;
use crate::conversation::{Conversation, Ending, Entry, Source, Text};
use crate::document::Part;
use crate::error::Error;
use crate::request::{Caller, PartKind, What};

/// A longer answer is no mere closing remark.
const MAX_REMARK_BYTES: usize = 2000;
/// Less narration than this is not worth a hint.
const MIN_NARRATION_BYTES: usize = 400;

pub struct Selection {
    /// How the reply names it.
    pub label: String,
    pub parts: Vec<Part>,
    pub hint: Option<String>,
    pub warnings: Vec<String>,
}

pub enum Selected {
    Ready(Selection),
    /// The user has to choose.
    Choices(Choices),
}

pub fn select(conversation: &Conversation, what: What, caller: Caller) -> Result<Selected, Error> {
    let find = |number| answer(conversation, number, caller);
    Ok(Selected::Ready(match what {
        What::Default => find(NonZeroUsize::MIN)?.1,
        What::Answer(number) => find(number)?.1,
        What::Pick(number) => {
            let choices = Choices::of(number, &find(number)?.0.markdown, PartKind::Code);
            return Ok(Selected::Choices(choices));
        }
        What::Part { answer, kind, number } => {
            let (text, whole) = find(answer)?;
            let (parts, noun) = (kind.find(&text.markdown), kind.noun());
            let (wanted, found) = (number.map_or(1, NonZeroUsize::get), parts.len());
            if number.is_none() && found > 1 {
                return Ok(Selected::Choices(Choices::of(answer, &text.markdown, kind)));
            }
            let (_, part) = parts.into_iter().nth(wanted - 1).ok_or(Error::NoSuchPart {
                noun,
                wanted,
                found,
            })?;
            let label = format!("{noun} {wanted} of {}", whole.label);
            Selection { label, parts: vec![part], hint: None, ..whole }
        }
        What::Turn => turn(conversation)?,
        What::All(exchanges) => all(conversation, exchanges)?,
        What::Btw => btw(conversation)?,
    }))
}

pub fn answer_label(number: NonZeroUsize) -> String {
    match number.get() {
        1 => "the last answer".into(),
        number => format!("answer {number} from the end"),
    }
}

impl Selection {
    fn of(label: String, texts: &[Text]) -> Self {
        let is_cut = texts.iter().any(|text| text.ending == Ending::Length);
        let warnings = is_cut.then(|| "the model was cut off by its token limit".into());
        let parts = texts.iter().map(|text| Part::Markdown(text.markdown.clone())).collect();
        Self { label, parts, hint: None, warnings: warnings.into_iter().collect() }
    }
}

fn answer(
    conversation: &Conversation,
    number: NonZeroUsize,
    caller: Caller,
) -> Result<(Text, Selection), Error> {
    let (mut found, mut in_last_turn, mut has_newer_text) = (0, true, false);
    let command = caller.command();
    for entry in conversation.entries() {
        let Entry::Text(text) = entry? else {
            in_last_turn = false;
            continue;
        };
        has_newer_text |= in_last_turn && found == 0 && text.ending == Ending::Interrupted;
        found += usize::from(text.ending.is_answer());
        if found < number.get() {
            continue;
        }
        let mut selection = Selection::of(answer_label(number), std::slice::from_ref(&text));
        if found == 1 && has_newer_text {
            selection.warnings.push(format!("newer text was interrupted; {command} turn has it"));
        }
        let bytes = text.markdown.len();
        if in_last_turn
            && bytes <= MAX_REMARK_BYTES
            && narration_bytes(conversation) >= MIN_NARRATION_BYTES.max(3 * bytes)
        {
            selection.hint =
                Some(format!("the turn holds much more; {command} turn has all of it"));
        }
        return Ok((text, selection));
    }
    Err(match found {
        0 if has_newer_text => Error::nothing(format!(
            "no answer has finished; {command} turn has the interrupted text"
        )),
        0 => nothing(conversation, "no answer in this session yet"),
        _ => Error::NoSuchAnswer { wanted: number.get(), found },
    })
}

/// How much narration the last turn has. Only its end is read, since tool output can be huge.
fn narration_bytes(conversation: &Conversation) -> usize {
    const MAX_READ_BYTES: u64 = 1 << 20;
    let sizes = conversation.entries_within(MAX_READ_BYTES).map_while(|entry| match entry {
        Ok(Entry::Text(Text { markdown, ending: Ending::Narration })) => Some(markdown.len()),
        Ok(Entry::Text(_)) => Some(0),
        _ => None,
    });
    sizes.sum()
}

/// `why` is true only of a session that we can see from its start.
fn nothing(conversation: &Conversation, why: &str) -> Error {
    Error::nothing(match conversation.source {
        Source::Events { is_identified: false, .. } => {
            "no answer since zot started, and zot does not say which session is open. \
             If you resumed one, zot-copy in a shell can copy from it"
        }
        _ => why,
    })
}

fn turn(conversation: &Conversation) -> Result<Selection, Error> {
    let mut texts = Vec::new();
    for entry in conversation.entries() {
        match entry? {
            Entry::Text(text) => texts.push(text),
            Entry::Prompt(_) if texts.is_empty() => {
                return Err(Error::nothing("the model has said nothing since the last prompt"));
            }
            Entry::Prompt(_) => break,
        }
    }
    if texts.is_empty() {
        return Err(nothing(conversation, "no answer in this session yet"));
    }
    texts.reverse();
    Ok(Selection::of("the last turn".into(), &texts))
}

fn all(conversation: &Conversation, exchanges: Option<NonZeroUsize>) -> Result<Selection, Error> {
    let (mut parts, mut seen, mut prompts, mut answers) = (Vec::new(), 0, 0, 0);
    let (mut entries, wanted) =
        (conversation.entries(), exchanges.map_or(usize::MAX, NonZeroUsize::get));

    while seen < wanted
        && let Some(entry) = entries.next().transpose()?
    {
        match entry {
            Entry::Prompt(text) => {
                seen += 1;
                if !text.trim().is_empty() {
                    prompts += 1;
                    parts.extend([Part::Plain(text), Part::Heading("User")]);
                }
            }
            Entry::Text(text) if text.ending.is_answer() => {
                answers += 1;
                parts.extend([Part::Markdown(text.markdown), Part::Heading("Assistant")]);
            }
            Entry::Text(_) => {}
        }
    }
    if parts.is_empty() {
        return Err(nothing(conversation, "no answer in this session yet"));
    }
    parts.reverse();
    let mut warnings = Vec::new();
    if let Source::Events { is_truncated, .. } = conversation.source {
        let gaps = [(prompts < seen, "prompts"), (is_truncated && seen < wanted, "early answers")];
        let gaps: Vec<_> = gaps.iter().filter_map(|&(lacks, what)| lacks.then_some(what)).collect();
        if !gaps.is_empty() {
            warnings
                .push(format!("there is no session file, so {} are missing", gaps.join(" and ")));
        }
    }
    let label = format!("{} and {}", count(prompts, "prompt"), count(answers, "answer"));
    Ok(Selection { label, parts, hint: None, warnings })
}

fn btw(conversation: &Conversation) -> Result<Selection, Error> {
    let why = match conversation.source {
        Source::File { .. } => "no /btw reply; only the zot that showed one has it",
        Source::Events { .. } => "no /btw reply; without a session file, one counts as an answer",
    };
    let text = conversation.last_btw.clone().ok_or_else(|| Error::nothing(why))?;
    Ok(Selection::of("the /btw reply".into(), &[text]))
}
