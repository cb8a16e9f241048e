//! The formats, each written from the same tree.

pub mod html;
pub mod jira;
pub mod text;

use std::borrow::Cow;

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

    /// For a reply; the default goes without saying.
    pub fn as_suffix(self) -> String {
        if self == Self::Markdown { String::new() } else { format!(" as {}", self.name()) }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Jira => "jira",
            Self::Html => "html",
            Self::Text => "txt",
        }
    }

    pub fn next(self) -> Self {
        match self {
            Self::Markdown => Self::Jira,
            Self::Jira => Self::Html,
            Self::Html => Self::Text,
            Self::Text => Self::Markdown,
        }
    }
}

/// A selection in one format.
pub struct Rendered<'a> {
    pub text: Cow<'a, str>,
    /// For the reply.
    pub warning: Option<&'static str>,
}

/// The two flavours that a clipboard offers together.
pub struct Rich {
    pub html: String,
    pub text: String,
}

/// The content of a file, or of the clipboard for any format but HTML.
pub fn render(parts: &[Part], format: Format) -> Rendered<'_> {
    let blocks = || document::parse(parts).blocks;
    let text = match format {
        Format::Markdown => markdown(parts),
        Format::Jira => jira::render(&blocks()).into(),
        Format::Html => html::page(&blocks()).into(),
        Format::Text => text::render(&blocks()).into(),
    };
    let is_too_long = format == Format::Jira && text.encode_utf16().nth(MAX_JIRA_LENGTH).is_some();
    let warning = is_too_long.then_some("this is more than the 32,767 characters that Jira takes");
    Rendered { text, warning }
}

/// HTML for the clipboard, with the plain text for programs that take no HTML.
pub fn rich(parts: &[Part]) -> Rich {
    let blocks = document::parse(parts).blocks;
    Rich { html: html::fragment(&blocks), text: text::render(&blocks) }
}

/// Every part byte for byte, with a blank line between two.
fn markdown(parts: &[Part]) -> Cow<'_, str> {
    if let [only @ (Part::Markdown(_) | Part::Code(_))] = parts {
        return only.text().into();
    }
    let mut output = String::new();
    for (index, part) in parts.iter().enumerate() {
        let start = output.len();
        output.extend([if matches!(part, Part::Heading(_)) { "## " } else { "" }, part.text()]);
        if index + 1 < parts.len() {
            let fence = document::closing_fence(&output[start..]);
            if !output.ends_with('\n') {
                output.push('\n');
            }
            output.extend(fence.map(|fence| fence + "\n"));
            output.push('\n');
        }
    }
    output.into()
}

/// The scheme of an address, in lower case; `None` for a relative one.
fn scheme(url: &str) -> Option<String> {
    let (scheme, _) =
        url.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '?', '#']))?;
    Some(scheme.to_ascii_lowercase())
}

/// Whether following the address only opens something: `javascript:` and `data:` run it.
fn is_web_address(url: &str) -> bool {
    matches!(scheme(url).as_deref(), Some("http" | "https" | "ftp" | "mailto"))
}

/// A character, since neither Jira's markup nor a paste keeps a checkbox.
fn task_box(item: &document::Item) -> &'static str {
    item.checked.map_or("", |done| if done { "☑ " } else { "☐ " })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::tests::blocks_of;

    const SAMPLE: &str = "# Plan & <b>\n\nUse **`Vec<T>`**, *see* [docs](https://example.com/?a=1&b=\"2\"),\nwww.example.com or \
        ~~[this](JaVaScRiPt:alert(1))~~.[^n]\n\n3. Run:\n   ```sh\n   make <all>\n   ```\n   - [x] done\n4. > quoted\n   > twice\n\n\
        | 名前 | n |\n|---|--:|\n| a | 100 |\n\n<script>alert(1)</script>\n\n![x\" onerror=\"y](a.png) ![z](data:text/html,x)\n\n[^n]: A note.";

    #[test]
    fn html_is_a_whole_page_in_which_nothing_runs() {
        insta::assert_snapshot!(html::page(&blocks_of(SAMPLE).blocks));
    }

    #[test]
    fn text_keeps_lists_columns_and_addresses() {
        insta::assert_snapshot!(text::render(&blocks_of(SAMPLE).blocks));
    }

    #[test]
    fn a_prompt_is_not_markup_and_an_open_fence_swallows_no_later_part() {
        let parts = [
            Part::Markdown("```\ncut".to_owned().into()),
            Part::Heading("User"),
            Part::Plain("__init__\n# x".into()),
        ];
        assert_eq!(markdown(&parts), "```\ncut\n```\n\n## User\n\n__init__\n# x");
        assert_eq!(text::render(&document::parse(&parts).blocks), "cut\n\nUser\n\n__init__\n# x");
    }
}
