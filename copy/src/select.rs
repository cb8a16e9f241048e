//! From a conversation to the part of it that the user means.

use std::num::NonZeroUsize;
use std::rc::Rc;

use shared_protocol::screen::{self, count};

use crate::conversation::{Conversation, Ending, Entry, Said};
use crate::document::{self, Code, Part};
use crate::error::Error;
use crate::request::What;

pub struct Selection {
    /// How the reply names it.
    pub label: String,
    pub parts: Vec<Part>,
    pub warnings: Vec<String>,
}

pub enum Selected {
    Ready(Selection),
    /// The user has to choose within this answer.
    Choice(Answer),
}

pub struct Answer {
    /// Counted from the end.
    pub number: NonZeroUsize,
    pub text: Rc<String>,
    warnings: Vec<String>,
}

pub fn select(conversation: &Conversation, what: What) -> Result<Selected, Error> {
    Ok(Selected::Ready(match what {
        What::Answer(number) => Answer::find(conversation, number)?.whole(),
        What::Pick(number) => return Ok(Selected::Choice(Answer::find(conversation, number)?)),
        What::Code { answer, block } => {
            let answer = Answer::find(conversation, answer)?;
            let blocks = answer.code_blocks();
            if block.is_none() && blocks.len() > 1 {
                return Ok(Selected::Choice(answer));
            }
            answer.code_block(&blocks, block.map_or(1, NonZeroUsize::get))?
        }
        What::Turn => turn(conversation)?,
        What::All => all(conversation)?,
        What::Btw => btw(conversation)?,
    }))
}

impl Answer {
    pub fn find(conversation: &Conversation, number: NonZeroUsize) -> Result<Self, Error> {
        let (mut found, mut in_last_turn, mut has_newer_text) = (0, true, false);
        for entry in conversation.entries()? {
            match entry? {
                Entry::Prompt(_) => in_last_turn = false,
                Entry::Said(said) if said.ending.is_answer() => {
                    found += 1;
                    if found == number.get() {
                        let newer = (found == 1 && has_newer_text)
                            .then(|| "newer text was interrupted; /copy turn has it".into());
                        let warnings = newer.into_iter().chain(cut_warning(&said)).collect();
                        return Ok(Self { number, text: said.text, warnings });
                    }
                }
                Entry::Said(said) => {
                    has_newer_text |= in_last_turn && said.ending == Ending::Interrupted;
                }
            }
        }
        Err(match found {
            0 if has_newer_text => {
                Error::Nothing("no answer has finished; /copy turn has the interrupted text")
            }
            0 => Error::Nothing("no answer in this session yet"),
            _ => Error::NoSuchAnswer { wanted: number.get(), found },
        })
    }

    pub fn label(&self) -> String {
        match self.number.get() {
            1 => "the last answer".into(),
            number => format!("answer {number} from the end"),
        }
    }

    pub fn whole(&self) -> Selection {
        Selection {
            label: self.label(),
            parts: vec![Part::Markdown(self.text.clone())],
            warnings: self.warnings.clone(),
        }
    }

    pub fn code_blocks(&self) -> Vec<Code> {
        document::code_blocks(&self.text)
    }

    /// `number` counts from 1.
    pub fn code_block(&self, blocks: &[Code], number: usize) -> Result<Selection, Error> {
        let code = blocks
            .get(number - 1)
            .ok_or(Error::NoSuchBlock { wanted: number, found: blocks.len() })?;
        let label = format!("code block {number} of {}", self.label());
        Ok(Selection {
            label,
            parts: vec![Part::Code(code.clone())],
            warnings: self.warnings.clone(),
        })
    }
}

fn cut_warning(said: &Said) -> Option<String> {
    (said.ending == Ending::Length).then(|| "the model was cut off by its token limit".into())
}

fn turn(conversation: &Conversation) -> Result<Selection, Error> {
    let (mut parts, mut warning) = (Vec::new(), None);
    for entry in conversation.entries()? {
        let Entry::Said(said) = entry? else { break };
        warning = warning.or(cut_warning(&said));
        parts.push(Part::Markdown(said.text));
    }
    if parts.is_empty() {
        return Err(Error::Nothing("the model has said nothing since the last prompt"));
    }
    parts.reverse();
    Ok(Selection { label: "the last turn".into(), parts, warnings: warning.into_iter().collect() })
}

fn all(conversation: &Conversation) -> Result<Selection, Error> {
    let mut parts = Vec::new();
    for entry in conversation.entries()? {
        match entry? {
            Entry::Prompt(text) if !text.trim().is_empty() => {
                parts.extend([Part::Plain(text), Part::Heading("User")]);
            }
            Entry::Said(said) if said.ending.is_answer() => {
                parts.extend([Part::Markdown(said.text), Part::Heading("Assistant")]);
            }
            _ => {}
        }
    }
    if parts.is_empty() {
        return Err(Error::Nothing("no answer in this session yet"));
    }
    parts.reverse();
    let warning = match (conversation.has_file(), conversation.has_forgotten) {
        (true, _) => None,
        (false, false) => Some("there is no session file, so the prompts are missing"),
        (false, true) => Some("there is no session file, so prompts and early answers are missing"),
    };
    Ok(Selection {
        label: "the conversation".into(),
        parts,
        warnings: warning.into_iter().map(String::from).collect(),
    })
}

fn btw(conversation: &Conversation) -> Result<Selection, Error> {
    let said = conversation.last_btw().ok_or(Error::Nothing(if conversation.has_file() {
        "no /btw reply; only the zot that showed one has it"
    } else {
        "without a session file, a /btw reply counts as an answer"
    }))?;
    let warnings = cut_warning(said).into_iter().collect();
    Ok(Selection {
        label: "the /btw reply".into(),
        parts: vec![Part::Markdown(said.text.clone())],
        warnings,
    })
}

/// A line for the whole answer, then one for each of its code blocks.
pub fn choices(answer: &Answer, blocks: &[Code], width: usize) -> Vec<String> {
    let line = |name: &str, language: &str, text: &str| {
        let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
        let lines = count(text.lines().count(), "line");
        let preview = screen::fit(first, width);
        screen::fit(
            &format!("{name:<11} {:<10} {lines:>9}  {preview}", screen::fit(language, 10)),
            width,
        )
    };
    let blocks = blocks
        .iter()
        .zip(1..)
        .map(|(code, number)| line(&format!("code {number}"), &code.language, &code.body));
    std::iter::once(line("full answer", "", &answer.text)).chain(blocks).collect()
}
