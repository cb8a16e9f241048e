//! Jira's wiki markup. This file writes the blocks, and `code` the macros for code.
//!
//! Each line of a paragraph, a heading or a cell takes three steps:
//!
//! 1. `inline` lays it out as a `line`, in which our own markup stands as placeholder bytes.
//! 2. `scanner` finds the text in it that Jira would take for markup.
//! 3. `escape` writes it, with real markup for the placeholders and with that text escaped.
//!
//! An *effect* is Jira's word for a style such as bold, and a *marker* is the character that opens
//! and closes one. In this example, `S` stands for the placeholder of bold and `M` for that of
//! monospace:
//!
//! ```text
//! markdown: Run `ls` un**believ**ably, then **match [a]**
//! laid out: Run MlsM unSbelievSably, then Smatch [a]S
//! markup:   Run {{ls}} un{*}believ{*}ably, then *match* \[*a*\]
//! ```
//!
//! The first bold part touches a word, so its markers need braces. The brackets would make a link,
//! so they are escaped. An escape does not hold within an effect, so the bold is cut around them.

mod code;
mod escape;
mod inline;
mod line;
mod scanner;

use memchr::memmem;

use self::inline::InlineWriter;
use self::line::Place;
use super::text;
use crate::document::{Block, Item, Table};

/// Jira Cloud reads the markers of a deeper item as text.
const MAX_LIST_DEPTH: usize = 20;

#[derive(Default)]
pub struct Jira {
    output: Vec<u8>,
    /// The markers of the lists around the block at hand, outermost first, such as `#*`.
    list_markers: Vec<u8>,
    in_quote: bool,
    inline: InlineWriter,
}

/// How a list is written. Jira can only count from 1, so other numbers have to be written as text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListStyle {
    /// Each item starts with `#`, and Jira counts them.
    Counted,
    /// Each item starts with `*`, and then with its number as text if it has one.
    Bulleted,
    /// Each item is a plain line that starts with its number. This cannot stand within a list.
    PlainLines,
}

impl Jira {
    /// Adds an outermost block.
    pub fn write(&mut self, block: &Block) {
        self.separated(0, |jira| jira.block(block));
    }

    pub fn finish(mut self) -> String {
        while self.output.pop_if(|last| *last == b'\n').is_some() {}
        String::from_utf8(self.output).expect("text is only ever cut between characters")
    }

    fn push(&mut self, markup: &str) {
        self.output.extend_from_slice(markup.as_bytes());
    }

    fn in_list(&self) -> bool {
        !self.list_markers.is_empty()
    }

    /// Calls `write_block`, and sets its block apart from the output since the offset `start`. If
    /// either of the two is empty, no separator is left.
    fn separated(&mut self, start: usize, write_block: impl FnOnce(&mut Self)) {
        let before_separator = self.output.len();
        if before_separator > start {
            // A blank line would end a list.
            self.push(if self.in_list() { "\n" } else { "\n\n" });
        }
        let after_separator = self.output.len();
        write_block(self);
        if self.output.len() == after_separator {
            self.output.truncate(before_separator);
        }
    }

