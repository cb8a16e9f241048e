//! Plain text, for commit messages and chat.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use crate::document::{Align, Block, Inline, Item, Link, Table};

/// One long cell must not pad every other row to its width.
const MAX_COLUMN_WIDTH: usize = 100;
/// Nor may a table grow by more than this many spaces for each cell and each byte of its text.
const MAX_PADDING: usize = 16;

#[derive(Default)]
pub struct Text {
    output: String,
    /// What stands before each line, for the quotes and items that it is in.
    margin: String,
    /// The margin for the next line alone, with the markers of the items that it starts, or empty.
    first_margin: String,
    /// Reused for the text of each paragraph.
    paragraph: String,
}

impl Text {
    pub fn write(&mut self, block: &Block) {
        if !self.output.is_empty() {
            self.line("");
        }
        self.block(block);
    }

    pub fn finish(mut self) -> String {
        self.output.pop();
        self.output
    }

    fn line(&mut self, text: &str) {
        let margin = if self.first_margin.is_empty() { &self.margin } else { &self.first_margin };
        self.output.push_str(if text.is_empty() { margin.trim_end() } else { margin });
        self.output.push_str(text);
        self.output.push('\n');
        self.first_margin.clear();
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) | Block::Heading(_, content) => {
                let mut paragraph = std::mem::take(&mut self.paragraph);
                paragraph.clear();
                push_inlines(&mut paragraph, content);
                paragraph.lines().for_each(|line| self.line(line));
                self.paragraph = paragraph;
            }
            Block::Table(content) => table(content).lines().for_each(|line| self.line(line)),
            // Verbatim, so without the margin.
            Block::Code { body, .. } => {
                self.show_markers();
                self.output.extend([body, "\n"]);
            }
            Block::Quote(blocks) => self.within("> ", blocks, true),
            Block::List(items) => items.iter().for_each(|item| self.item(item)),
            Block::Rule => self.line("---"),
        }
    }

    fn item(&mut self, item: &Item) {
        let bullet = item.number.map_or("- ".into(), |number| format!("{number}. "));
        let marker = bullet + item.checked.map_or("", |done| if done { "[x] " } else { "[ ] " });
        self.within(&marker, &item.blocks, false);
    }

    fn within(&mut self, marker: &str, blocks: &[Block], is_quote: bool) {
        let outer = self.margin.len();
        if self.first_margin.is_empty() {
            self.first_margin.push_str(&self.margin);
        }
        self.first_margin.push_str(marker);
        self.margin.extend(marker.chars().map(|c| if is_quote { c } else { ' ' }));
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && (is_quote || !matches!(block, Block::List(_) | Block::Code { .. })) {
                self.line("");
            }
            self.block(block);
        }
        self.show_markers();
        self.margin.truncate(outer);
    }

    /// On a line of their own, where no text follows the markers of items.
    fn show_markers(&mut self) {
        if !self.first_margin.is_empty() && self.first_margin != self.margin {
            self.line("");
        }
        self.first_margin.clear();
    }
}

pub fn inlines(content: &[Inline]) -> String {
    let mut output = String::new();
    push_inlines(&mut output, content);
    output
}

fn push_inlines(output: &mut String, content: &[Inline]) {
    for inline in content {
        match inline {
            Inline::Text(text) | Inline::Code(text) => output.push_str(text),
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

/// What follows a label that reads `shown` where the link cannot be followed.
pub fn address_after(link: &Link, shown: &str) -> String {
    match shown {
        "" => link.url.to_string(),
        _ if link.is_shown_by(shown) => String::new(),
        _ => [" (", &link.url, ")"].concat(),
    }
}

/// Aligned columns, with a rule under the header.
pub fn table(table: &Table) -> String {
    let cell = |content: &Vec<Inline>| {
        let text = inlines(content).replace(['\n', '\t'], " ");
        let width = text.width();
        (text, width)
    };
    let cells: Vec<_> = table.cells.iter().map(cell).collect();
    let mut widths = vec![1; table.align.len()];
    for row in cells.chunks(widths.len()) {
        for (widest, &(_, width)) in widths.iter_mut().zip(row) {
            *widest = width.min(MAX_COLUMN_WIDTH).max(*widest);
        }
    }
    let size: usize = cells.iter().map(|(text, _)| text.len() + 1).sum();
    if widths.iter().sum::<usize>() * (cells.len() / widths.len()) > size * MAX_PADDING {
        widths.fill(1);
    }
    let rule: Vec<_> = widths.iter().map(|&width| ("-".repeat(width), width)).collect();
    let (header, body) = cells.split_at(widths.len());
    let mut output = String::new();
    for row in [header, &rule].into_iter().chain(body.chunks(widths.len())) {
        for (((text, width), widest), align) in row.iter().zip(&widths).zip(&table.align) {
            let room = widest.saturating_sub(*width);
            let before = match align {
                Align::Right => room,
                Align::Center => room / 2,
                Align::Left | Align::None => 0,
            };
            output.extend(repeat_n(' ', before));
            output.push_str(text);
            output.extend(repeat_n(' ', room - before + 2));
        }
        output.truncate(output.trim_end_matches(' ').len());
        output.push('\n');
    }
    output.pop();
    output
}
