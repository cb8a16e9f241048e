//! The masks that decide what kind of block a line belongs to.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::addresses::Address;
use super::fences;
use super::line::{Line, run};
use super::spans::Spans;

const ALERTS: [&str; 5] = ["Note", "Tip", "Important", "Warning", "Caution"];

/// What starts a line that the parser would drop or show as markup. It is masked as `#` and spaces,
/// since a heading is the one block that ends with its line and can stand anywhere.
pub enum Label<'a> {
    Alert(&'static str),
    /// `[name]:` where nothing uses that name.
    Definition(&'a str),
    /// Of a `<details>` element.
    Tag(&'a str),
}

/// The label that `text` starts with, and its length.
pub fn label(text: &str) -> Option<(Label<'_>, usize)> {
    let closer = if text.starts_with('<') { '>' } else { ']' };
    let length = text.find(closer)? + 1;
    if closer == '>' {
        let is_ours = matches!(tag_name(text).trim_start_matches('/'), "details" | "summary");
        return is_ours.then_some((Label::Tag(&text[..length]), length));
    }
    let name = text[..length - 1].strip_prefix("[!").unwrap_or_default();
    match ALERTS.into_iter().find(|alert| alert.eq_ignore_ascii_case(name)) {
        Some(alert) => Some((Label::Alert(alert), length)),
        None => text[length..]
            .starts_with(':')
            .then(|| (Label::Definition(&text[..=length]), length + 1)),
    }
}

/// With the slash of a closing tag.
pub fn tag_name(tag: &str) -> &str {
    tag[1..].split([' ', '>']).next().unwrap_or_default()
}

/// Without this, such a tag is only being talked about.
pub fn has_details(source: &str) -> bool {
    source.contains("</summary>")
}

/// The masked copy of `source`, and its bare addresses.
pub fn mask(source: &str) -> (Vec<u8>, Vec<Address>) {
    let mut spans = Spans::new(source);
    let code = fences::blocks(source);
    let mut code = code.iter().peekable();
    let has_details = LazyCell::new(|| has_details(source));
    let mut references = LazyCell::new(|| references(source));
    let (mut previous, mut last_number, mut table) = (Line::default(), 0, None);
    for line in Line::all_from(source, 0) {
        let text = line.text(source);
        while let Some(block) = code.next_if(|block| block.range.end <= line.start) {
            mask_fences(&mut spans.masked, block);
        }
        // These two bound time and memory, so they do not rely on knowing what is code.
        if line.is_too_deep {
            spans.masked[line.content] = b'x';
        }
        table = Table::continued(table, source, &line, &previous);
        let in_code = code.peek().is_some_and(|block| block.range.start <= line.start);
        let mut start = line.content;
        if in_code
            || line.is_blank()
            || line.starts_item
            || table.is_some()
            || text.starts_with('#')
        {
            spans.end_paragraph();
        }
        if let Some(digits) = line.number.clone().filter(|_| !in_code) {
            // Only a list that starts at 1 can interrupt a paragraph.
            let number = source[digits.clone()].parse().unwrap_or(0);
            let is_mid_sentence =
                !previous.starts_item && previous.text(source).ends_with(char::is_lowercase);
            if !is_mid_sentence || number == last_number + 1 {
                spans.masked[digits.clone()].fill(b'0');
                spans.masked[digits.end - 1] = b'1';
            }
            last_number = number;
        }
        if !in_code && text.starts_with(['<', '[']) && !spans.is_in_formula(&line) {
            let is_label = match label(text) {
                Some((Label::Alert(_), length)) => {
                    (line.quotes > previous.quotes).then_some(length)
                }
                Some((Label::Tag(_), length)) => has_details.then_some(length),
                Some((Label::Definition(name), length)) if could_define(&text[length..]) => {
                    let is_used = LazyCell::force_mut(&mut references)
                        .remove(&normalized(&name[1..length - 2]));
                    // A relative address is part of a site's plumbing, and `[//]: # (…)` is a comment.
                    let is_hidden =
                        is_used || text[length..].trim_start().starts_with(['/', '#', '<']);
                    start = if is_hidden { line.end } else { start };
                    (!is_hidden).then_some(length)
                }
                _ => None,
            };
            if let Some(length) = is_label {
                start += length;
                spans.masked[line.content..start].fill(b' ');
                spans.masked[line.content] = b'#';
            } else if wraps_markdown(source, &line) && !previous.text(source).ends_with("]:") {
                start += text.find('>').unwrap_or(0);
                spans.masked[line.content..start].fill(b'x');
            }
        }
        if !in_code {
            let has_surplus = table.as_ref().map(|table| cells(text) > table.columns);
            spans.mask(&line, start, has_surplus);
        }
        if let Some(table) = &mut table {
            table.mask_row(&mut spans.masked, &line);
        }
        previous = line;
    }
    code.for_each(|block| mask_fences(&mut spans.masked, block));
    (spans.masked, spans.addresses)
}

fn mask_fences(masked: &mut [u8], block: &fences::Block) {
    block.inner.iter().for_each(|&fence| masked[fence] = b'x');
    for (line, length) in &block.misplaced {
        masked[line.start..line.content + length].rotate_left(line.column());
    }
}

/// Whether the line starts with a tag such as `<answer>` that would hide the Markdown after it.
fn wraps_markdown(source: &str, line: &Line) -> bool {
    let text = line.text(source);
    let name = if text.starts_with('<') { tag_name(text).trim_start_matches('/') } else { "" };
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && !["br", "pre", "script", "style", "textarea"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
        && !Line::at(source, line.next).text(source).starts_with('<')
}

/// Whether `rest` is no more than an address and a title.
fn could_define(rest: &str) -> bool {
    rest.split_whitespace().nth(1).is_none_or(|title| title.starts_with(['"', '\'', '(']))
}

/// All that stands in brackets, other than the labels of definitions.
fn references(source: &str) -> HashSet<String> {
    let (mut references, mut open) = (HashSet::new(), None);
    for at in memchr::memchr2_iter(b'[', b']', source.as_bytes()) {
        if source.as_bytes()[at] == b'[' {
            open = Some(at);
        } else if let Some(open) = open.take() {
            let starts_line = || {
                source[..open]
                    .trim_end_matches([' ', '>', '-'])
                    .chars()
                    .next_back()
                    .is_none_or(char::is_control)
            };
            if !(source[at..].starts_with("]:") && starts_line()) {
                references.insert(normalized(&source[open + 1..at]));
            }
        }
    }
    references
}

fn normalized(label: &str) -> String {
    label.replace(|c: char| c.is_whitespace() || c == '>', "").to_lowercase().to_uppercase()
}

struct Table {
    columns: usize,
    delimiter: Line,
    /// The parser fills short rows with empty cells.
    missing_cells: usize,
}

impl Table {
    /// The table that `line` is a row of.
    fn continued(table: Option<Self>, source: &str, line: &Line, previous: &Line) -> Option<Self> {
        let text = line.text(source);
        let starts_block = line.starts_item
            || text.starts_with("```")
            || text[run(text.as_bytes(), |it| it == b'#')..].starts_with(' ');
        let is_row = |table: &Self| {
            line.start == table.delimiter.start
                || !line.is_blank() && !starts_block && line.quotes == previous.quotes
        };
        table.filter(is_row).or_else(|| {
            memchr::memchr(b'|', text.as_bytes())?;
            let delimiter = Line::at(source, line.next);
            let row = delimiter.text(source);
            let is_delimiter = row.contains('-') && row.bytes().all(|it| b"|:- \t".contains(&it));
            let columns = cells(row) + usize::from(delimiter.starts_item);
            (is_delimiter && row.contains('|')).then_some(Self {
                columns,
                delimiter,
                missing_cells: 0,
            })
        })
    }

    /// Keeps cells past the last column as text in it, and a table that is mostly missing as text.
    fn mask_row(&mut self, masked: &mut [u8], line: &Line) {
        if line.start <= self.delimiter.start {
            return;
        }
        let inner: Vec<_> = separators(&masked[line.content..line.end]).collect();
        inner.iter().skip(self.columns - 1).for_each(|at| masked[line.content + at] = b'%');
        self.missing_cells += self.columns.saturating_sub(inner.len() + 1);
        if self.missing_cells > line.end - self.delimiter.start {
            masked[self.delimiter.content] = b'x';
        }
    }
}

fn cells(row: &str) -> usize {
    separators(row.as_bytes()).count() + 1
}

/// Where a pipe stands between two cells.
fn separators(row: &[u8]) -> impl Iterator<Item = usize> {
    let row = row.trim_ascii_end();
    memchr::memchr_iter(b'|', row)
        .filter(|&at| at > 0 && at + 1 < row.len() && row[at - 1] != b'\\')
}
