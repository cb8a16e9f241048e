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
        let start = self.output.len();
        self.block(block);
        // In UTF-8, these bytes start the letters of Hebrew, Arabic and their neighbours.
        if self.output[start..].bytes().fold(false, |any, it| any | matches!(it, 0xd6..=0xdf)) {
            let html = self.output.split_off(start);
            self.output += &with_direction(html);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) => self.element("p", None, |html| html.inlines(content)),
            Block::Heading(level, content) => {
                let tag = ["h1", "h2", "h3", "h4", "h5", "h6"][level - 1];
                self.element(tag, None, |html| html.inlines(content));
            }
            Block::Code { language, body } => self.element("pre", None, |html| {
                // Highlighters read the class, and Jira Cloud's editor reads `data-language`.
                let class = ["language-", language].concat();
                let names = [("class", &*class), ("data-language", language)];
                html.element("code", names.into_iter().filter(|_| !language.is_empty()), |html| {
                    html.text(body);
                });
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
            self.block(block);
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
                let side = ["", "left", "center", "right"][*align as usize];
                let align = (*align != Align::None).then_some(("align", side));
                self.element(if index == 0 { "th" } else { "td" }, align, |html| {
                    html.inlines(cell);
                });
            }
            self.output.push_str("</tr>\n");
        }
        self.output.push_str("</table>");
    }

    fn inlines(&mut self, content: &[Inline]) {
        for (index, inline) in content.iter().enumerate() {
            match inline {
                Inline::Text(text) => {
                    let (indentation, text) = text::split_indentation(&content[..index], text);
                    self.output += &indentation;
                    self.text(text);
                }
                // Jira Cloud's editor drops a link around `<code>`. A browser shows `<samp>` alike.
                Inline::Code(code) => {
                    let tag = if self.in_link { "samp" } else { "code" };
                    self.element(tag, None, |html| html.text(code));
                }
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
            self.element("a", Some(("href", &*link.url)), label);
            self.in_link = false;
        } else {
            self.inlines(&link.label);
            self.text(&text::address_after(link, &text::inlines(&link.label)));
        }
    }

    fn element<'a>(
        &mut self,
        tag: &str,
        attributes: impl IntoIterator<Item = (&'a str, &'a str)>,
        content: impl FnOnce(&mut Self),
    ) {
        self.output.push('<');
        self.output.push_str(tag);
        for (name, value) in attributes {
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

/// Lets a block, and each item, cell and paragraph in it, take its direction from its own text.
fn with_direction(mut html: String) -> String {
    html.insert_str(html.find([' ', '>']).unwrap_or(0), " dir=\"auto\"");
    // With `dir` of their own, the list or table around them would find no text to go by.
    for tag in ["<li>", "<p>", "<td>", "<th>"] {
        html = html.replace(tag, &tag.replace('>', " style=\"unicode-bidi:plaintext\">"));
    }
    html.replace("<code", "<code dir=\"ltr\"").replace("<pre>", "<pre dir=\"ltr\">")
}
