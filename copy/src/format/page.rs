//! The web page around the HTML of a selection.

use pulldown_cmark_escape::escape_html_body_text;

use super::html::Html;
use super::text;
use crate::document::{self, Block, Part};

const PAGE_STYLE: &str = "body{max-width:50rem;margin:2rem auto;padding:0 1rem;font:16px/1.5 system-ui,sans-serif}\
    pre{padding:1rem;overflow:auto;background:#8881}\
    blockquote{margin-left:0;padding-left:1rem;border-left:4px solid #8885}";

pub fn write(parts: &[Part]) -> String {
    let (mut html, mut heading) = (Html::for_file(), None);
    document::read(parts, |block| {
        if let Block::Heading(_, content) = block {
            heading.get_or_insert_with(|| text::inlines(content));
        }
        html.write(block);
    });
    let mut title = String::new();
    let _ = escape_html_body_text(&mut title, heading.as_deref().unwrap_or("Answer"));
    format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>{PAGE_STYLE}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
        html.fragment()
    )
}
