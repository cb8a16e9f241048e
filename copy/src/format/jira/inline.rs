//! Lays out inline content a line at a time, and writes each line so that text stays text.

use std::collections::VecDeque;
use std::mem::take;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::code;
use super::guards::{self, Guard, Guards, JOINER};
use super::line::{self, ADDRESS, LABEL, Line, MONOSPACE, VERBATIM};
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

/// A label ends at any of these, escaped or not.
const ENDS_LABEL: [char; 3] = ['[', ']', '|'];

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
    line: Line,
    /// What `VERBATIM` and `ADDRESS` stand for in the line, in order.
    verbatim: VecDeque<Vec<u8>>,
    label: Label,
    guards: Guards,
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
            let (stretch, rest) = text.split_at(text.find(ENDS_LABEL).unwrap_or(text.len()));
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
        if !fits || !matches!(self.label, Label::None) && code.contains(ENDS_LABEL) {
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
        self.verbatim.push_back(markup.into());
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
            && is_plain(&url)
            && !matches!(link.label[..], [Inline::Code(_)])
        {
            self.push_verbatim(ADDRESS, url);
        } else {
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
        let mut bytes = take(&mut self.line.bytes);
        let in_cell = self.place == Place::Cell;
        self.guards.find(bytes.trim_ascii(), in_cell);
        // Cutting an effect gives its text new neighbours. If that needs escapes too, the effects go.
        for keeps_effects in [true, false] {
            if has_escape_in_effect(bytes.trim_ascii(), &self.guards.found) {
                bytes = lift_escapes(bytes.trim_ascii(), &self.guards.found, keeps_effects);
                self.guards.find(&bytes, in_cell);
            }
        }
        // An empty line would end the paragraph, or the list around it.
        if !bytes.trim_ascii().is_empty() {
            if self.output.len() > self.start {
                let is_one_line = matches!(self.place, Place::Heading | Place::Cell);
                self.output.extend_from_slice(if is_one_line { br" \\ " } else { b"\n" });
            }
            self.write_line(bytes.trim_ascii());
        }
        bytes.clear();
        self.line.bytes = bytes;
    }

    fn write_line(&mut self, line: &[u8]) {
        let found = &self.guards.found;
        // For each open effect, its byte and whether it is in braces.
        let (mut copied, mut open) = (0, Vec::new());
        for &(at, guard) in found {
            self.output.extend_from_slice(&line[copied..at]);
            copied = at + usize::from(guard == Guard::Markup);
            match guard {
                Guard::Joiner => self.output.extend_from_slice(JOINER),
                Guard::Backslash => self.output.push(b'\\'),
                Guard::Markup if line[at] == LABEL => self.output.push(b'['),
                Guard::Markup if matches!(line[at], VERBATIM | ADDRESS) => {
                    let markup = self.verbatim.pop_front().unwrap_or_default();
                    let brackets = line[at] == ADDRESS && !stands_alone(line, at, &markup);
                    self.output.extend(brackets.then_some(b'['));
                    self.output.extend_from_slice(&markup);
                    self.output.extend(brackets.then_some(b']'));
                }
                Guard::Markup => {
                    let closed = open.pop_if(|(effect, _)| *effect == line[at]);
                    let braced = closed.map_or_else(|| needs_braces(line, found, at), |(_, it)| it);
                    open.extend(closed.is_none().then_some((line[at], braced)));
                    match (line::marker(line[at]), braced, closed.is_some()) {
                        (Some(marker), true, _) => self.output.extend([b'{', marker, b'}']),
                        (Some(marker), false, _) => self.output.push(marker),
                        (None, true, closes) => {
                            self.output.extend(if closes { b"{}}}" } else { b"{{{}" });
                        }
                        (None, false, closes) => {
                            self.output.extend(if closes { b"}}" } else { b"{{" });
                        }
                    }
                }
            }
        }
        self.output.extend_from_slice(&line[copied..]);
    }
}

