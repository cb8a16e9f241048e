//! Lays out inline content a line at a time, for `escape` to write with its neighbours in view.

use std::mem::take;

use super::code;
use super::escape::{self, Escaper};
use super::guards;
use super::line::{self, LABEL, MONOSPACE, VERBATIM, WikiLine};
use crate::document::{Inline, Link, Style};
use crate::format::text;

/// Java and JavaScript end a line at these too.
const SEPARATORS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Paragraph,
    Heading,
    /// A paragraph in bold, where no heading can stand.
    Title,
    Cell,
}

#[derive(Default)]
pub struct Writer {
    output: Vec<u8>,
    /// Where in `output` the content at hand starts.
    start: usize,
    place: Place,
    line: WikiLine,
    in_label: bool,
    escaper: Escaper,
}

impl Writer {
    pub fn write(&mut self, output: &mut Vec<u8>, content: &[Inline], place: Place) {
        (self.start, self.place, self.output) = (output.len(), place, take(output));
        if place == Place::Title {
            self.with_effect(line::STRONG, |writer| writer.inlines(content));
        } else {
            self.inlines(content);
        }
        self.end_line();
        *output = take(&mut self.output);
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
                // Jira Cloud drops a link around monospace.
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

    fn with_effect(&mut self, effect: u8, content: impl FnOnce(&mut Self)) {
        let is_new = self.line.enter(effect);
        content(self);
        if is_new {
            self.line.leave();
        }
    }

    fn text(&mut self, mut text: &str) {
        if !text.is_ascii() && text.contains(SEPARATORS) {
            return self.text(&text.replace(SEPARATORS, " "));
        }
        // Jira Cloud ends a cell even at an escaped pipe, unless that is within a macro.
        while self.place == Place::Cell
            && let Some((before, after)) = text.split_once('|')
        {
            self.line.text(before.as_bytes());
            self.push_verbatim(r"{color:gray}\|{color}");
            text = after;
        }
        self.line.text(text.as_bytes());
    }

    fn code(&mut self, code: &str) {
        if guards::fits_monospace(code.as_bytes(), self.place == Place::Cell) {
            return self.with_effect(MONOSPACE, |writer| writer.text(code));
        }
        // Jira Cloud drops the heading around a block, so the rest goes on the next line.
        if self.place == Place::Heading {
            self.end_line();
            (self.place, self.start) = (Place::Paragraph, 0);
        }
        let mut markup = Vec::new();
        code::write(&mut markup, "", code, "");
        self.push_verbatim(markup);
    }

    fn push_verbatim(&mut self, markup: impl Into<Vec<u8>>) {
        self.line.outside(&[VERBATIM]);
        self.escaper.verbatim.push_back(markup.into());
    }

    fn link(&mut self, link: &Link) {
        let shown = text::inlines(&link.label);
        let url = encode(&link.url);
        if self.in_label {
            // A link cannot hold an image.
            self.text(if shown.trim().is_empty() { &link.url } else { &shown });
        } else if link.is_image
            && link.has_scheme(&["http", "https"])
            && self.place != Place::Heading
        {
            let words = shown.split(|c: char| c.is_whitespace() || ",!|=\"{}[]\\".contains(c));
            let alt = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            let key = if alt.is_empty() { "" } else { "|alt=" };
            self.push_verbatim(format!("!{}{key}{alt}!", url.replace('!', "%21")));
        } else if !link.is_web() {
            // Jira would take any other address for an issue key or an attachment.
            self.inlines(&link.label);
            self.text(&text::address_after(link, &shown));
        } else if (shown == url || shown.trim().is_empty()) && escape::is_plain(&url) {
            self.push_verbatim(format!("[{url}]"));
        } else {
            self.labelled_link(&link.label, &shown, &url);
        }
    }

    /// `shown` is the label as plain text.
    fn labelled_link(&mut self, label: &[Inline], shown: &str, url: &str) {
        // No escape keeps these from ending a label. Jira Cloud takes a pair of `!` for an image.
        let has_pair = shown.matches('!').chain(url.matches('!')).count() > 1;
        let ends_label = |c| "[]|".contains(c) || c == '!' && has_pair;
        let rest = shown.trim_start_matches(|c| c == ' ' || ends_label(c));
        let (stretch, after) = rest.split_at(rest.find(ends_label).unwrap_or(rest.len()));
        let is_text = label.iter().all(|inline| matches!(inline, Inline::Text(_)));
        if !rest.is_empty() && stretch == shown && guards::fits_monospace(shown.as_bytes(), false) {
            self.label(label, url);
        } else if !rest.is_empty() && is_text {
            self.text(&shown[..shown.len() - rest.len()]);
            self.label(&[Inline::Text(stretch.into())], url);
            self.text(after);
        } else {
            let [open, close] = if shown.trim().is_empty() { ["", ""] } else { [" (", ")"] };
            self.inlines(label);
            self.text(open);
            self.label(&[Inline::Text(url.replace('!', "%21").into())], url);
            self.text(close);
        }
    }

    fn label(&mut self, label: &[Inline], url: &str) {
        self.line.outside(&[LABEL]);
        self.in_label = true;
        self.inlines(label);
        self.in_label = false;
        self.push_verbatim(format!("|{url}]"));
    }

    fn end_line(&mut self) {
        self.line.outside(&[]);
        let line = self.line.bytes.trim_ascii();
        // An empty line would end the paragraph, or the list around it.
        if !line.is_empty() {
            if self.output.len() > self.start {
                let is_one_line = matches!(self.place, Place::Heading | Place::Cell);
                self.output.extend_from_slice(if is_one_line { br" \\ " } else { b"\n" });
            }
            self.escaper.write(&mut self.output, line, self.place == Place::Cell);
        }
        self.line.bytes.clear();
    }
}

/// A backslash would stay in an address, so what would end one is percent-encoded.
fn encode(url: &str) -> String {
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
