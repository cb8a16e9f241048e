//! Lays out the content of a paragraph, a heading or a cell as lines of text and placeholders.
//!
//! Whether a character needs an escape depends on the rest of its line. So nothing is written until
//! a line is complete, and `escape` then writes all of it.

use std::mem::take;

use super::escape::Escaper;
use super::line::{self, LINK_START, MONOSPACE, Place, VERBATIM, WikiLine};
use super::{code, scanner};
use crate::document::{Inline, Link, Style};
use crate::format::text;

/// Java and JavaScript also end a line at these characters, so Jira could start a block after one.
const LINE_SEPARATORS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Default)]
pub struct InlineWriter {
    /// The caller's output, which is moved here for the length of one call.
    output: Vec<u8>,
    /// Whether the next line has to be set apart from something that this call has written.
    needs_line_break: bool,
    place: Place,
    line: WikiLine,
    /// Whether the content at hand is the label of a link.
    in_label: bool,
    escaper: Escaper,
}

impl InlineWriter {
    pub fn write(&mut self, output: &mut Vec<u8>, content: &[Inline], place: Place) {
        self.output = take(output);
        self.needs_line_break = false;
        self.place = place;
        self.inlines(content);
        self.end_line();
        *output = take(&mut self.output);
    }

    /// Writes `content` as a paragraph in bold.
    pub fn write_bold(&mut self, output: &mut Vec<u8>, content: &[Inline]) {
        self.line.enter(line::STRONG);
        self.write(output, content, Place::Paragraph);
        self.line.leave();
    }

    fn inlines(&mut self, content: &[Inline]) {
        for (index, inline) in content.iter().enumerate() {
            match inline {
                Inline::Text(text) if self.place == Place::Cell => self.text(text),
                Inline::Text(text) => {
                    let (indentation, text) = text::split_indentation(&content[..index], text);
                    self.line.bytes.extend_from_slice(indentation.as_bytes());
                    self.text(text);
                }
                // Jira Cloud drops a link around monospace, so code in a label is plain text.
                Inline::Code(code) if self.in_label => self.text(code),
                Inline::Code(code) => self.code(code),
                Inline::Styled(style, inner) => {
                    let effect = match style {
                        Style::Strong => line::STRONG,
                        Style::Emphasis => line::EMPHASIS,
                        Style::Strike => line::STRIKE,
                        Style::Superscript => line::SUPERSCRIPT,
                    };
                    self.with_effect(effect, |writer| writer.inlines(inner));
                }
                Inline::Link(link) => self.link(link),
                Inline::Break if self.in_label => self.text(" "),
                Inline::Break => self.end_line(),
            }
        }
    }

    fn with_effect(&mut self, effect: u8, add_content: impl FnOnce(&mut Self)) {
        if self.line.has_effect(effect) {
            add_content(self);
        } else {
            self.line.enter(effect);
            add_content(self);
            self.line.leave();
        }
    }

    fn text(&mut self, mut text: &str) {
        if !text.is_ascii() && text.contains(LINE_SEPARATORS) {
            return self.text(&text.replace(LINE_SEPARATORS, " "));
        }
        // Jira Cloud ends a cell even at an escaped pipe, unless that is within a macro.
        while self.place == Place::Cell
            && let Some((before, after)) = text.split_once('|')
        {
            self.line.push_text(before.as_bytes());
            self.push_verbatim(r"{color:gray}\|{color}");
            text = after;
        }
        self.line.push_text(text.as_bytes());
    }

    /// Adds inline code as monospace if backslashes are enough to keep it exact. Otherwise it goes
    /// into a macro, which Jira shows as a block, since code must never get a word joiner.
    fn code(&mut self, code: &str) {
        let would_end_cell = self.place == Place::Cell && code.contains('|');
        if !would_end_cell && !scanner::has_unescapable(code) {
            return self.with_effect(MONOSPACE, |writer| writer.text(code));
        }
        // Jira Cloud drops a heading that holds a block. So the heading ends here, even if it is still
        // empty, and the rest of it becomes a paragraph on the next line.
        if self.place == Place::Heading {
            self.end_line();
            self.place = Place::Paragraph;
            self.needs_line_break = true;
        }
        let mut markup = Vec::new();
        code::write_inline(&mut markup, code);
        self.push_verbatim(markup);
    }

