//! HTML in which nothing from the answer is live but ordinary links and images.

use super::{is_web_address, scheme, text};
use crate::document::{Align, Block, Inline, Item, Style, Table};

const PAGE_STYLE: &str = "body{max-width:50rem;margin:2rem auto;padding:0 1rem;font:16px/1.5 system-ui,sans-serif}\
    pre{padding:1rem;overflow:auto;background:#8881}img{max-width:100%}\
    blockquote{margin-left:0;padding-left:1rem;border-left:4px solid #8885}";

/// Inline, since a paste keeps no style sheet.
const TABLE_START: &str =
    "<table border=\"1\" cellpadding=\"6\" style=\"border-collapse:collapse\">\n";

pub fn page(content: &[Block]) -> String {
    let heading = content.iter().find_map(|block| {
        if let Block::Heading(_, title) = block { Some(text::inlines(title)) } else { None }
    });
    let mut title = String::new();
    escape(&mut title, heading.as_deref().unwrap_or("Answer"));
    format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>{PAGE_STYLE}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
        fragment(content)
    )
}

pub fn fragment(content: &[Block]) -> String {
    let mut html = String::new();
    blocks(&mut html, content);
    html
}

fn escape(html: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\0' => html.push('\u{fffd}'),
            _ => html.push(c),
        }
    }
}

fn attribute(html: &mut String, name: &str, value: &str) {
    html.extend([" ", name, "=\""]);
    escape(html, value);
    html.push('"');
}

fn element(
    html: &mut String,
    tag: &str,
    attributes: &[(&str, &str)],
    content: impl FnOnce(&mut String),
) {
    html.extend(["<", tag]);
    for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
        attribute(html, name, value);
    }
    html.push('>');
    content(html);
    html.extend(["</", tag, ">"]);
}

fn blocks(html: &mut String, content: &[Block]) {
    for block in content {
        match block {
            Block::Paragraph(content) => element(html, "p", &[], |html| inlines(html, content)),
            Block::Heading(level, content) => {
                element(html, &format!("h{level}"), &[], |html| inlines(html, content));
            }
            Block::Code(code) => {
                let class = if code.language.is_empty() {
                    String::new()
                } else {
                    format!("language-{}", code.language)
                };
                element(html, "pre", &[], |html| {
                    element(html, "code", &[("class", &class)], |html| escape(html, &code.body));
                });
            }
            Block::Quote(content) => element(html, "blockquote", &[], |html| blocks(html, content)),
            Block::List { start, items } => {
                let first = start
                    .filter(|&start| start != 1)
                    .map(|start| start.to_string())
                    .unwrap_or_default();
                let tag = if start.is_some() { "ol" } else { "ul" };
                element(html, tag, &[("start", &first)], |html| {
                    for content in items {
                        item(html, content);
                    }
                });
            }
            Block::Table(content) => table(html, content),
            Block::Rule => html.push_str("<hr>"),
        }
        html.push('\n');
    }
}

fn item(html: &mut String, item: &Item) {
    html.push_str("\n<li>");
    html.push_str(super::task_box(item));
    match &item.blocks[..] {
        [Block::Paragraph(first), rest @ ..] => {
            inlines(html, first);
            blocks(html, rest);
        }
        all => blocks(html, all),
    }
    html.push_str("</li>");
}

fn table(html: &mut String, table: &Table) {
    html.push_str(TABLE_START);
    for (index, row) in table.rows.iter().enumerate() {
        html.push_str("<tr>");
        for (column, cell) in row.iter().enumerate() {
            let align = match table.align.get(column) {
                Some(Align::Left) => "left",
                Some(Align::Center) => "center",
                Some(Align::Right) => "right",
                Some(Align::None) | None => "",
            };
            element(html, if index == 0 { "th" } else { "td" }, &[("align", align)], |html| {
                inlines(html, cell);
            });
        }
        html.push_str("</tr>\n");
    }
    html.push_str("</table>");
}

fn inlines(html: &mut String, content: &[Inline]) {
    let is_harmless = |url: &str| is_web_address(url) || scheme(url).is_none();
    for inline in content {
        match inline {
            Inline::Text(text) => escape(html, text),
            Inline::Code(code) => element(html, "code", &[], |html| escape(html, code)),
            Inline::Styled(style, inner) => {
                let tag = match style {
                    Style::Strong => "strong",
                    Style::Emphasis => "em",
                    Style::Strike => "del",
                    Style::Superscript => "sup",
                };
                element(html, tag, &[], |html| inlines(html, inner));
            }
            Inline::Link { url, label } if is_harmless(url) && !label.is_empty() => {
                element(html, "a", &[("href", url)], |html| inlines(html, label));
            }
            Inline::Image { url, alt } if is_harmless(url) => {
                html.push_str("<img");
                attribute(html, "src", url);
                attribute(html, "alt", alt);
                html.push('>');
            }
            Inline::Link { .. } | Inline::Image { .. } => {
                escape(html, &text::inlines(std::slice::from_ref(inline)));
            }
            Inline::Break => html.push_str("<br>\n"),
        }
    }
}