    /// Writes the content of a quote or an item.
    fn blocks(&mut self, blocks: &[Block]) {
        let start = self.output.len();
        // Jira would join two numbered lists within one item, and count on from the first.
        let mut would_count_on = false;
        for block in blocks {
            self.separated(start, |jira| match block {
                Block::List(items) if would_count_on => jira.list(items, ListStyle::Bulleted),
                _ => jira.block(block),
            });
            if let Block::List(items) = block {
                would_count_on = items[0].number.is_some() && self.in_list();
            }
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) => {
                self.inline.write(&mut self.output, content, Place::Paragraph);
            }
            // An item can hold neither a heading nor a rule, so bold text and dashes stand in.
            Block::Heading(_, content) if self.in_list() => {
                self.inline.write_bold(&mut self.output, content);
            }
            Block::Rule if self.in_list() => self.push("———"),
            Block::Heading(level, content) => {
                self.push(["h1. ", "h2. ", "h3. ", "h4. ", "h5. ", "h6. "][level - 1]);
                self.inline.write(&mut self.output, content, Place::Heading);
            }
            Block::Rule => self.push("----"),
            Block::Code { language, body } => code::write_block(&mut self.output, language, body),
            // Quotes cannot nest, so an inner one becomes a part of the outer one.
            Block::Quote(content) if self.in_quote => self.blocks(content),
            Block::Quote(content) => self.quote(content),
            Block::List(items) => self.list(items, self.style_for(items)),
            // A table ends the list around it, after which Jira would count from 1 again. So within
            // a counted list, a table is written as aligned text.
            Block::Table(table) if self.list_markers.contains(&b'#') => {
                code::write_block(&mut self.output, "", &text::table(table));
            }
            // Within a list, these newlines complete the blank lines that set the table apart.
            Block::Table(table) if self.in_list() => {
                self.push("\n");
                self.table(table);
                self.push("\n");
            }
            Block::Table(table) => self.table(table),
        }
    }

    fn quote(&mut self, content: &[Block]) {
        let start = self.output.len();
        self.in_quote = true;
        self.blocks(content);
        self.in_quote = false;
        // A `{quote}` within code cannot be escaped, and would end the macro. Such content is left
        // without the macro around it.
        let markup = self.output[start..].to_ascii_lowercase();
        if !markup.is_empty() && memmem::find(&markup, b"{quote}").is_none() {
            self.output.splice(start..start, *b"{quote}\n");
            self.push("\n{quote}");
        }
    }

    fn style_for(&self, items: &[Item]) -> ListStyle {
        if items.iter().zip(1..).all(|(item, number)| item.number == Some(number)) {
            ListStyle::Counted
        } else if items[0].number.is_none() || self.in_list() {
            ListStyle::Bulleted
        } else {
            ListStyle::PlainLines
        }
    }

    fn list(&mut self, items: &[Item], style: ListStyle) {
        let outer_depth = self.list_markers.len();
        if outer_depth < MAX_LIST_DEPTH {
            match style {
                ListStyle::Counted => self.list_markers.push(b'#'),
                ListStyle::Bulleted => self.list_markers.push(b'*'),
                ListStyle::PlainLines => {}
            }
        }
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                // Without a blank line, a plain line would join a block that ends the item before it.
                let follows_paragraph =
                    matches!(items[index - 1].blocks[..], [Block::Paragraph(_)]);
                let needs_blank_line = style == ListStyle::PlainLines && !follows_paragraph;
                self.push(if needs_blank_line { "\n\n" } else { "\n" });
            }
            if style != ListStyle::PlainLines {
                self.output.extend_from_slice(&self.list_markers);
                self.push(" ");
            }
            if style != ListStyle::Counted
                && let Some(number) = item.number
            {
                self.push(&format!("{number}. "));
            }
            self.push(item.task_box());
            self.item_content(&item.blocks);
        }
        self.list_markers.truncate(outer_depth);
    }

    /// Writes what follows an item's marker. Jira drops an item whose first line is empty, so such a
    /// line gets a word joiner.
    fn item_content(&mut self, blocks: &[Block]) {
        let start = self.output.len();
        self.blocks(blocks);
        let can_follow_marker = match blocks.first() {
            Some(Block::Paragraph(_) | Block::Code { .. }) => true,
            // Within a list, a heading has been written as bold text.
            Some(Block::Heading(..)) => self.in_list(),
            _ => false,
        };
        if self.output.len() == start {
            self.output.extend_from_slice(scanner::JOINER);
        } else if !can_follow_marker {
            self.output.splice(start..start, [scanner::JOINER, b"\n"].concat());
        }
    }

    fn table(&mut self, table: &Table) {
        for (index, row) in table.rows().enumerate() {
            let is_header = index == 0;
            let bar = if is_header { "||" } else { "|" };
            if !is_header {
                self.push("\n");
            }
            self.push(bar);
            for cell in row {
                let start = self.output.len();
                self.inline.write(&mut self.output, cell, Place::Cell);
                // An empty cell needs a space, since two bars in a row would start a header cell.
                if self.output.len() == start {
                    self.push(" ");
                }
                self.push(bar);
            }
        }
    }
}

#[cfg(test)]
mod tests;
