//! Follows Markdown's block structure line by line, in linear time. It tells where a document
//! can be cut and what is fenced code, neither of which the parser can do for large input.

mod syntax;

use std::borrow::Cow;
use std::ops::Range;

use self::syntax::{HtmlEnd, run_of};

/// Quotes and lists nested deeper than this are not parsed.
pub const MOST_LEVELS: usize = 32;

const CODE_INDENT: usize = 4;

pub struct Line<'a> {
    pub text: &'a str,
    /// With its line ending.
    pub range: Range<usize>,
    pub start: Start,
    pub role: Role,
    /// How many quotes and items it stands in.
    pub depth: usize,
}

/// What a line starts at the top level of the document.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Nothing,
    Block,
    /// With the kind of its marker.
    Item(char),
    /// The line before is the header.
    TableBody,
    TableRow,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Other,
    OpensFence {
        marker: char,
        length: usize,
    },
    /// The code starts at `column`, less up to `indent` spaces, as many as stood before its fence.
    Code {
        column: usize,
        indent: usize,
    },
    ClosesFence,
}

#[derive(Clone, Copy)]
enum Container {
    Quote,
    /// Or a footnote. A blank line ends an item that has nothing in it yet.
    Item {
        indent: usize,
        is_empty: bool,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Leaf {
    #[default]
    None,
    Paragraph,
    Table,
    Indented,
    Fence {
        marker: char,
        length: usize,
        indent: usize,
    },
    Html(HtmlEnd),
}

#[derive(Default)]
struct Scanner {
    containers: Vec<Container>,
    leaf: Leaf,
    /// The last line of the open paragraph, which may turn out to be a table's header.
    last_line: String,
}

pub fn scan(source: &str) -> impl Iterator<Item = Line<'_>> {
    let mut scanner = Scanner::default();
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = source.get(from..).filter(|rest| !rest.is_empty())?;
        let text = &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let ending = if rest[text.len()..].starts_with("\r\n") { 2 } else { 1 };
        let range = from..source.len().min(from + text.len() + ending);
        from = range.end;
        let (start, role) = scanner.feed(&expand_tabs(text));
        Some(Line { text, range, start, role, depth: scanner.containers.len() })
    })
}

pub fn tab_width(column: usize) -> usize {
    4 - column % 4
}

fn expand_tabs(line: &str) -> Cow<'_, str> {
    if !line.contains('\t') {
        return line.into();
    }
    let mut expanded = String::new();
    for stretch in line.split_inclusive('\t') {
        expanded.push_str(stretch.trim_end_matches('\t'));
        if stretch.ends_with('\t') {
            expanded.push_str(&"    "[..tab_width(expanded.len())]);
        }
    }
    expanded.into()
}

/// The indent and what follows it.
fn split_indent(text: &str) -> (usize, &str) {
    let indent = run_of(text, ' ');
    (indent, &text[indent..])
}

