//! HTML in which nothing from the answer runs, and nothing is fetched until a link is followed.

use pulldown_cmark_escape::{escape_html, escape_html_body_text};

use super::text;
use crate::document::{Align, Block, Inline, Item, Link, Style, Table};

/// The table's style is in its attributes, since a paste keeps no style sheet.
const TABLE_START: &str =
    "<table border=\"1\" cellpadding=\"6\" style=\"border-collapse:collapse\">\n";

#[derive(Default)]
pub struct Html {
    pub output: String,
    /// Whether a relative address becomes a link. It can work from a file, but not once it is pasted.
    pub links_relative: bool,
    in_link: bool,
}

impl Html {
    pub fn write(&mut self, block: &Block) {
        let start = self.output.len();
        self.block(block);
        // In UTF-8, these bytes start the letters of Hebrew, Arabic and their neighbours. Unlike
        // `any`, `fold` lets the compiler test many bytes at once.
        if self.output[start..].bytes().fold(false, |any, it| any | matches!(it, 0xd6..=0xdf)) {
            let html = self.output.split_off(start);
            self.output += &with_direction(html);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) => self.element("<p>", content, "</p>"),
            Block::Heading(level, content) => {
                self.element(&format!("<h{level}>"), content, &format!("</h{level}>"));
            }
            Block::Code { language, body } => {
                self.code_block(language, body);
            }
            Block::Quote(content) => {
                self.push("<blockquote>");
                self.blocks(content);
                self.push("</blockquote>");
            }
            Block::List(items) => self.list(items),
            Block::Table(table) => self.table(table),
            Block::Rule => self.push("<hr>"),
        }
        self.push("\n");
    }

    /// Programs look for the language in three places. Lexical and Quill read `data-language` on
    /// `<pre>`, Jira Cloud's editor reads it on `<code>`, and highlighters read the class.
    fn code_block(&mut self, language: &str, body: &str) {
        if language.is_empty() {
            return self.text_between("<pre><code>", body, "</code></pre>");
        }
        self.push("<pre");
        self.attribute("data-language", language);
        self.push("><code");
        self.attribute("class", &["language-", language].concat());
        self.attribute("data-language", language);
        self.text_between(">", body, "</code></pre>");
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
            match run[0].number {
                None => self.push("<ul>"),
                Some(1) => self.push("<ol>"),
                Some(start) => self.push(&format!("<ol start=\"{start}\">")),
            }
            for item in run {
                self.push("\n<li>");
                self.push(item.task_box());
                match &item.blocks[..] {
                    [Block::Paragraph(first), rest @ ..] => {
                        self.inlines(first);
                        self.blocks(rest);
                    }
                    all => self.blocks(all),
                }
                self.push("</li>");
            }
            self.push(if run[0].number.is_some() { "</ol>" } else { "</ul>" });
        }
    }

    fn table(&mut self, table: &Table) {
        self.push(TABLE_START);
        for (index, row) in table.rows().enumerate() {
            self.push("<tr>");
            for (cell, &align) in row.iter().zip(&table.align) {
                self.push(if index == 0 { "<th" } else { "<td" });
                match align {
                    Align::None => {}
                    Align::Left => self.attribute("align", "left"),
                    Align::Center => self.attribute("align", "center"),
                    Align::Right => self.attribute("align", "right"),
                }
                self.element(">", cell, if index == 0 { "</th>" } else { "</td>" });
            }
            self.push("</tr>\n");
        }
        self.push("</table>");
    }

    fn inlines(&mut self, content: &[Inline]) {
        for (index, inline) in content.iter().enumerate() {
            match inline {
                Inline::Text(text) => {
                    let (indentation, text) = text::split_indentation(&content[..index], text);
                    self.push(&indentation);
                    self.text(text);
                }
                // Jira Cloud's editor drops a link around `<code>`. A browser shows `<samp>` alike.
                Inline::Code(code) if self.in_link => self.text_between("<samp>", code, "</samp>"),
                Inline::Code(code) => self.text_between("<code>", code, "</code>"),
                Inline::Styled(Style::Strong, inner) => {
                    self.element("<strong>", inner, "</strong>");
                }
                Inline::Styled(Style::Emphasis, inner) => self.element("<em>", inner, "</em>"),
                Inline::Styled(Style::Strike, inner) => self.element("<del>", inner, "</del>"),
                Inline::Styled(Style::Superscript, inner) => self.element("<sup>", inner, "</sup>"),
                Inline::Link(link) => self.link(link),
                Inline::Break => self.push("<br>\n"),
            }
        }
    }

    /// An image is written as a link to it, so that opening the text fetches nothing.
    fn link(&mut self, link: &Link) {
        if self.in_link {
            self.label(link);
        } else if link.is_web() || self.links_relative && link.scheme().is_none() {
            self.push("<a");
            self.attribute("href", &link.url);
            self.push(">");
            self.in_link = true;
            self.label(link);
            self.in_link = false;
            self.push("</a>");
        } else {
            self.inlines(&link.label);
            self.text(&text::address_after(link, &text::inlines(&link.label)));
        }
    }

    fn label(&mut self, link: &Link) {
        if link.label.is_empty() { self.text(&link.url) } else { self.inlines(&link.label) }
    }

    fn element(&mut self, open: &str, content: &[Inline], close: &str) {
        self.push(open);
        self.inlines(content);
        self.push(close);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.output.extend([" ", name, "=\""]);
        // Writing to a string cannot fail.
        let _ = escape_html(&mut self.output, value);
        self.push("\"");
    }

    pub fn text_between(&mut self, open: &str, text: &str, close: &str) {
        self.push(open);
        self.text(text);
        self.push(close);
    }

    pub fn text(&mut self, text: &str) {
        let _ = escape_html_body_text(&mut self.output, text);
    }

    pub fn push(&mut self, markup: &str) {
        self.output.push_str(markup);
    }
}

/// Lets a block, and each item, cell and paragraph in it, take its direction from its own text.
fn with_direction(mut html: String) -> String {
    if !html.starts_with("<pre") {
        html.insert_str(html.find([' ', '>']).unwrap_or(0), " dir=\"auto\"");
    }
    // These get a style and not `dir`. A browser skips elements with a `dir` when it works out the
    // direction of the list or table around them, and would then find no text to go by.
    for tag in ["<li>", "<p>", "<td>", "<th>"] {
        html = html.replace(tag, &tag.replace('>', " style=\"unicode-bidi:plaintext\">"));
    }
    html.replace("<code", "<code dir=\"ltr\"").replace("<pre", "<pre dir=\"ltr\"")
}
