//! Writes one line so that text stays text, with no more escapes than that takes.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::guards::{self, Guard, Guards, JOINER};
use super::line::{self, LABEL, MONOSPACE, VERBATIM, WikiLine};

#[derive(Default)]
pub struct Escaper {
    /// What each `VERBATIM` stands for in the next line, in order.
    pub verbatim: VecDeque<Vec<u8>>,
    guards: Guards,
    /// For each open effect, its byte and whether it is in braces.
    open: Vec<(u8, bool)>,
}

impl Escaper {
    pub fn write(&mut self, output: &mut Vec<u8>, line: &[u8], in_cell: bool) {
        let mut line = Cow::from(line);
        self.guards.find(&line, in_cell);
        // Cutting an effect gives its text new neighbours. If that needs escapes too, the effects go.
        for keeps_effects in [true, false] {
            if !has_escape_in_effect(&line, &self.guards.found) {
                break;
            }
            line = lift_escapes(&line, &self.guards.found, keeps_effects).into();
            self.guards.find(&line, in_cell);
        }
        let mut copied = 0;
        for &(at, guard) in &self.guards.found {
            output.extend_from_slice(&line[copied..at]);
            copied = at + usize::from(guard == Guard::Markup);
            match guard {
                Guard::Joiner => output.extend_from_slice(JOINER),
                Guard::Backslash => output.push(b'\\'),
                Guard::Markup if line[at] == LABEL => output.push(b'['),
                Guard::Markup if line[at] == VERBATIM => {
                    output.extend(self.verbatim.pop_front().unwrap_or_default());
                }
                Guard::Markup => {
                    if let Some((effect, braced)) =
                        self.open.pop_if(|(effect, _)| *effect == line[at])
                    {
                        write_marker(output, effect, braced, b"}}");
                    } else {
                        let braced = needs_braces(&line, &self.guards.found, at);
                        self.open.push((line[at], braced));
                        write_marker(output, line[at], braced, b"{{");
                    }
                }
            }
        }
        output.extend_from_slice(&line[copied..]);
    }
}

fn write_marker(output: &mut Vec<u8>, effect: u8, braced: bool, monospace: &[u8]) {
    let marker = line::marker(effect);
    let markup = marker.as_ref().map_or(monospace, std::slice::from_ref);
    if braced {
        output.extend([b"{", markup, b"}"].concat());
    } else {
        output.extend_from_slice(markup);
    }
}

/// Whether the text needs no escapes.
pub fn is_plain(text: &str) -> bool {
    let mut guards = Guards::default();
    guards.find(text.as_bytes(), false);
    guards.found.is_empty()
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
    let (mut line, mut at) = (WikiLine::default(), 0);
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
