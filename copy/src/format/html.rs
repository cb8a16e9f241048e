//! HTML in which nothing from the answer runs, and nothing is fetched until a link is followed.

use pulldown_cmark_escape::{escape_html, escape_html_body_text};

use super::text;
use crate::document::{Align, Block, Inline, Item, Link, Style, Table};

/// Inline, since a paste keeps no style sheet.
const TABLE_START: &str =
    "<table border=\"1\" cellpadding=\"6\" style=\"border-collapse:collapse\">\n";

#[derive(Default)]
pub struct Html {
    output: String,
    /// Pasted somewhere else, a relative address points nowhere.
    links_relative: bool,
    in_link: bool,
}

impl Html {
    pub fn for_file() -> Self {
        Self { links_relative: true, ..Self::default() }
    }

    pub fn fragment(self) -> String {
        self.output
    }

    pub fn write(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) => self.element("p", None, |html| html.inlines(content)),
            Block::Heading(level, content) => {
                let tag = ["h1", "h2", "h3", "h4", "h5", "h6"][level - 1];
                self.element(tag, None, |html| html.inlines(content));
            }
            Block::Code { language, body } => self.element("pre", None, |html| {
                let class = ["language-", language].concat();
                let class = (!language.is_empty()).then_some(("class", class.as_str()));
                html.element("code", class, |html| html.text(body));
            }),
            Block::Quote(content) => self.element("blockquote", None, |html| html.blocks(content)),
            Block::List(items) => self.list(items),
            Block::Table(table) => self.table(table),
            Block::Rule => self.output.push_str("<hr>"),
        }
        self.output.push('\n');
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            self.write(block);
        }
    }

    /// Each run of consecutive numbers is a list of its own, since few editors keep an item's `value`.
    fn list(&mut self, items: &[Item]) {
        for run in items.chunk_by(|item, next| item.number.map(|number| number + 1) == next.number)
        {
            let start = run[0].number.filter(|&start| start != 1).map(|start| start.to_string());
            let tag = if run[0].number.is_some() { "ol" } else { "ul" };
            self.element(tag, start.as_deref().map(|start| ("start", start)), |html| {
                for item in run {
                    html.output.extend(["\n<li>", item.task_box()]);
                    match &item.blocks[..] {
                        [Block::Paragraph(first), rest @ ..] => {
                            html.inlines(first);
                            html.blocks(rest);
                        }
                        all => html.blocks(all),
                    }
                    html.output.push_str("</li>");
                }
            });
        }
    }

    fn table(&mut self, table: &Table) {
        self.output.push_str(TABLE_START);
        for (index, row) in table.rows().enumerate() {
            self.output.push_str("<tr>");
            for (cell, align) in row.iter().zip(&table.align) {
                let align = match align {
                    Align::Left => Some(("align", "left")),
                    Align::Center => Some(("align", "center")),
                    Align::Right => Some(("align", "right")),
                    Align::None => None,
                };
                self.element(if index == 0 { "th" } else { "td" }, align, |html| {
                    html.inlines(cell);
                });
            }
            self.output.push_str("</tr>\n");
        }
        self.output.push_str("</table>");
    }

    fn inlines(&mut self, content: &[Inline]) {
        for inline in content {
            match inline {
                Inline::Text(text) => self.text(text),
                Inline::Code(code) => self.element("code", None, |html| html.text(code)),
                Inline::Styled(style, inner) => {
                    let tag = match style {
                        Style::Strong => "strong",
                        Style::Emphasis => "em",
                        Style::Strike => "del",
                        Style::Superscript => "sup",
                    };
                    self.element(tag, None, |html| html.inlines(inner));
                }
                Inline::Link(link) => self.link(link),
                Inline::Break => self.output.push_str("<br>\n"),
            }
        }
    }

    /// An image is written as a link to it.
    fn link(&mut self, link: &Link) {
        let label = |html: &mut Self| match &link.label[..] {
            [] => html.text(&link.url),
            label => html.inlines(label),
        };
        if self.in_link {
            label(self);
        } else if link.is_web() || self.links_relative && link.scheme().is_none() {
            self.in_link = true;
            self.element("a", Some(("href", &link.url)), label);
            self.in_link = false;
        } else {
            self.inlines(&link.label);
            self.text(&text::address_after(link, &text::inlines(&link.label)));
        }
    }

    fn element(
        &mut self,
        tag: &str,
        attribute: Option<(&str, &str)>,
        content: impl FnOnce(&mut Self),
    ) {
        self.output.push('<');
        self.output.push_str(tag);
        if let Some((name, value)) = attribute {
            self.output.extend([" ", name, "=\""]);
            let _ = escape_html(&mut self.output, value);
            self.output.push('"');
        }
        self.output.push('>');
        content(self);
        self.output.push_str("</");
        self.output.push_str(tag);
        self.output.push('>');
    }

    fn text(&mut self, text: &str) {
        let _ = escape_html_body_text(&mut self.output, text);
    }
}
