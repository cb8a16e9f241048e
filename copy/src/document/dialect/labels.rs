//! Alerts, `<details>` and link definitions that nothing uses.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::line::SourceLine;

const ALERTS: [&str; 5] = ["Note", "Tip", "Important", "Warning", "Caution"];

/// What starts a line that the parser would drop or show as markup. It is masked as `#` and spaces,
/// since a heading is the one block that ends with its line and can stand anywhere.
pub enum Label<'a> {
    Alert(&'static str),
    /// `[name]:` where nothing uses that name.
    Definition(&'a str),
    /// Of a `<details>` element.
    Tag(&'a str),
}

/// The label that `text` starts with, and its length.
pub fn label(text: &str) -> Option<(Label<'_>, usize)> {
    let closer = if text.starts_with('<') { '>' } else { ']' };
    let length = text.find(closer)? + 1;
    if closer == '>' {
        let is_ours = matches!(tag_name(text).trim_start_matches('/'), "details" | "summary");
        return is_ours.then_some((Label::Tag(&text[..length]), length));
    }
    let name = text[..length - 1].strip_prefix("[!").unwrap_or_default();
    match ALERTS.into_iter().find(|alert| alert.eq_ignore_ascii_case(name)) {
        Some(alert) => Some((Label::Alert(alert), length)),
        None => text[length..]
            .starts_with(':')
            .then(|| (Label::Definition(&text[..=length]), length + 1)),
    }
}

/// With the slash of a closing tag.
pub fn tag_name(tag: &str) -> &str {
    tag[1..].split([' ', '>']).next().unwrap_or_default()
}

/// What a tag of a `<details>` element does to its title.
pub enum SummaryTag {
    Opens,
    Closes,
    Nothing,
}

/// What has to be known of the whole source. Each is found out only if it is needed.
#[derive(Default)]
pub struct Labels {
    has_details: OnceCell<bool>,
    /// The names in brackets that have no definition yet.
    references: Option<HashSet<String>>,
}

impl Labels {
    /// Masks a label at the start of the line. Returns how much of the line needs no other mask.
    pub fn mask(
        &mut self,
        source: &str,
        masked: &mut [u8],
        line: &SourceLine,
        starts_quote: bool,
    ) -> Option<usize> {
        let text = line.text(source);
        let (label, length) = label(text)?;
        match label {
            Label::Alert(_) if starts_quote => {}
            Label::Tag(_) if self.has_details(source) => {}
            Label::Definition(name) if could_define(&text[length..]) => {
                let references = self.references.get_or_insert_with(|| references(source));
                let is_used = references.remove(&normalized(&name[1..length - 2]));
                // A path on a site tells a reader nothing, and `[//]: # (…)` is a comment.
                if is_used || text[length..].trim_start().starts_with(['/', '#', '<']) {
                    return Some(text.len());
                }
            }
            _ => return None,
        }
        masked[line.content..line.content + length].fill(b' ');
        masked[line.content] = b'#';
        Some(length)
    }

    /// `None` for a tag that stays visible.
    pub fn summary_tag(&self, source: &str, tag: &str, in_title: bool) -> Option<SummaryTag> {
        let meaning = match tag_name(tag) {
            "summary" => SummaryTag::Opens,
            "/summary" => SummaryTag::Closes,
            "details" | "/details" => SummaryTag::Nothing,
            "b" | "/b" | "strong" | "/strong" if in_title => SummaryTag::Nothing,
            _ => return None,
        };
        self.has_details(source).then_some(meaning)
    }

    /// Without both, such a tag is only being talked about, or is part of a C# comment.
    fn has_details(&self, source: &str) -> bool {
        let has = |tag: &str| memchr::memmem::find(source.as_bytes(), tag.as_bytes()).is_some();
        *self.has_details.get_or_init(|| has("<details") && has("</summary>"))
    }
}

/// Whether `rest` is no more than an address and a title.
fn could_define(rest: &str) -> bool {
    rest.split_whitespace().nth(1).is_none_or(|title| title.starts_with(['"', '\'', '(']))
}

/// All that stands in brackets, other than the labels of definitions.
fn references(source: &str) -> HashSet<String> {
    let (mut references, mut open) = (HashSet::new(), None);
    for at in memchr::memchr2_iter(b'[', b']', source.as_bytes()) {
        if source.as_bytes()[at] == b'[' {
            open = Some(at);
        } else if let Some(open) = open.take() {
            let starts_line = || {
                source[..open]
                    .trim_end_matches([' ', '>', '-'])
                    .chars()
                    .next_back()
                    .is_none_or(char::is_control)
            };
            if !(source[at..].starts_with("]:") && starts_line()) {
                references.insert(normalized(&source[open + 1..at]));
            }
        }
    }
    references
}

fn normalized(label: &str) -> String {
    label.replace(|c: char| c.is_whitespace() || c == '>', "").to_lowercase().to_uppercase()
}
