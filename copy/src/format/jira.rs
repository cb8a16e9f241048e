//! Jira's wiki markup: the blocks.

mod code;
mod escape;
mod guards;
mod inline;
mod line;

use memchr::memmem;

use self::inline::{Place, Writer};
use super::text;
use crate::document::{Block, Item, Table};

/// Jira Cloud reads the markers of a deeper item as text.
const MAX_LIST_DEPTH: usize = 20;

#[derive(Default)]
pub struct Jira {
    output: Vec<u8>,
    /// The markers of the enclosing lists, such as `#*`.
    lists: Vec<u8>,
    in_quote: bool,
    inline: Writer,
}

impl Jira {
    pub fn write(&mut self, block: &Block) {
        self.separated(0, |jira| jira.block(block, false));
    }

    pub fn finish(mut self) -> String {
        while self.output.pop_if(|last| *last == b'\n').is_some() {}
        String::from_utf8(self.output).expect("text is only ever cut between characters")
    }

    fn push(&mut self, markup: &str) {
        self.output.extend_from_slice(markup.as_bytes());
    }

    /// Sets what `write` gives, if anything, apart from what has been written since `start`.
    fn separated(&mut self, start: usize, write: impl FnOnce(&mut Self)) {
        let before = self.output.len();
        if before > start {
            // A blank line would end a list.
            self.push(if self.lists.is_empty() { "\n\n" } else { "\n" });
        }
        let after = self.output.len();
        write(self);
        if self.output.len() == after {
            self.output.truncate(before);
        }
    }

    fn blocks(&mut self, blocks: &[Block]) {
        let (start, mut follows_steps) = (self.output.len(), false);
        for block in blocks {
            self.separated(start, |jira| jira.block(block, follows_steps));
            if let Block::List(items) = block {
                follows_steps = items[0].number.is_some() && !self.lists.is_empty();
            }
        }
    }

    /// With `follows_steps`, Jira would count on from an earlier list in the same item.
    fn block(&mut self, block: &Block, follows_steps: bool) {
        let in_list = !self.lists.is_empty();
        match block {
            Block::Paragraph(content) => {
                self.inline.write(&mut self.output, content, Place::Paragraph);
            }
            // An item can hold neither a heading nor a rule.
            Block::Heading(_, content) if in_list => {
                self.inline.write(&mut self.output, content, Place::Title);
            }
            Block::Rule if in_list => self.push("———"),
            Block::Heading(level, content) => {
                self.push(["h1. ", "h2. ", "h3. ", "h4. ", "h5. ", "h6. "][level - 1]);
                self.inline.write(&mut self.output, content, Place::Heading);
            }
            Block::Rule => self.push("----"),
            Block::Code { language, body } => code::write(&mut self.output, language, body, "\n"),
            // Quotes cannot nest.
            Block::Quote(content) if self.in_quote => self.blocks(content),
            Block::Quote(content) => self.quote(content),
            Block::List(items) => self.list(items, follows_steps),
            // A table ends the list, after which Jira would count from 1 again.
            Block::Table(table) if self.lists.contains(&b'#') => {
                code::write(&mut self.output, "", &text::table(table), "\n");
            }
            Block::Table(table) => {
                let gap = if in_list { "\n" } else { "" };
                self.push(gap);
                self.table(table);
                self.push(gap);
            }
        }
    }

    fn quote(&mut self, content: &[Block]) {
        let start = self.output.len();
        self.in_quote = true;
        self.blocks(content);
        self.in_quote = false;
        // Code that holds the macro's name would end it.
        let markup = self.output[start..].to_ascii_lowercase();
        if !markup.is_empty() && memmem::find(&markup, b"{quote}").is_none() {
            self.output.splice(start..start, *b"{quote}\n");
            self.push("\n{quote}");
        }
    }

    /// Jira can only count from 1, so other numbers are written as text.
    fn list(&mut self, items: &[Item], follows_steps: bool) {
        let counts =
            !follows_steps && items.iter().zip(1..).all(|(item, it)| item.number == Some(it));
        let is_bare = !counts && items[0].number.is_some() && self.lists.is_empty();
        let outer = self.lists.len();
        if !is_bare && outer < MAX_LIST_DEPTH {
            self.lists.push(if counts { b'#' } else { b'*' });
        }
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                let is_one_line = matches!(items[index - 1].blocks[..], [Block::Paragraph(_)]);
                self.push(if is_bare && !is_one_line { "\n\n" } else { "\n" });
            }
            if !is_bare {
                self.output.extend_from_slice(&self.lists);
                self.push(" ");
            }
            if let Some(number) = item.number.filter(|_| !counts) {
                self.push(&format!("{number}. "));
            }
            self.push(item.task_box());
            self.item(&item.blocks);
        }
        self.lists.truncate(outer);
    }

    fn item(&mut self, blocks: &[Block]) {
        let start = self.output.len();
        self.blocks(blocks);
        let markup = &self.output[start..];
        let starts_line = match blocks.first() {
            Some(Block::Paragraph(_) | Block::Code { .. }) => false,
            Some(Block::Heading(..)) => self.lists.is_empty(),
            _ => true,
        };
        // Jira drops an item with an empty first line.
        if starts_line || markup.is_empty() {
            let newline = (!markup.is_empty()).then_some(b'\n');
            self.output.splice(start..start, guards::JOINER.iter().copied().chain(newline));
        }
    }

    fn table(&mut self, table: &Table) {
        for (index, row) in table.rows().enumerate() {
            let bar = if index == 0 { "||" } else { "|" };
            self.push(if index == 0 { bar } else { "\n|" });
            for cell in row {
                let start = self.output.len();
                self.inline.write(&mut self.output, cell, Place::Cell);
                // Two bars in a row would make a header.
                self.push(if self.output.len() == start { " " } else { "" });
                self.push(bar);
            }
        }
    }
}

#[cfg(test)]
mod tests;
