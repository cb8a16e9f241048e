//! What is copied, as a small tree that every format is written from.

mod fences;
mod lower;
mod parse;
mod pieces;
mod plain;
mod scanner;
mod workers;

use std::rc::Rc;

pub use markdown::mdast::AlignKind as Align;

pub use self::fences::{closing_fence, code_blocks};

/// A stretch of a selection.
pub enum Part {
    Markdown(Rc<String>),
    /// The user's words, which are not markup.
    Plain(String),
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// Empty if none is named.
    pub language: String,
    pub body: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Paragraph(Vec<Inline>),
    Heading(u8, Vec<Inline>),
    Code(Code),
    Quote(Vec<Block>),
    /// `start` is `None` for bullets.
    List {
        start: Option<u32>,
        items: Vec<Item>,
    },
    Table(Table),
    Rule,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// For a task, whether it is done.
    pub checked: Option<bool>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub align: Vec<Align>,
    /// The first is the header. None is shorter than it.
    pub rows: Vec<Vec<Vec<Inline>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    /// A newline in it is a soft break.
    Text(String),
    Code(String),
    Styled(Style, Vec<Inline>),
    Link {
        url: String,
        label: Vec<Inline>,
    },
    Image {
        url: String,
        alt: String,
    },
    Break,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Strong,
    Emphasis,
    Strike,
    Superscript,
}

#[derive(Default)]
pub struct Parsed {
    pub blocks: Vec<Block>,
    /// How many stretches could not be parsed and became preformatted text.
    pub unparsed: usize,
}

/// Each part is a document of its own, so a fence left open in one does not swallow the next.
pub fn parse(parts: &[Part]) -> Parsed {
    let sources = parts.iter().filter_map(|part| {
        if let Part::Markdown(text) = part { Some(text.as_str()) } else { None }
    });
    let mut documents = parse::documents(sources).into_iter();
    let mut all = Parsed::default();
    for part in parts {
        match part {
            Part::Markdown(_) => {
                let mut document = documents.next().unwrap_or_default();
                all.blocks.append(&mut document.blocks);
                all.unparsed += document.unparsed;
            }
            Part::Plain(text) => all
                .blocks
                .extend(text.replace("\r\n", "\n").split("\n\n").filter_map(literal_paragraph)),
            Part::Heading(title) => {
                all.blocks.push(Block::Heading(2, vec![Inline::Text((*title).into())]));
            }
            Part::Code(code) => all.blocks.push(Block::Code(code.clone())),
        }
    }
    all
}

/// `text` with its line breaks kept and nothing in it read as markup.
fn literal_paragraph(text: &str) -> Option<Block> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let inlines: Vec<_> =
        lines.flat_map(|line| [Inline::Break, Inline::Text(line.into())]).skip(1).collect();
    (!inlines.is_empty()).then_some(Block::Paragraph(inlines))
}

/// Whether a link shows its own address, so that it need not be repeated.
pub fn shows_address(url: &str, label: &[Inline]) -> bool {
    let [Inline::Text(text) | Inline::Code(text)] = label else { return label.is_empty() };
    url.strip_suffix(text.as_str())
        .is_some_and(|scheme| ["", "http://", "mailto:"].contains(&scheme))
}

#[cfg(test)]
pub mod tests;
