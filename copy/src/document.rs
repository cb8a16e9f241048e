//! Reads what is copied into a small tree that every format is written from.
//!
//! Markdown takes three steps. `dialect` makes a masked copy, which hides what the model did not mean
//! as markup. pulldown-cmark finds the structure in that copy. `reader` then builds the tree, with
//! the text of the original. Start with the example at the top of `dialect`.

mod byte_set;
mod dialect;
mod excerpts;
mod lists;
mod reader;
mod transcript;
mod tree;

use std::rc::Rc;

pub use self::byte_set::ByteSet;

pub use self::excerpts::{Contents, Excerpt, code_blocks};
pub use self::transcript::{
    HEADING_LEVEL, call_blocks, call_markdown, closing_fence, demote_headings,
};
pub use self::tree::{Align, Block, Code, Inline, Item, Link, Style, Table};
use crate::call::Call;

/// One piece of what is copied. An answer is one part, and a transcript has several for each turn.
pub enum Part {
    Markdown(Rc<String>),
    /// The user's words, which are not markup.
    Plain(String),
    /// Who speaks next in a transcript. The headings of later parts sit below it.
    Heading(&'static str),
    Code(Code),
    Calls(Vec<Call>),
}

/// Which levels the headings within a part get.
#[derive(Clone, Copy, Default)]
pub enum Headings {
    #[default]
    AsWritten,
    /// In a transcript, they move below the heading that names the speaker.
    BelowSpeaker,
}

impl Part {
    /// The part's text as it was written. For tool calls, that is the subject of the first call.
    pub fn text(&self) -> &str {
        match self {
            Self::Markdown(text) => text,
            Self::Plain(text) => text,
            Self::Heading(title) => title,
            Self::Code(code) => &code.body,
            Self::Calls(calls) => calls.first().map_or("", |call| &call.subject),
        }
    }
}

/// The first words of `parts` on one line, without speakers, fences and the `#` of a heading.
pub fn opening(parts: &[Part]) -> String {
    const MAX_BYTES: usize = 1000;
    let first = parts.iter().find(|part| !matches!(part, Part::Heading(_)));
    let is_markup = |word: &&str| {
        matches!(first, Some(Part::Markdown(_)))
            && (word.starts_with("```") || word.bytes().all(|byte| byte == b'#'))
    };
    let text = first.map_or("", Part::text).trim_start();
    let words = text[..text.floor_char_boundary(MAX_BYTES)].split_whitespace();
    words.filter(|word| !is_markup(word)).collect::<Vec<_>>().join(" ")
}

/// Gives each outermost block to `write` as soon as its section has been read, so that the tree of
/// only one section is in memory at a time.
///
/// Each part is a document of its own: a fence left open in one does not swallow the next.
pub fn read(parts: &[Part], mut write: impl FnMut(&Block)) {
    let mut headings = Headings::AsWritten;
    for part in parts {
        if matches!(part, Part::Heading(_)) {
            headings = Headings::BelowSpeaker;
        }
        read_part(part, headings, &mut write);
    }
}

/// Gives each outermost block of one part to `write`.
pub fn read_part(part: &Part, headings: Headings, write: &mut dyn FnMut(&Block)) {
    let text = dialect::cleaned(part.text());
    let mut read_markdown = |markdown: &str| {
        let markdown = match headings {
            Headings::AsWritten => markdown.into(),
            Headings::BelowSpeaker => demote_headings(markdown),
        };
        reader::read(&markdown, write);
    };
    match part {
        Part::Markdown(_) => match dialect::split_at_draft(&text) {
            // A draft is converted like the text around it, and not shown as a block of code.
            Some(split) => {
                read_markdown(split.before);
                read_markdown(split.draft);
                read_markdown(split.after);
            }
            None => read_markdown(&text),
        },
        Part::Code(code) if dialect::is_markdown(&code.language) => read_markdown(&text),
        Part::Code(code) => {
            write(&Block::Code { language: code.language.as_str().into(), body: text });
        }
        Part::Plain(_) => transcript::read_prompt(&text, write),
        Part::Heading(_) => write(&Block::Heading(HEADING_LEVEL, vec![Inline::Text(text)])),
        Part::Calls(calls) => {
            let items = calls.iter().map(|call| {
                let blocks = call_blocks(call, call.status());
                Item { number: None, checked: None, indent: 0, blocks }
            });
            write(&Block::List(items.collect()));
        }
    }
}

#[cfg(test)]
mod tests;
