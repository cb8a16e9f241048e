//! Plain text, for commit messages and chat.

use unicode_width::UnicodeWidthStr;

use crate::document::{Align, Block, Inline, Item, Table, shows_address};

/// One long cell must not pad every other row to its width.
const WIDEST_COLUMN: usize = 100;

pub fn render(blocks: &[Block]) -> String {
    let mut writer = Writer::default();
    writer.blocks(blocks, true);
    writer.output.pop();
    writer.output
}

#[derive(Default)]
struct Writer {
    output: String,
    /// What stands before each line, for the quotes and items that it is in.
    margin: String,
    /// The margin for the next line alone, with the markers of the items that it starts.
    first_margin: Option<String>,
}

impl Writer {
    fn line(&mut self, text: &str) {
        let margin = self.first_margin.take();
        let margin = margin.as_deref().unwrap_or(&self.margin);
        self.output.extend([if text.is_empty() { margin.trim_end() } else { margin }, text, "\n"]);
    }

    fn blocks(&mut self, blocks: &[Block], spaced: bool) {
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 && (spaced || !matches!(block, Block::List { .. } | Block::Code(_))) {
                self.line("");
            }
            match block {
                Block::Paragraph(content) | Block::Heading(_, content) => {
                    inlines(content).lines().for_each(|line| self.line(line));
                }
                Block::Table(content) => table(content).lines().for_each(|line| self.line(line)),
                // Verbatim, so without the margin.
                Block::Code(code) => {
                    if self.first_margin.as_ref().is_some_and(|margin| *margin != self.margin) {
                        self.line("");
                    }
                    self.output.extend([&code.body, "\n"]);
                }
                Block::Quote(blocks) => {
                    self.within("> ", "> ", |writer| writer.blocks(blocks, true));
                }
                Block::List { start, items } => {
                    for (item, offset) in items.iter().zip(0u64..) {
                        self.item(item, start.map(|start| u64::from(start) + offset));
                    }
                }
                Block::Rule => self.line("---"),
            }
        }
    }

    fn item(&mut self, item: &Item, number: Option<u64>) {
        let bullet = number.map_or("- ".into(), |number| format!("{number}. "));
        let marker = bullet + item.checked.map_or("", |done| if done { "[x] " } else { "[ ] " });
        self.within(&marker, &" ".repeat(marker.len()), |writer| {
            writer.blocks(&item.blocks, false);
        });
    }

    fn within(&mut self, first: &str, further: &str, write: impl FnOnce(&mut Self)) {
        let outer = self.margin.len();
        self.first_margin.get_or_insert_with(|| self.margin.clone()).push_str(first);
        self.margin.push_str(further);
        write(self);
        if self.first_margin.take_if(|margin| *margin == self.margin).is_none()
            && self.first_margin.is_some()
        {
            self.line("");
        }
        self.margin.truncate(outer);
    }
}

pub(super) fn inlines(content: &[Inline]) -> String {
    let mut output = String::new();
    for inline in content {
        match inline {
            Inline::Text(text) | Inline::Code(text) => output.push_str(text),
            Inline::Styled(_, inner) => output.push_str(&inlines(inner)),
            Inline::Link { url, label } if label.is_empty() => output.push_str(url),
            Inline::Link { url, label } if url.is_empty() || shows_address(url, label) => {
                output.push_str(&inlines(label));
            }
            Inline::Link { url, label } => output.extend([&inlines(label), " (", url, ")"]),
            Inline::Image { url, alt } => output.push_str(&image(url, alt)),
            Inline::Break => output.push('\n'),
        }
    }
    output
}

pub(super) fn image(url: &str, alt: &str) -> String {
    if alt.is_empty() { url.into() } else { format!("{alt} ({url})") }
}

/// Aligned columns, with a rule under the header.
pub(super) fn table(table: &Table) -> String {
    let cell = |cell: &Vec<Inline>| inlines(cell).replace(['\n', '\t'], " ");
    let mut rows: Vec<Vec<String>> =
        table.rows.iter().map(|row| row.iter().map(cell).collect()).collect();
    let mut widths = vec![1; table.align.len()];
    for (column, text) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        if let Some(width) = widths.get_mut(column) {
            *width = text.width().min(WIDEST_COLUMN).max(*width);
        }
    }
    rows.insert(rows.len().min(1), widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (column, text) in row.iter().enumerate() {
            let room = widths.get(column).map_or(0, |width| width.saturating_sub(text.width()));
            let before = match table.align.get(column) {
                Some(Align::Right) => room,
                Some(Align::Center) => room / 2,
                _ => 0,
            };
            line.extend(
                [&" ".repeat(before), text, &" ".repeat(room - before + 2)].map(String::as_str),
            );
        }
        line.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
