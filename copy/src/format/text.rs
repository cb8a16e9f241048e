//! Plain text, for commit messages and chat.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use crate::document::{Align, Block, Inline, Item, Link, Style, Table};

/// No column is padded beyond this width, so that one long cell does not widen every other row.
const MAX_COLUMN_WIDTH: usize = 100;
/// A table is not aligned at all if that would make it more than this many times as large.
const MAX_GROWTH: usize = 16;
/// The spaces between two columns.
const COLUMN_GAP: usize = 2;

#[derive(Default)]
pub struct TextWriter {
    output: String,
    /// What stands before each line, for the quotes and items that it is in.
    margin: String,
}

impl TextWriter {
    /// Adds an outermost block.
    pub fn write(&mut self, block: &Block) {
        self.blank_line();
        self.block(block);
    }

    pub fn finish(mut self) -> String {
        self.output.truncate(self.output.trim_end_matches('\n').len());
        self.output
    }

    /// Writes the margin, unless the marker of an item or a quote has already begun the line.
    fn start_line(&mut self) {
        if self.output.is_empty() || self.output.ends_with('\n') {
            self.output.push_str(&self.margin);
        }
    }

    fn end_line(&mut self) {
        self.output.truncate(self.output.trim_end_matches(' ').len());
        self.output.push('\n');
    }

    fn lines(&mut self, text: &str) {
        for line in text.lines() {
            self.start_line();
            self.output.push_str(line);
            self.end_line();
        }
    }

    /// Writes a blank line, unless the output is empty or ends with one. In a quote it has the `>`.
    fn blank_line(&mut self) {
        if !self.output.is_empty() && !self.output.ends_with("\n\n") {
            self.output.extend([self.margin.trim_end(), "\n"]);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) | Block::Heading(_, content) => self.lines(&inlines(content)),
            Block::Table(content) => self.lines(&table(content)),
            // Code gets no margin, so that it can be pasted as it is.
            Block::Code { body, .. } => {
                self.end_line_of_markers();
                self.output.extend([body, "\n\n"]);
            }
            Block::Quote(blocks) => self.quote(blocks),
            Block::List(items) => items.iter().for_each(|item| self.item(item)),
            Block::Rule => self.lines("---"),
        }
    }

    /// Ends the line if it holds only the markers of items and quotes. Each marker ends in a space,
    /// and a finished line never does.
    fn end_line_of_markers(&mut self) {
        if self.output.ends_with(' ') {
            self.end_line();
        }
    }

    fn quote(&mut self, blocks: &[Block]) {
        let outer_margin = self.margin.len();
        self.start_line();
        self.output.push_str("> ");
        self.margin.push_str("> ");
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 {
                self.blank_line();
            }
            self.block(block);
        }
        self.end_line_of_markers();
        self.margin.truncate(outer_margin);
    }

    fn item(&mut self, item: &Item) {
        let bullet = item.number.map_or("- ".into(), |number| format!("{number}. "));
        let marker = bullet + item.checked.map_or("", |done| if done { "[x] " } else { "[ ] " });
        let outer_margin = self.margin.len();
        self.start_line();
        self.output.push_str(&marker);
        self.margin.extend(repeat_n(' ', marker.len()));
        for (index, block) in item.blocks.iter().enumerate() {
            // An inner list follows its item without a gap.
            if index > 0 && !matches!(block, Block::List(_)) {
                self.blank_line();
            }
            self.block(block);
        }
        self.end_line_of_markers();
        self.margin.truncate(outer_margin);
    }
}

/// `content` as plain text, with a newline for each break.
pub fn inlines(content: &[Inline]) -> String {
    let mut output = String::with_capacity(256);
    push_inlines(&mut output, content);
    output
}

