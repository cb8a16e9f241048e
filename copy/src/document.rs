//! Reads what is copied into a small tree that every format is written from.
//!
//! pulldown-cmark finds the structure. Where a model means something else than the specification,
//! `dialect` hides the misleading bytes from it; `reader` then takes the text from the original.

mod byte_set;
mod dialect;
mod excerpts;
mod reader;
mod steps;
mod transcript;
mod tree;

use std::rc::Rc;

pub use self::byte_set::ByteSet;

pub use self::excerpts::{Contents, Excerpt, code_blocks};
pub use self::transcript::{HEADING_LEVEL, closing_fence, demote_headings};
pub use self::tree::{Align, Block, Code, Inline, Item, Link, Style, Table};

/// A stretch of a selection.
pub enum Part {
    Markdown(Rc<String>),
    /// The user's words, which are not markup.
    Plain(String),
    /// Who speaks next in a transcript. The headings of later parts sit below it.
    Heading(&'static str),
    Code(Code),
}

impl Part {
    pub fn text(&self) -> &str {
        match self {
            Self::Markdown(text) => text,
            Self::Plain(text) => text,
            Self::Heading(title) => title,
            Self::Code(code) => &code.body,
        }
    }
}

/// Gives each outermost block to `write`, so that no more than a section is in memory at a time.
/// Each part is a document of its own: a fence left open in one does not swallow the next.
pub fn read(parts: &[Part], mut write: impl FnMut(&Block)) {
    let mut in_transcript = false;
    for part in parts {
        let text = dialect::cleaned(part.text());
        let documents = match part {
            Part::Markdown(_) => dialect::split_at_draft(&text).unwrap_or([&text, "", ""]),
            Part::Code(code) if dialect::is_markdown(&code.language) => [&text, "", ""],
            Part::Code(code) => {
                write(&Block::Code { language: code.language.as_str().into(), body: text });
                continue;
            }
            Part::Plain(_) => {
                let paragraphs = text.split("\n\n").map(tree::literal);
                paragraphs.filter(|it| !it.is_empty()).for_each(|it| write(&Block::Paragraph(it)));
                continue;
            }
            Part::Heading(_) => {
                in_transcript = true;
                write(&Block::Heading(HEADING_LEVEL, vec![Inline::Text(text)]));
                continue;
            }
        };
        for document in documents.into_iter().filter(|document| !document.is_empty()) {
            let document = if in_transcript { demote_headings(document) } else { document.into() };
            reader::read(&document, &mut write);
        }
    }
}

#[cfg(test)]
mod tests;