fn encode(url: &str) -> String {
    let is_kept = |c: char| !c.is_ascii() && !c.is_whitespace();
    let mut encoded = String::with_capacity(url.len());
    for piece in url.split_inclusive(is_kept) {
        let (ascii, kept) = piece.split_at(piece.trim_end_matches(is_kept).len());
        encoded.extend(utf8_percent_encode(ascii, ENDS_ADDRESS).chain([kept]));
    }
    encoded
}

/// Whether the address needs no escapes as its own label.
fn is_plain(url: &str) -> bool {
    let mut guards = Guards::default();
    guards.find(url.as_bytes(), false);
    guards.found.is_empty() || is_bare(url.as_bytes())
}

/// Whether Jira finds just this address by itself.
fn is_bare(url: &[u8]) -> bool {
    url.starts_with(b"http")
        && url.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/:.?=&%#_-~+@".contains(byte))
        && url.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || b"/_-".contains(byte))
}

/// Whether a bare address would take in none of its neighbours.
fn stands_alone(line: &[u8], at: usize, url: &[u8]) -> bool {
    let after = line[at + 1..].iter().find(|byte| !b".,".contains(byte));
    is_bare(url) && matches!(line[..at], [] | [.., b' ']) && matches!(after, None | Some(b' '))
}

/// Whether the effect that opens at `open` touches a word, which Jira allows only in braces.
fn needs_braces(line: &[u8], found: &[(usize, Guard)], open: usize) -> bool {
    let inner = &line[open + 1..];
    let length = memchr::memchr(line[open], inner).unwrap_or(inner.len());
    let (marker, after) = (line::marker(line[open]), open + length + 2);
    // To Jira Cloud anything beyond ASCII is a letter, a word joiner too.
    let is_wordy =
        |&byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() && !line::is_markup(byte);
    let has_joiner = |at| found.binary_search(&(at, Guard::Joiner)).is_ok();
    // `--` and `:-` would be read as one.
    let fuses = |&byte: &u8| marker == Some(byte) || marker == Some(b'-') && b"(:;".contains(&byte);
    // `{{code}}` holds `{code}`.
    let names_macro =
        || guards::macro_length(inner).is_some_and(|it| it == length || inner[it] == b':');
    line[..open].last().is_some_and(|byte| is_wordy(byte) || fuses(byte))
        || line.get(after).is_some_and(is_wordy)
        || has_joiner(open)
        || has_joiner(after)
        || marker.is_none() && names_macro()
}

/// Jira Cloud drops the backslashes within an effect and then reads it again, so none may be there.
fn has_escape_in_effect(line: &[u8], found: &[(usize, Guard)]) -> bool {
    let mut effects = 0_u8;
    found.iter().any(|&(at, guard)| {
        if guard == Guard::Markup && line::marker(line[at]).is_some() {
            effects ^= 1 << (line[at] - line::STRONG);
        }
        guard == Guard::Backslash && effects != 0
    })
}

/// The line with each escaped character, and each piece of code that has one, outside its effects.
fn lift_escapes(bytes: &[u8], found: &[(usize, Guard)], keeps_effects: bool) -> Vec<u8> {
    let (mut line, mut at) = (Line::default(), 0);
    while let Some(&byte) = bytes.get(at) {
        let code = (byte == MONOSPACE).then(|| memchr::memchr(MONOSPACE, &bytes[at + 1..]));
        let end = at + code.flatten().map_or(1, |length| length + 2);
        let mut within =
            found[found.partition_point(|&(it, _)| it < at)..].iter().take_while(|it| it.0 < end);
        if line::marker(byte).is_some() {
            if keeps_effects && !line.enter(byte) {
                line.leave();
            }
        } else if byte >= LABEL || within.any(|it| it.1 == Guard::Backslash) {
            line.outside(&bytes[at..end]);
        } else {
            line.text(&bytes[at..end]);
        }
        at = end;
    }
    line.bytes
}