fn push_inlines(output: &mut String, content: &[Inline]) {
    for inline in content {
        match inline {
            Inline::Text(text) | Inline::Code(text) => output.push_str(text),
            // Struck words keep their `~~`, or the reader would take them to be still valid.
            Inline::Styled(Style::Strike, inner) => output.extend(["~~", &inlines(inner), "~~"]),
            Inline::Styled(_, inner) => push_inlines(output, inner),
            Inline::Link(link) => {
                let start = output.len();
                push_inlines(output, &link.label);
                output.push_str(&address_after(link, &output[start..]));
            }
            Inline::Break => output.push('\n'),
        }
    }
}

/// The text that shows a link's address where the format cannot make a link. It goes after the
/// label, which reads `shown`, and is empty if the label already gives the address.
pub fn address_after(link: &Link, shown: &str) -> String {
    match shown {
        "" => link.url.to_string(),
        _ if link.is_shown_by(shown) => String::new(),
        _ => [" (", &link.url, ")"].concat(),
    }
}

/// Splits `text` into its indentation and the rest, for HTML and Jira. `before` holds the inlines
/// that come before it, and the indentation is empty unless `text` starts a line.
///
/// The indentation includes the bars of a file tree. Its spaces become no-break spaces, because a
/// browser would collapse ordinary ones.
pub fn split_indentation<'a>(before: &[Inline], text: &'a str) -> (String, &'a str) {
    let starts_line = match before {
        [] | [.., Inline::Break] => true,
        // The reader gives the spaces that start a line as a text of their own.
        [.., Inline::Break, Inline::Text(first)] => first.trim().is_empty(),
        _ => false,
    };
    let rest = if starts_line { text.trim_start_matches([' ', '\t', '│', '|']) } else { text };
    match &text[..text.len() - rest.len()] {
        // A single bar and a space start a row of a table more often than a line of a tree.
        "" | "| " => (String::new(), text),
        indentation => (indentation.replace('\t', "    ").replace(' ', "\u{a0}"), rest),
    }
}

/// The text of a table's cell, on one line.
struct Cell {
    text: String,
    /// How many columns of a terminal the text takes.
    width: usize,
}

impl Cell {
    fn new(content: &[Inline]) -> Self {
        let text = inlines(content).replace(['\n', '\t'], " ");
        Self { width: text.width(), text }
    }
}

/// The table in aligned columns, with a rule under the header.
pub fn table(table: &Table) -> String {
    let columns = table.align.len();
    let cells: Vec<_> = table.cells.iter().map(|content| Cell::new(content)).collect();
    let widths = column_widths(&cells, columns);
    let rule: Vec<_> =
        widths.iter().map(|&width| Cell { text: "-".repeat(width), width }).collect();
    let (header, body) = cells.split_at(columns);
    let mut output = String::new();
    for row in [header, &rule].into_iter().chain(body.chunks(columns)) {
        for (column, cell) in row.iter().enumerate() {
            let padding = widths[column].saturating_sub(cell.width);
            let left_padding = match table.align[column] {
                Align::Right => padding,
                Align::Center => padding / 2,
                Align::Left | Align::None => 0,
            };
            output.extend(repeat_n(' ', left_padding));
            output.push_str(&cell.text);
            output.extend(repeat_n(' ', padding - left_padding + COLUMN_GAP));
        }
        output.truncate(output.trim_end_matches(' ').len());
        output.push('\n');
    }
    output.pop();
    output
}

/// The width that each column is padded to. `cells` holds the table row by row.
fn column_widths(cells: &[Cell], columns: usize) -> Vec<usize> {
    let mut widths = vec![1; columns];
    for row in cells.chunks(columns) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width.min(MAX_COLUMN_WIDTH).max(*width);
        }
    }
    let rows = cells.len() / columns;
    let padded_size = widths.iter().sum::<usize>() * rows;
    let plain_size: usize = cells.iter().map(|cell| cell.text.len() + 1).sum();
    if padded_size > plain_size * MAX_GROWTH {
        widths.fill(1);
    }
    widths
}
