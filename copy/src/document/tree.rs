//! The tree that every format is written from.
//!
//! Its text is borrowed from the source wherever it stands there in one piece.

use std::borrow::Cow;

pub use pulldown_cmark::Alignment as Align;

/// A fenced block that the user can choose to copy alone. Unlike [`Block::Code`], it owns its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// It is empty if the fence names no language.
    pub language: String,
    pub body: String,
}

pub enum Block<'a> {
    Paragraph(Vec<Inline<'a>>),
    /// The level, from 1 to 6, and the title.
    Heading(usize, Vec<Inline<'a>>),
    Code {
        language: Cow<'a, str>,
        body: Cow<'a, str>,
    },
    Quote(Vec<Block<'a>>),
    /// A list is never empty, and either every item has a number or none has.
    List(Vec<Item<'a>>),
    Table(Table<'a>),
    Rule,
}

pub struct Item<'a> {
    /// The number that a step shows. It is `None` for a bullet.
    pub number: Option<u32>,
    /// If the item is a task, whether it is done.
    pub checked: Option<bool>,
    /// How far its marker is indented in the source, by which `lists` tells what it belongs to.
    pub indent: usize,
    pub blocks: Vec<Block<'a>>,
}

pub struct Table<'a> {
    /// The alignment of each column. Its length is the number of columns.
    pub align: Vec<Align>,
    /// The content of every cell, row by row, with the header first.
    pub cells: Vec<Vec<Inline<'a>>>,
}

/// A piece of a line. Its text never holds a line ending; [`Inline::Break`] stands for that.
pub enum Inline<'a> {
    Text(Cow<'a, str>),
    Code(Cow<'a, str>),
    Styled(Style, Vec<Inline<'a>>),
    Link(Box<Link<'a>>),
    Break,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Strong,
    Emphasis,
    Strike,
    Superscript,
}

pub struct Link<'a> {
    pub url: Cow<'a, str>,
    pub label: Vec<Inline<'a>>,
    pub is_image: bool,
}

impl Item<'_> {
    /// What goes before the text of a task, or nothing for another item. It is a plain character,
    /// because Jira's markup has no checkbox and pasted HTML loses it.
    pub fn task_box(&self) -> &'static str {
        self.checked.map_or("", |done| if done { "☑ " } else { "☐ " })
    }
}

impl<'a> Table<'a> {
    pub fn rows(&self) -> impl Iterator<Item = &[Vec<Inline<'a>>]> {
        self.cells.chunks(self.align.len())
    }
}

impl Link<'_> {
    /// The address's scheme, such as `https`. A relative address has none.
    pub fn scheme(&self) -> Option<&str> {
        let (scheme, _) = self.url.split_once(':')?;
        (!scheme.contains(['/', '?', '#'])).then_some(scheme)
    }

    pub fn has_scheme(&self, names: &[&str]) -> bool {
        self.scheme().is_some_and(|scheme| names.iter().any(|it| it.eq_ignore_ascii_case(scheme)))
    }

    /// Whether the address is safe to make a link of. Other schemes, such as `javascript:` and
    /// `data:`, can run code when the link is followed.
    pub fn is_web(&self) -> bool {
        self.has_scheme(&["http", "https", "ftp", "mailto"])
    }

    /// Whether the address would add nothing to a label that reads `shown`.
    pub fn is_shown_by(&self, shown: &str) -> bool {
        let scheme = self.url.strip_suffix(shown);
        self.url.is_empty() || matches!(scheme, Some("" | "http://" | "mailto:"))
    }
}