    /// Adds finished markup, which will not be escaped.
    fn push_verbatim(&mut self, markup: impl Into<Vec<u8>>) {
        self.line.push_outside_effects(&[VERBATIM]);
        self.escaper.verbatim.push_back(markup.into());
    }

    fn link(&mut self, link: &Link) {
        let shown = text::inlines(&link.label);
        let url = percent_encode(&link.url);
        if self.in_label {
            // A link cannot hold an image, so the image's description stands in for it.
            self.text(if shown.trim().is_empty() { &link.url } else { &shown });
        } else if link.is_image
            && link.has_scheme(&["http", "https"])
            && self.place != Place::Heading
        {
            self.push_verbatim(image_markup(&url, &shown));
        } else if !link.is_web() {
            // Jira would take any other address for an issue key or an attachment.
            self.inlines(&link.label);
            self.text(&text::address_after(link, &shown));
        } else if (shown == url || shown.trim().is_empty()) && scanner::is_plain(&url) {
            self.push_verbatim(format!("[{url}]"));
        } else {
            self.labelled_link(&link.label, &shown, &url);
        }
    }

    /// Adds a link with as much of its label as Jira can link. `shown` is the label as plain text.
    fn labelled_link(&mut self, label: &[Inline], shown: &str, url: &str) {
        // No escape keeps a bracket or a pipe from ending a label, or Jira Cloud from taking two `!`
        // within a link for an image.
        let could_be_image = shown.matches('!').chain(url.matches('!')).count() > 1;
        let ends_label = |c| "[]|".contains(c) || c == '!' && could_be_image;
        // `linkable` is the first stretch of the label that has none of those characters.
        let rest = shown.trim_start_matches(|c| c == ' ' || ends_label(c));
        let before = &shown[..shown.len() - rest.len()];
        let (linkable, after) = rest.split_at(rest.find(ends_label).unwrap_or(rest.len()));
        let is_all_text = label.iter().all(|inline| matches!(inline, Inline::Text(_)));
        if !linkable.is_empty() && linkable == shown && !scanner::has_unescapable(shown) {
            self.push_link(label, url);
        } else if !linkable.is_empty() && is_all_text {
            self.text(before);
            self.push_link(&[Inline::Text(linkable.into())], url);
            self.text(after);
        } else {
            // The label stays outside the link, with its code and effects, and the address follows.
            let has_label = !shown.trim().is_empty();
            self.inlines(label);
            self.text(if has_label { " (" } else { "" });
            self.push_link(&[Inline::Text(url.replace('!', "%21").into())], url);
            self.text(if has_label { ")" } else { "" });
        }
    }

    /// Adds `[label|url]`.
    fn push_link(&mut self, label: &[Inline], url: &str) {
        self.line.push_outside_effects(&[LINK_START]);
        self.in_label = true;
        self.inlines(label);
        self.in_label = false;
        self.push_verbatim(format!("|{url}]"));
    }

    /// Writes the line so far. No effect spans lines in Jira, so each opens again on the next line.
    fn end_line(&mut self) {
        self.line.close_effects();
        let line = self.line.bytes.trim_ascii();
        // An empty line would end the paragraph, or the list around it.
        if !line.is_empty() {
            if self.needs_line_break {
                // A newline would end a heading or a table's row, so those take Jira's forced break.
                let line_break = if self.place == Place::Paragraph { "\n" } else { r" \\ " };
                self.output.extend_from_slice(line_break.as_bytes());
            }
            self.escaper.write(&mut self.output, line, self.place);
            self.needs_line_break = true;
        }
        self.line.bytes.clear();
    }
}

/// The markup for an image. Its description loses the characters that would end or divide the markup.
fn image_markup(url: &str, description: &str) -> String {
    let url = url.replace('!', "%21");
    let words = description.split(|c: char| c.is_whitespace() || ",!|=\"{}[]\\".contains(c));
    let alt = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if alt.is_empty() { format!("!{url}!") } else { format!("!{url}|alt={alt}!") }
}

/// Encodes the characters that would end a link. They cannot be escaped, because Jira would keep the
/// backslash as a part of the address.
fn percent_encode(url: &str) -> String {
    let mut encoded = String::with_capacity(url.len());
    for c in url.chars() {
        if c.is_whitespace() || c.is_control() || "[]|{}\\<>\"^".contains(c) {
            encoded.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            encoded.push(c);
        }
    }
    encoded
}
