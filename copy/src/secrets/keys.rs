//! Finds where a private key starts and ends.
//!
//! A key's *data* is long runs of Base64 with little between them. What lies between does not
//! matter, so a key is found in a file, in a JSON string, in quoted lines of code and in a diff
//! alike, and also if its end was cut off.

use std::ops::Range;

/// How a private key's `BEGIN` and `END` lines end, in PEM, OpenSSH and PGP files.
pub(super) const LABELS: [&str; 2] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];

/// Keys are written in lines of 64 characters or more, and a terminal may wrap those.
const MIN_RUN_LENGTH: usize = 40;
/// This leaves room for the headers of an encrypted key, and for the short last line of any key.
const MAX_GAP: usize = 160;

pub fn has_label(text: &str) -> bool {
    LABELS.iter().any(|label| text.contains(label))
}

/// The key whose `BEGIN` line ends with the label at `label`. Gives `None` if no data follows, as
/// where a text only speaks of that line.
pub(super) fn with_label(text: &str, label: Range<usize>) -> Option<Range<usize>> {
    let before_words = text[..label.start].trim_end_matches(is_in_label);
    if !text[before_words.len()..].starts_with("BEGIN ") {
        return None;
    }
    let start = before_words.strip_suffix("-----")?.len();
    Some(start..end_of_key(text, label.end)?)
}

/// All that could be a key in `text`, each from its first data on. This is for a piece of a file
/// that is known to hold a key, since the piece may lack the `BEGIN` line.
pub fn without_label(text: &str) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    let mut position = 0;
    while let Some(first) = runs(text, position).find(|run| is_data(&text[run.clone()])) {
        position = end_of_key(text, first.start).unwrap_or(first.end);
        keys.push(first.start..position);
    }
    keys
}

/// Where the key ends whose headers or data start at `start`. That is after its `END` line or, if it
/// has none, after its last line. Gives `None` if there is no data.
fn end_of_key(text: &str, start: usize) -> Option<usize> {
    let mut data_end = None;
    let mut gap_start = start;
    let mut is_in_comment = false;
    for run in runs(text, start) {
        if run.start > gap_start + MAX_GAP {
            break;
        }
        let word = &text[run.clone()];
        let rest = &text[run.end..];
        if is_data(word) {
            data_end = Some(run.end);
            gap_start = run.end;
        }
        // A PGP key may have any number of `Comment:` lines of any length, so they are no gap.
        is_in_comment |= word.ends_with("Comment") && rest.starts_with(':');
        if is_in_comment {
            gap_start = run.end;
            is_in_comment = !rest.starts_with('\n');
        }
        if let Some(end_line) = rest.strip_prefix("-----END") {
            let after = end_line.trim_start_matches(is_in_label).trim_start_matches('-');
            return data_end.map(|_| text.len() - after.len());
        }
        if rest.starts_with("-----BEGIN") {
            break;
        }
    }
    data_end.map(|end| end + end_of_short_line(&text[end..]).unwrap_or(0))
}

/// Where the key's short last line ends in `rest`, which is the text after its data. Such a line,
/// like one that was cut off, is too short for [`is_data`]. We take any run for it that stands alone
/// on the next line.
fn end_of_short_line(rest: &str) -> Option<usize> {
    const BLANKS: [char; 2] = [' ', '\t'];
    const LINE_BREAKS: [&str; 4] = ["\n", "\r\n", "\\n", "\\r\\n"];
    let line_end = rest.trim_start_matches(BLANKS);
    let line = LINE_BREAKS.into_iter().find_map(|line_break| line_end.strip_prefix(line_break))?;
    // The key may be indented, quoted, commented out, or removed in a diff.
    let line = line.trim_start_matches([' ', '\t', '>', '#', '-']);
    let after = line.trim_start_matches(is_base64);
    let next = after.strip_prefix('\'').unwrap_or(after).trim_start_matches(BLANKS);
    let is_alone = next.is_empty()
        || next.starts_with(['\r', '\n', '\\'])
        || after.starts_with(['"', '`', '…'])
        || after.starts_with("...");
    (after.len() < line.len() && is_alone).then_some(rest.len() - after.len())
}

/// The runs of Base64's characters from `start` on. Between two other characters lies an empty one.
fn runs(text: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    let is_other = |c: char| !is_base64(c);
    text[start..].split_inclusive(is_other).map(move |piece| {
        let run = start..start + piece.trim_end_matches(is_other).len();
        start += piece.len();
        run
    })
}

/// Whether a `run` of Base64's characters encodes bytes, and is not a path, a name or a hash.
///
/// Over half of such a run is capitals and digits, while a path or a name has few. We ask for a
/// quarter, which a line of 64 random characters misses once in ten million times. A hash in
/// hexadecimal has only one case of letters.
fn is_data(run: &str) -> bool {
    let count = |is_kind: fn(&u8) -> bool| run.bytes().filter(is_kind).count();
    run.len() >= MIN_RUN_LENGTH
        && count(u8::is_ascii_lowercase) > 0
        && count(u8::is_ascii_uppercase) > 0
        && count(u8::is_ascii_uppercase) + count(u8::is_ascii_digit) >= run.len() / 4
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

fn is_in_label(c: char) -> bool {
    c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' '
}
