//! Plain text, for commit messages and chat.

use std::iter::repeat_n;

use unicode_width::UnicodeWidthStr;

use crate::document::{Align, Block, Inline, Item, Link, Style, Table};

/// One long cell must not pad every other row to its width.
const MAX_COLUMN_WIDTH: usize = 100;
/// Nor may a table grow by more than this many spaces for each cell and each byte of its text.
const MAX_PADDING: usize = 16;

#[derive(Default)]
pub struct Text {
    output: String,
    /// What stands before each line, for the quotes and items that it is in.
    margin: String,
}

impl Text {
    pub fn write(&mut self, block: &Block) {
        self.blank_line();
        self.block(block);
    }

    pub fn finish(mut self) -> String {
        self.output.truncate(self.output.trim_end_matches('\n').len());
        self.output
    }

    /// Writes the margin, unless the markers of items have begun the line.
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

    fn blank_line(&mut self) {
        if !self.output.is_empty() && !self.output.ends_with("\n\n") {
            self.output.extend([self.margin.trim_end(), "\n"]);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) | Block::Heading(_, content) => self.lines(&inlines(content)),
            Block::Table(content) => self.lines(&table(content)),
            // Without the margin, so that it can be pasted as it is.
            Block::Code { body, .. } => {
                if self.output.ends_with(' ') {
                    self.end_line();
                }
                self.output.extend([body, "\n\n"]);
            }
            Block::Quote(blocks) => self.within("> ", blocks, true),
            Block::List(items) => items.iter().for_each(|item| self.item(item)),
            Block::Rule => self.lines("---"),
        }
    }

    fn item(&mut self, item: &Item) {
        let bullet = item.number.map_or("- ".into(), |number| format!("{number}. "));
        let marker = bullet + item.checked.map_or("", |done| if done { "[x] " } else { "[ ] " });
        self.within(&marker, &item.blocks, false);
    }

    fn within(&mut self, marker: &str, blocks: &[Block], is_quote: bool) {
        let outer = self.margin.len();
        self.start_line();
        self.output.push_str(marker);
        self.margin.extend(marker.chars().map(|c| if is_quote { c } else { ' ' }));
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && (is_quote || !matches!(block, Block::List(_))) {
                self.blank_line();
            }
            self.block(block);
        }
        if self.output.ends_with(' ') {
            self.end_line();
        }
        self.margin.truncate(outer);
    }
}

pub fn inlines(content: &[Inline]) -> String {
    let mut output = String::with_capacity(256);
    push_inlines(&mut output, content);
    output
}

fn push_inlines(output: &mut String, content: &[Inline]) {
    for inline in content {
        match inline {
            Inline::Text(text) | Inline::Code(text) => output.push_str(text),
            // Without a mark, struck words would read as if they stood.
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

/// What follows a label that reads `shown` where the link cannot be followed.
pub fn address_after(link: &Link, shown: &str) -> String {
    match shown {
        "" => link.url.to_string(),
        _ if link.is_shown_by(shown) => String::new(),
        _ => [" (", &link.url, ")"].concat(),
    }
}

/// If `text` starts a line, splits off its indentation, with the bars of a file tree in it.
/// The spaces become no-break spaces, which a browser does not collapse.
pub fn split_indentation<'a>(before: &[Inline], text: &'a str) -> (String, &'a str) {
    let rest = match before {
        [.., Inline::Break, Inline::Text(first)] if !first.trim().is_empty() => text,
        [] | [.., Inline::Break] | [.., Inline::Break, Inline::Text(_)] => {
            text.trim_start_matches([' ', '\t', '│', '|'])
        }
        _ => text,
    };
    match &text[..text.len() - rest.len()] {
        "" | "| " => (String::new(), text),
        indentation => (indentation.replace('\t', "    ").replace(' ', "\u{a0}"), rest),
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