fn after_quote_marker(text: &str) -> Option<&str> {
    let (indent, text) = split_indent(text);
    let rest = text.strip_prefix('>').filter(|_| indent < CODE_INDENT)?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

impl Container {
    /// The rest of a line that stays within this container.
    fn continued_by(self, text: &str) -> Option<&str> {
        match (self, split_indent(text)) {
            (Self::Quote, _) => after_quote_marker(text),
            (Self::Item { indent, is_empty }, (spaces, "")) => {
                (!is_empty).then(|| &text[spaces.min(indent)..])
            }
            (Self::Item { indent, .. }, (spaces, _)) => (spaces >= indent).then(|| &text[indent..]),
        }
    }

    /// The container that `line` opens, how that starts a top-level block, and the rest.
    fn opened_by(line: &str, in_paragraph: bool) -> Option<(Self, Start, &str)> {
        let (indent, text) = split_indent(line);
        if indent >= CODE_INDENT || syntax::is_rule(text) {
            return None;
        }
        if let Some(rest) = after_quote_marker(text) {
            return Some((Self::Quote, Start::Block, rest));
        }
        if let Some(width) = syntax::footnote_marker(text) {
            return Some((
                Self::Item { indent: CODE_INDENT, is_empty: false },
                Start::Block,
                &text[width..],
            ));
        }
        let marker =
            syntax::list_marker(text).filter(|marker| marker.may_interrupt || !in_paragraph)?;
        let (spaces, content) = split_indent(&text[marker.width..]);
        let gap = if content.is_empty() || spaces > CODE_INDENT { 1 } else { spaces };
        let item = Self::Item { indent: indent + marker.width + gap, is_empty: content.is_empty() };
        Some((item, Start::Item(marker.kind), text.get(marker.width + gap..).unwrap_or("")))
    }
}

impl Scanner {
    fn feed(&mut self, line: &str) -> (Start, Role) {
        let (mut rest, mut kept) = (line, 0);
        while let Some(inner) =
            self.containers.get(kept).and_then(|container| container.continued_by(rest))
        {
            if let Container::Item { is_empty, .. } = &mut self.containers[kept] {
                *is_empty = false;
            }
            (rest, kept) = (inner, kept + 1);
        }
        let stays_inside = kept == self.containers.len();
        if stays_inside && let Some(role) = self.continue_verbatim(rest, line.len() - rest.len()) {
            return (Start::Nothing, role);
        }
        let mut start = None;
        let mut before = self.leaf;
        while kept <= MOST_LEVELS
            && let Some((container, opened, inner)) =
                Container::opened_by(rest, stays_inside && before == Leaf::Paragraph)
        {
            start.get_or_insert(if kept == 0 { opened } else { Start::Nothing });
            self.containers.truncate(kept);
            self.containers.push(container);
            (rest, kept, before) = (inner, kept + 1, Leaf::None);
        }
        let (leaf, role, leaf_start) = self.leaf_of(rest, before, stays_inside);
        let is_lazy = leaf == Leaf::Paragraph && before == Leaf::Paragraph;
        if !is_lazy {
            self.containers.truncate(kept);
        }
        if leaf == Leaf::Paragraph {
            rest.clone_into(&mut self.last_line);
        }
        self.leaf = leaf;
        (
            start.unwrap_or(if self.containers.is_empty() { leaf_start } else { Start::Nothing }),
            role,
        )
    }

    /// The role of a line in an open fence or HTML block. `column` is where `rest` starts.
    fn continue_verbatim(&mut self, rest: &str, column: usize) -> Option<Role> {
        let (spaces, text) = split_indent(rest);
        match self.leaf {
            Leaf::Fence { marker, length, indent } => {
                let run = run_of(text, marker);
                if spaces < CODE_INDENT && run >= length && split_indent(&text[run..]).1.is_empty()
                {
                    self.leaf = Leaf::None;
                    return Some(Role::ClosesFence);
                }
                Some(Role::Code { column, indent })
            }
            Leaf::Html(end) => {
                self.leaf = html_after(end, text);
                Some(Role::Other)
            }
            _ => None,
        }
    }

    fn leaf_of(&self, rest: &str, before: Leaf, stays_inside: bool) -> (Leaf, Role, Start) {
        let (indent, text) = split_indent(rest);
        let continues = |leaf| stays_inside && before == leaf;
        let (leaf, start) = if text.is_empty() {
            (if continues(Leaf::Indented) { Leaf::Indented } else { Leaf::None }, Start::Nothing)
        } else if indent >= CODE_INDENT && before != Leaf::Paragraph {
            (Leaf::Indented, if continues(Leaf::Indented) { Start::Nothing } else { Start::Block })
        } else if indent >= CODE_INDENT {
            (Leaf::Paragraph, Start::Nothing)
        } else if let Some((marker, length)) = syntax::fence(text) {
            return (
                Leaf::Fence { marker, length, indent },
                Role::OpensFence { marker, length },
                Start::Block,
            );
        } else if continues(Leaf::Paragraph) && syntax::is_underline(text) {
            (Leaf::None, Start::Nothing)
        } else if syntax::is_heading(text) || syntax::is_rule(text) {
            (Leaf::None, Start::Block)
        } else if let Some(end) = syntax::html(text, before == Leaf::Paragraph) {
            (html_after(end, text), Start::Block)
        } else if continues(Leaf::Table) {
            (Leaf::Table, Start::TableRow)
        } else if continues(Leaf::Paragraph) && self.is_under_header(text) {
            (Leaf::Table, Start::TableBody)
        } else {
            (Leaf::Paragraph, if before == Leaf::Paragraph { Start::Nothing } else { Start::Block })
        };
        (leaf, Role::Other, start)
    }

    fn is_under_header(&self, text: &str) -> bool {
        syntax::is_delimiter_row(text)
            && split_indent(&self.last_line).0 < CODE_INDENT
            && syntax::cells(text) == syntax::cells(&self.last_line)
    }
}

/// What is open after `text`, a line of an HTML block.
fn html_after(end: HtmlEnd, text: &str) -> Leaf {
    let ends = match end {
        HtmlEnd::BlankLine => text.is_empty(),
        HtmlEnd::AnyOf(markers) => {
            markers.iter().any(|marker| text.to_ascii_lowercase().contains(marker))
        }
    };
    if ends { Leaf::None } else { Leaf::Html(end) }
}
