//! One field of a frontmatter, read as its author meant it. People write `argument-hint: [file]`
//! and `description: Use when: tests fail`, which YAML reads as a list and as an error.

use extension_kit::cli::unquote;
use gray_matter::Pod;
use gray_matter::engine::{Engine, YAML};
use memchr::memchr3;

/// What a quoted or block scalar starts with.
const SCALAR_STARTS: [char; 4] = ['"', '\'', '>', '|'];

#[derive(Clone, Copy, Default)]
pub struct Field<'a> {
    /// What follows the colon, trimmed.
    pub inline: &'a str,
    /// The indented lines below.
    pub below: &'a str,
}

impl<'a> Field<'a> {
    fn lines_below(self) -> impl Iterator<Item = &'a str> {
        self.below.lines().map(str::trim).filter(|line| !line.is_empty())
    }

    /// The value as one line of text. Brackets and colons are text, whatever YAML would make of
    /// them.
    pub fn text(self) -> String {
        // Most values are one line without escapes, and need no YAML parser.
        let inner = unquote(self.inline);
        if self.below.is_empty()
            && inner != self.inline
            && memchr3(b'"', b'\'', b'\\', inner.as_bytes()).is_none()
        {
            return inner.into();
        }
        if self.below.is_empty() && !self.inline.starts_with(SCALAR_STARTS) {
            return without_comment(self.inline).into();
        }
        let mut lines: Vec<_> = self.lines_below().collect();
        if !self.inline.is_empty() {
            lines.insert(0, self.inline);
        }
        if let Some(text) = decode_scalar(&lines) {
            return text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        let lines: Vec<_> =
            lines.into_iter().map(without_comment).filter(|line| !line.is_empty()).collect();
        unquote(&lines.join(" ")).into()
    }

    /// The value as a yes or a no, or `None` if it is neither.
    pub fn flag(self) -> Option<bool> {
        let text = self.text().to_ascii_lowercase();
        match unquote(text.split('#').next()?.trim_end()) {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// The names in `a b`, in `[a, b]`, or in a list of `- a` or `- name: a`.
    pub fn names(self) -> Vec<String> {
        let separator = |c: char| c.is_whitespace() || "[],\"'".contains(c);
        let words =
            |text: &'a str| without_comment(text).split(separator).filter(|word| !word.is_empty());
        let mut names: Vec<_> = words(self.inline).collect();
        for line in self.lines_below() {
            match line.strip_prefix("- ") {
                Some(item) => names.extend(words(item).find(|&word| word != "name:")),
                None if !line.contains(':') => names.extend(words(line)),
                None => {}
            }
        }
        names.into_iter().map(|name| name.trim_end_matches(':').into()).collect()
    }
}

/// Decodes a quoted or block scalar. Nothing else may reach the YAML parser: a few hundred bytes
/// of aliases would take it gigabytes.
fn decode_scalar(lines: &[&str]) -> Option<String> {
    if !lines.first()?.starts_with(SCALAR_STARTS) {
        return None;
    }
    // To YAML a lone CR ends the line, which would let a second key in.
    let document = format!("value: {}\n", lines.join("\n  ").replace('\r', " "));
    let Ok(Pod::Hash(mut entries)) = YAML::parse(&document) else { return None };
    entries.remove("value")?.as_string().ok()
}

/// Only a `#` with space on both sides starts a comment. YAML would also cut `take seat #12`.
fn without_comment(line: &str) -> &str {
    let is_space_or_edge = |c: Option<char>| c.is_none_or(char::is_whitespace);
    for (at, _) in line.match_indices('#') {
        let before = &line[..at];
        let after = &line[at + 1..];
        if is_space_or_edge(before.chars().next_back()) && is_space_or_edge(after.chars().next()) {
            return before.trim_end();
        }
    }
    line
}
