//! Writes one line so that text stays text, with no more escapes than that takes.

use super::atom::{Atom, Effect, Line};
use super::guards::{self, Guard};

/// Invisible, but it travels with a copy, so it is the last resort.
const WORD_JOINER: char = '\u{2060}';

pub(super) fn write(line: Line, verbatim: &[String], in_cell: bool) -> String {
    let mut output = String::with_capacity(line.0.len() + 8);
    let mut braced = Vec::new();
    let guards = guards::find(line, in_cell);
    for (index, guard) in guards.iter().enumerate() {
        if guard.joiner {
            output.push(WORD_JOINER);
        }
        if guard.backslash {
            output.push('\\');
        }
        match line.0.get(index) {
            Some(&Atom::Text(c)) => output.push(c),
            Some(&Atom::Open(effect)) => {
                braced.push(needs_braces(line, &guards, index, effect));
                write_marker(&mut output, effect, braced.last() == Some(&true), ["{{", "{{{}"]);
            }
            Some(&Atom::Close(effect)) => {
                write_marker(&mut output, effect, braced.pop() == Some(true), ["}}", "{}}}"]);
            }
            Some(&Atom::Address(url)) => output.push_str(&address(line, index, &verbatim[url])),
            Some(&Atom::Verbatim(markup)) => output.push_str(&verbatim[markup]),
            Some(Atom::Label) => output.push('['),
            Some(Atom::Break) | None => {}
        }
    }
    output
}

fn write_marker(output: &mut String, effect: Effect, braced: bool, monospace: [&str; 2]) {
    match effect {
        Effect::Marked(marker) if braced => output.extend(['{', marker, '}']),
        Effect::Marked(marker) => output.push(marker),
        Effect::Monospace => output.push_str(monospace[usize::from(braced)]),
    }
}

/// Whether the effect that opens at `open` touches a word, which Jira allows only in braces.
fn needs_braces(line: Line, guards: &[Guard], open: usize, effect: Effect) -> bool {
    let after = line.close_of(open, effect) + 1;
    // To Jira Cloud anything beyond ASCII is a letter, a word joiner too.
    let is_wordy = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii();
    let has_joiner = |index: usize| guards.get(index).is_some_and(|guard| guard.joiner);
    // `--` and `:-` would be read as one.
    let fuses =
        |c: char| effect == Effect::Marked(c) || effect == Effect::Marked('-') && "(:;".contains(c);
    // `{{code}}` holds `{code}`.
    let names_macro = |name: &&str| {
        let end = open + 1 + name.len();
        line.reads(open + 1, name) && (end + 1 == after || line.reads(end, ":"))
    };
    effect == Effect::Monospace && guards::MACROS.iter().any(names_macro)
        || line.before(open).is_some_and(|c| is_wordy(c) || fuses(c))
        || line.text(after).is_some_and(is_wordy)
        || has_joiner(open)
        || has_joiner(after)
}

/// Bare where it cannot take in its neighbours, else in brackets.
fn address(line: Line, index: usize, url: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/:.?=&%#_-~+@".contains(c);
    let ends_clean = url.ends_with(|c: char| c.is_ascii_alphanumeric() || "/_-".contains(c));
    let stands_alone = line.is_gap_before(index)
        && line.is_gap(index + 1 + line.run(index + 1, |c| ".,".contains(c)));
    if url.starts_with("http") && url.chars().all(is_plain) && ends_clean && stands_alone {
        return url.into();
    }
    // In brackets the address is also the label, which Jira reads as markup.
    let label: Vec<_> = url.chars().map(Atom::Text).collect();
    match write(Line(&label), &[], false) {
        label if label.contains('\\') => format!("[{}|{url}]", label.replace(WORD_JOINER, "")),
        _ => format!("[{url}]"),
    }
}
