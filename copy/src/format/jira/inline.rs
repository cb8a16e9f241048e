//! Lays out inline content a line at a time, for `escape` to write with its neighbours in view.

use std::mem::take;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::code;
use super::escape::{self, Escaper};
use super::guards;
use super::line::{self, ADDRESS, LABEL, MONOSPACE, VERBATIM, WikiLine};
use crate::document::{Inline, Link, Style};
use crate::format::text;

/// A backslash would stay in an address, so what would end one is percent-encoded.
const ENDS_ADDRESS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'[')
    .add(b']')
    .add(b'|')
    .add(b'{')
    .add(b'}')
    .add(b'\\')
    .add(b'<')
    .add(b'>')
    .add(b'"');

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

/// Of the link whose label is being laid out. Its first stretch that Jira allows in a label is linked.
#[derive(Default)]
enum Label {
    #[default]
    None,
    /// With the address.
    Waiting(String),
    Open(String),
    Done,
}

#[derive(Default)]
pub struct Writer {
    output: Vec<u8>,
    /// Where in `output` the content at hand starts.
    start: usize,
    place: Place,
    line: WikiLine,

    label: Label,
    /// What would end that label, escaped or not.
    label_ends: &'static [char],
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
        for inline in content {
            match inline {
                Inline::Text(text) => self.text(text),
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
                Inline::Break if matches!(self.label, Label::Open(_)) => self.text(" "),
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
        while matches!(self.label, Label::Waiting(_) | Label::Open(_)) && !text.is_empty() {
            let (stretch, rest) = text.split_at(text.find(self.label_ends).unwrap_or(text.len()));
            if !stretch.trim().is_empty() {
                self.open_label();
            }
            self.line.text(stretch.as_bytes());
            let Some((breaker, rest)) = rest.split_at_checked(1) else { return };
            self.close_label();
            self.line.text(breaker.as_bytes());
            text = rest;
        }
        self.line.text(text.as_bytes());
    }

    fn code(&mut self, code: &str) {
        let fits = guards::fits_monospace(code.as_bytes(), self.place == Place::Cell);
        if !fits || !matches!(self.label, Label::None) && code.contains(self.label_ends) {
            self.close_label();
        } else {
            self.open_label();
        }
        if fits {
            let label = take(&mut self.label);
            self.with_effect(MONOSPACE, |writer| writer.text(code));
            self.label = label;
            return;
        }
        // Jira Cloud drops the heading around a block, so the rest goes on the next line.
        if self.place == Place::Heading {
            self.end_line();
            (self.place, self.start) = (Place::Paragraph, 0);
        }
        let mut markup = Vec::new();
        code::write(&mut markup, "", code, "");
        self.push_verbatim(VERBATIM, markup);
    }

    fn push_verbatim(&mut self, kind: u8, markup: impl Into<Vec<u8>>) {
        self.line.outside(&[kind]);
        self.escaper.verbatim.push_back(markup.into());
    }

    fn open_label(&mut self) {
        if let Label::Waiting(url) = &mut self.label {
            self.line.outside(&[LABEL]);
            self.label = Label::Open(take(url));
        }
    }

    fn close_label(&mut self) {
        if let Label::Open(url) = &self.label {
            self.push_verbatim(VERBATIM, format!("|{url}]"));
            self.label = Label::Done;
        }
    }

    fn link(&mut self, link: &Link) {
        let shown = text::inlines(&link.label);
        let url = encode(&link.url);
        if !matches!(self.label, Label::None) {
            // A link cannot hold an image.
            self.text(if shown.trim().is_empty() { &link.url } else { &shown });
        } else if link.is_image
            && link.has_scheme(&["http", "https"])
            && self.place != Place::Heading
        {
            let words = shown.split(|c: char| c.is_whitespace() || ",!|=\"{}[]\\".contains(c));
            let alt = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            let key = if alt.is_empty() { "" } else { "|alt=" };
            self.push_verbatim(VERBATIM, format!("!{}{key}{alt}!", url.replace('!', "%21")));
        } else if !link.is_web() {
            // Jira would take any other address for an issue key or an attachment.
            self.inlines(&link.label);
            self.text(&text::address_after(link, &shown));
        } else if (shown == url || shown.trim().is_empty())
            && escape::is_plain(&url)
            && !matches!(link.label[..], [Inline::Code(_)])
        {
            self.push_verbatim(ADDRESS, url);
        } else {
            // Jira Cloud takes a pair of `!` for an image that holds the bar.
            let has_pair = shown.matches('!').chain(url.matches('!')).count() > 1;
            self.label_ends = if has_pair { &['[', ']', '|', '!'] } else { &['[', ']', '|'] };
            self.label = Label::Waiting(url);
            self.inlines(&link.label);
            if matches!(self.label, Label::Waiting(_)) {
                // Nothing in the label could be linked.
                let brackets = if shown.trim().is_empty() { ["", ""] } else { [" (", ")"] };
                self.line.text(brackets[0].as_bytes());
                self.text(&encode(&link.url));
                self.close_label();
                self.line.text(brackets[1].as_bytes());
            }
            self.close_label();
            self.label = Label::None;
        }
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

/// Letters beyond ASCII stay readable.
fn encode(url: &str) -> String {
    let is_kept = |c: char| !c.is_ascii() && !c.is_whitespace();
    let mut encoded = String::with_capacity(url.len());
    for piece in url.split_inclusive(is_kept) {
        let (ascii, kept) = piece.split_at(piece.trim_end_matches(is_kept).len());
        encoded.extend(utf8_percent_encode(ascii, ENDS_ADDRESS).chain([kept]));
    }
    encoded
}
