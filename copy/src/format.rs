//! The formats, each written from the same tree.

mod html;
mod jira;
mod page;
mod text;

use std::borrow::Cow;

use self::html::Html;
use self::jira::Jira;
pub use self::page::{PageHeader, append as append_to_page};
use self::text::TextWriter;
use crate::document::{self, Part};

/// What one of Jira's text fields holds, in UTF-16 units as Java counts them.
const MAX_JIRA_LENGTH: usize = 32_767;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    Jira,
    Html,
    Text,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Markdown => "Markdown",
            Self::Jira => "Jira",
            Self::Html => "HTML",
            Self::Text => "text",
        }
    }

    /// Words for a receipt, such as " as Jira". The default format needs none.
    pub fn as_suffix(self) -> String {
        if self == Self::Markdown { String::new() } else { format!(" as {}", self.name()) }
    }

    /// The format that the picker changes to.
    pub fn next(self) -> Self {
        match self {
            Self::Markdown => Self::Jira,
            Self::Jira => Self::Html,
            Self::Html => Self::Text,
            Self::Text => Self::Markdown,
        }
    }
}

/// The two flavours that a clipboard offers together.
pub struct Rich {
    pub html: String,
    pub text: String,
}

/// The content of a file, or of the clipboard for any format but HTML. Only a page shows the `header`.
pub fn render<'a>(parts: &'a [Part], format: Format, header: Option<&PageHeader>) -> Cow<'a, str> {
    match format {
        Format::Markdown => markdown(parts),
        Format::Jira => {
            let mut jira = Jira::default();
            document::read(parts, |block| jira.write(block));
            jira.finish().into()
        }
        Format::Html => page::write(parts, header).into(),
        Format::Text => {
            let mut text = TextWriter::default();
            document::read(parts, |block| text.write(block));
            text.finish().into()
        }
    }
}

/// What the user must know of `text`, which is in that `format`.
pub fn warning(text: &str, format: Format) -> Option<&'static str> {
    let is_too_long = format == Format::Jira && text.encode_utf16().nth(MAX_JIRA_LENGTH).is_some();
    is_too_long.then_some("this is more than the 32,767 characters that Jira takes")
}

/// HTML for the clipboard, with the plain text for programs that take no HTML.
pub fn rich(parts: &[Part]) -> Rich {
    let mut html = Html::default();
    let mut text = TextWriter::default();
    document::read(parts, |block| {
        html.write(block);
        text.write(block);
    });
    Rich { html: html.output, text: text.finish() }
}

/// Joins the parts with blank lines. Their text stays as it is, except that in a transcript an
/// answer's headings move below the speaker's.
fn markdown(parts: &[Part]) -> Cow<'_, str> {
    if let [only @ (Part::Markdown(_) | Part::Code(_) | Part::Plain(_))] = parts {
        return only.text().into();
    }
    let mut output = String::new();
    let mut in_transcript = false;
    for (index, part) in parts.iter().enumerate() {
        let text = match part {
            Part::Heading(title) => {
                in_transcript = true;
                format!("{} {title}", "#".repeat(document::HEADING_LEVEL)).into()
            }
            Part::Markdown(text) if in_transcript => document::demote_headings(text),
            Part::Calls(calls) => {
                calls.iter().map(document::call_markdown).collect::<Vec<_>>().join("\n").into()
            }
            _ => Cow::from(part.text()),
        };
        output.push_str(&text);
        if index + 1 < parts.len() {
            if !text.ends_with('\n') {
                output.push('\n');
            }
            if let Some(fence) = document::closing_fence(&text) {
                output.extend([&fence, "\n"]);
            }
            output.push('\n');
        }
    }
    output.into()
}

#[cfg(test)]
mod tests;
