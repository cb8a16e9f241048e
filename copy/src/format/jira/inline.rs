//! Lays out inline content as a row of atoms, for `escape` to write with their neighbours in view.

use std::fmt::Write;

use super::atom::{Atom, Effect, Line};
use super::escape;
use crate::document::{Inline, Style, shows_address};
use crate::format::{is_web_address, scheme, text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Paragraph,
    Heading,
    Cell,
}

/// A label ends at any of these, escaped or not.
const LABEL_BREAKERS: [char; 3] = ['[', ']', '|'];

pub(super) fn render(content: &[Inline], place: Place) -> String {
    let mut lines = Vec::new();
    let mut layout = Layout::default();
    layout.inlines(content);
    for line in layout.atoms.split(|atom| *atom == Atom::Break) {
        let is_space = |atom: &Atom| atom.is_space();
        let start = line.iter().position(|atom| !is_space(atom)).unwrap_or(line.len());
        let end = line.iter().rposition(|atom| !is_space(atom)).map_or(start, |last| last + 1);
        // An empty line would end the paragraph, or the list around it.
        if start < end {
            lines.push(escape::write(
                Line(&line[start..end]),
                &layout.verbatim,
                place == Place::Cell,
            ));
        }
    }
    lines.join(if place == Place::Paragraph { "\n" } else { " \\\\ " })
}

#[derive(Default)]
struct Layout<'a> {
    atoms: Vec<Atom>,
    /// The markup that `Atom::Verbatim` and `Atom::Address` point to.
    verbatim: Vec<String>,
    /// Open effects, outermost first.
    effects: Vec<Effect>,
    /// The address that each stretch of text links to, where the label cannot be one link.
    scattered_link: Option<&'a str>,
    in_link: bool,
}

impl<'a> Layout<'a> {
    fn inlines(&mut self, content: &'a [Inline]) {
        for inline in content {
            match inline {
                Inline::Text(text) => self.leaf(text, false),
                Inline::Code(code) => self.leaf(code, true),
                Inline::Styled(style, inner) => {
                    self.with_effect(effect(*style), |layout| layout.inlines(inner));
                }
                Inline::Link { url, label } => self.link(url, label),
                Inline::Image { url, alt } => self.image(url, alt),
                Inline::Break if self.in_link && self.scattered_link.is_none() => self.text(" "),
                // An effect cannot span lines.
                Inline::Break => {
                    let effects = self.effects.clone();
                    effects.iter().rev().for_each(|&effect| self.close(effect));
                    self.atoms.push(Atom::Break);
                    self.atoms.extend(effects.into_iter().map(Atom::Open));
                }
            }
        }
    }

    fn text(&mut self, text: &str) {
        for c in text.chars() {
            let atom = Atom::Text(
                if c.is_ascii_whitespace() || "\u{b}\u{85}\u{2028}\u{2029}".contains(c) {
                    ' '
                } else {
                    c
                },
            );
            // An effect must not start with a space.
            let opened = if atom.is_space() {
                self.atoms.iter().rev().take_while(|atom| matches!(atom, Atom::Open(_))).count()
            } else {
                0
            };
            self.atoms.insert(self.atoms.len() - opened, atom);
        }
    }

    fn leaf(&mut self, text: &str, is_code: bool) {
        let write = |layout: &mut Self, text: &str| {
            if is_code {
                layout.with_effect(Effect::Monospace, |layout| layout.text(text));
            } else {
                layout.text(text);
            }
        };
        let Some(url) = self.scattered_link else { return write(self, text) };
        for stretch in text.split_inclusive(LABEL_BREAKERS) {
            let (label, breaker) = stretch.split_at(stretch.trim_end_matches(LABEL_BREAKERS).len());
            if label.trim().is_empty() {
                write(self, label);
            } else {
                self.labelled(url, |layout| write(layout, label));
            }
            write(self, breaker);
        }
    }

    fn with_effect(&mut self, effect: Effect, content: impl FnOnce(&mut Self)) {
        if self.effects.contains(&effect) {
            return content(self);
        }
        if self.atoms.pop_if(|last| *last == Atom::Close(effect)).is_none() {
            self.atoms.push(Atom::Open(effect));
        }
        self.effects.push(effect);
        content(self);
        self.effects.pop();
        self.close(effect);
    }

    /// An effect must neither end with a space nor be empty.
    fn close(&mut self, effect: Effect) {
        if self.atoms.pop_if(|last| *last == Atom::Open(effect)).is_none() {
            let spaces = self.atoms.iter().rev().take_while(|atom| atom.is_space()).count();
            self.atoms.insert(self.atoms.len() - spaces, Atom::Close(effect));
        }
    }

    fn push_verbatim(&mut self, atom: fn(usize) -> Atom, markup: String) {
        self.atoms.push(atom(self.verbatim.len()));
        self.verbatim.push(markup);
    }

    fn labelled(&mut self, url: &str, label: impl FnOnce(&mut Self)) {
        self.atoms.push(Atom::Label);
        label(self);
        self.push_verbatim(Atom::Verbatim, format!("|{}]", encode(url, "")));
    }

    fn link(&mut self, url: &'a str, label: &'a [Inline]) {
        let shown = text::inlines(label);
        // Jira would take any other address for an issue key or an attachment.
        if !is_web_address(url) || self.in_link {
            self.inlines(label);
            if label.is_empty() {
                self.text(url);
            } else if !url.is_empty() && !shows_address(url, label) {
                self.text(&format!(" ({url})"));
            }
        } else if (shown == url || shown.trim().is_empty())
            && !matches!(label, [Inline::Code(_)])
            && encode(url, "") == url
        {
            self.push_verbatim(Atom::Address, url.into());
        } else if shown.trim().is_empty() {
            self.labelled(url, |layout| layout.text(&encode(url, "")));
        } else {
            self.in_link = true;
            if shown.contains(LABEL_BREAKERS) {
                self.scattered_link = Some(url);
                self.inlines(label);
            } else {
                self.labelled(url, |layout| layout.inlines(label));
            }
            (self.in_link, self.scattered_link) = (false, None);
        }
    }

    fn image(&mut self, url: &str, alt: &str) {
        if self.in_link {
            // A link cannot hold an image.
            self.leaf(if alt.trim().is_empty() { url } else { alt }, false);
        } else if matches!(scheme(url).as_deref(), Some("http" | "https")) {
            let words: Vec<_> = alt
                .split(|c: char| c.is_whitespace() || ",!|=\"{}[]\\".contains(c))
                .filter(|word| !word.is_empty())
                .collect();
            let alt =
                if words.is_empty() { String::new() } else { format!("|alt={}", words.join(" ")) };
            self.push_verbatim(Atom::Verbatim, format!("!{}{alt}!", encode(url, "!")));
        } else {
            self.text(&text::image(url, alt));
        }
    }
}

fn effect(style: Style) -> Effect {
    match style {
        Style::Strong => Effect::Marked('*'),
        Style::Emphasis => Effect::Marked('_'),
        Style::Strike => Effect::Marked('-'),
        Style::Superscript => Effect::Marked('^'),
    }
}

/// A backslash would stay in an address, so what would end one is percent-encoded.
fn encode(url: &str, also: &str) -> String {
    let mut encoded = String::with_capacity(url.len());
    for c in url.chars() {
        if c.is_whitespace() || c.is_control() || "[]|{}\\<>\"".contains(c) || also.contains(c) {
            for byte in c.to_string().bytes() {
                let _ = write!(encoded, "%{byte:02X}");
            }
        } else {
            encoded.push(c);
        }
    }
    encoded
}
