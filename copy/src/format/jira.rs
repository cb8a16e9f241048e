//! Jira's wiki markup: the blocks.

mod atom;
mod code;
mod escape;
mod guards;
mod inline;

use self::inline::Place;
use super::{task_box, text};
use crate::document::{Block, Code, Inline, Item, Style, Table};

/// Where blocks stand.
#[derive(Clone, Copy, Default)]
struct Within<'a> {
    /// The markers of the enclosing lists, such as `#*`.
    lists: &'a str,
    quote: bool,
}

pub fn render(content: &[Block]) -> String {
    blocks(content, Within::default()).trim_end_matches('\n').into()
}

fn blocks(content: &[Block], within: Within) -> String {
    // A blank line would end a list.
    let separator = if within.lists.is_empty() { "\n\n" } else { "\n" };
    let mut output = String::new();
    for markup in
        content.iter().map(|content| block(content, within)).filter(|markup| !markup.is_empty())
    {
        output.extend([if output.is_empty() { "" } else { separator }, &markup]);
    }
    output
}

fn block(block: &Block, within: Within) -> String {
    let in_list = !within.lists.is_empty();
    match block {
        Block::Paragraph(content) => inline::render(content, Place::Paragraph),
        // An item can hold neither a heading nor a rule.
        Block::Heading(_, content) if in_list => {
            inline::render(&[Inline::Styled(Style::Strong, content.clone())], Place::Paragraph)
        }
        Block::Rule if in_list => "———".into(),
        Block::Heading(level, content) => {
            format!("h{level}. {}", inline::render(content, Place::Heading))
        }
        Block::Rule => "----".into(),
        Block::Code(content) => code::render(content),
        Block::Quote(content) => {
            let markup = blocks(content, Within { quote: true, ..within });
            // Quotes cannot nest, and code that holds the macro's name would end one.
            if within.quote || markup.is_empty() || markup.contains("{quote}") {
                markup
            } else {
                format!("{{quote}}\n{markup}\n{{quote}}")
            }
        }
        Block::List { start, items } => {
            let lists = &format!("{}{}", within.lists, if start.is_some() { '#' } else { '*' });
            items
                .iter()
                .map(|content| item(content, Within { lists, ..within }))
                .collect::<Vec<_>>()
                .join("\n")
        }
        // A table ends the list, after which Jira would count from 1 again.
        Block::Table(content) if within.lists.contains('#') => {
            code::render(&Code { body: text::table(content), ..Code::default() })
        }
        Block::Table(content) if in_list => format!("\n{}\n", table(content)),
        Block::Table(content) => table(content),
    }
}

fn item(item: &Item, within: Within) -> String {
    let content = blocks(&item.blocks, within);
    // Jira drops an item with an empty first line.
    let lead = match item.blocks.first() {
        _ if content.is_empty() => "\u{2060}",
        Some(Block::Paragraph(_) | Block::Heading(..) | Block::Code(_))
            if !content.starts_with(['\n']) && !starts_list(&content) =>
        {
            ""
        }
        _ => "\u{2060}\n",
    };
    format!("{} {}{lead}{content}", within.lists, task_box(item))
}

fn starts_list(markup: &str) -> bool {
    let rest = markup.trim_start_matches(['*', '#']);
    rest.len() < markup.len() && rest.starts_with(' ')
}

fn table(table: &Table) -> String {
    let mut output = String::new();
    for (index, row) in table.rows.iter().enumerate() {
        let bar = if index == 0 { "||" } else { "|" };
        output.extend([if index == 0 { "" } else { "\n" }, bar]);
        for cell in row.iter().map(|cell| inline::render(cell, Place::Cell)) {
            // Two bars in a row would make a header.
            output.extend([if cell.is_empty() { " " } else { &cell }, bar]);
        }
    }
    output
}

#[cfg(test)]
mod tests;
