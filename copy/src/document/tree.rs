//! The tree. Its text is borrowed from the source wherever it stands there in one piece.

use std::borrow::Cow;

pub use pulldown_cmark::Alignment as Align;

/// A fenced block, for the user to choose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    /// Empty if none is named.
    pub language: String,
    pub body: String,
}

pub enum Block<'a> {
    Paragraph(Vec<Inline<'a>>),
    Heading(usize, Vec<Inline<'a>>),
    Code {
        language: Cow<'a, str>,
        body: Cow<'a, str>,
    },
    Quote(Vec<Block<'a>>),
    /// Not empty, and either every item has a number or none has.
    List(Vec<Item<'a>>),
    Table(Table<'a>),
    Rule,
}

pub struct Item<'a> {
    pub number: Option<u32>,
    /// For a task, whether it is done.
    pub checked: Option<bool>,
    /// The spaces before its marker in the source.
    pub indent: usize,
    pub blocks: Vec<Block<'a>>,
}

pub struct Table<'a> {
    /// One for each column.
    pub align: Vec<Align>,
    /// Row by row, the header first.
    pub cells: Vec<Vec<Inline<'a>>>,
}

/// No text in it holds a line ending.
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
    /// A character, since neither Jira's markup nor a paste keeps a checkbox.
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
    /// `None` for a relative address.
    pub fn scheme(&self) -> Option<&str> {
        let (scheme, _) = self.url.split_once(':')?;
        (!scheme.contains(['/', '?', '#'])).then_some(scheme)
    }

    pub fn has_scheme(&self, names: &[&str]) -> bool {
        self.scheme().is_some_and(|scheme| names.iter().any(|it| it.eq_ignore_ascii_case(scheme)))
    }

    /// Whether following it only opens something: `javascript:` and `data:` run it.
    pub fn is_web(&self) -> bool {
        self.has_scheme(&["http", "https", "ftp", "mailto"])
    }

    /// Whether the address would add nothing to a label that reads `shown`.
    pub fn is_shown_by(&self, shown: &str) -> bool {
        let scheme = self.url.strip_suffix(shown);
        self.url.is_empty() || matches!(scheme, Some("" | "http://" | "mailto:"))
    }
}
