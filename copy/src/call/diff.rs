//! The lines that an edit changed, and no others.
//!
//! zot's diff shows three unchanged lines around each change. In a file such as `.env`, those are
//! the secrets next to the setting that was edited, so we leave them out:
//!
//! ```text
//! zot's diff        Ours
//!  API_KEY=abc
//! -PORT=1           -PORT=1
//! +PORT=2           +PORT=2
//!  PASSWORD=def     ...
//! +DEBUG=1          +DEBUG=1
//! ```

use serde_json::Value;
use similar::{Algorithm, ChangeTag};

use crate::secrets::{self, HIDDEN_KEY};

const GAP: &str = "...";

#[derive(Clone, Debug, PartialEq)]
pub struct Diff {
    /// The changed lines, each with `-` or `+` before it, and `...` for each gap between them.
    pub text: String,
    /// The private keys whose lines were taken out of `text`.
    pub hidden_keys: Vec<String>,
}

impl Diff {
    /// Makes it from the diff that zot `stored` and the `arguments` of the `edit` call.
    pub(super) fn new(stored: &str, arguments: &Value) -> Self {
        // zot takes every line of a CRLF file for changed, so its diff then holds the whole file.
        let own = stored.contains("\r\n").then(|| diff_of_arguments(arguments));
        let mut lines: Vec<&str> = own.as_deref().unwrap_or(stored).lines().collect();
        for line in &mut lines {
            if !line.starts_with(['-', '+']) {
                *line = GAP;
            }
        }
        let hidden_keys = secrets::private_keys(stored)
            .filter(|key| hide_key(&mut lines, key))
            .map(String::from)
            .collect();
        lines.dedup_by(|line, before| line == before && [GAP, HIDDEN_KEY].contains(line));
        lines.pop_if(|last| *last == GAP);
        Self { text: lines.strip_prefix(&[GAP]).unwrap_or(&lines).join("\n"), hidden_keys }
    }
}

/// Compares each edit's old text with its new one. Both usually repeat some unchanged lines.
fn diff_of_arguments(arguments: &Value) -> String {
    let mut diff = String::new();
    for edit in arguments["edits"].as_array().into_iter().flatten() {
        let old: Vec<_> = edit["oldText"].as_str().unwrap_or("").lines().collect();
        let new: Vec<_> = edit["newText"].as_str().unwrap_or("").lines().collect();
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            for change in operation.iter_changes(&old, &new) {
                let sign = match change.tag() {
                    ChangeTag::Equal => " ",
                    ChangeTag::Delete => "-",
                    ChangeTag::Insert => "+",
                };
                diff.extend([sign, change.value(), "\n"]);
            }
        }
        diff.extend([GAP, "\n"]);
    }
    diff
}

/// Replaces those `lines` that hold a line of `key`, and says whether there were any.
///
/// An edit that replaces a key leaves its `BEGIN` line unchanged. Once that line is left out,
/// nothing shows that the rest is a key, so it cannot wait to be hidden with the other secrets.
fn hide_key(lines: &mut [&str], key: &str) -> bool {
    /// Base64 comes in groups of four, so anything shorter is only punctuation around the key.
    const MIN_LENGTH: usize = 4;
    let key_lines: Vec<_> = key
        .lines()
        .map(|line| line.trim_matches(|c: char| !c.is_ascii_alphanumeric() && c != '='))
        .filter(|line| line.len() >= MIN_LENGTH)
        .collect();
    let mut has_hidden = false;
    for line in lines {
        if key_lines.iter().any(|key_line| line.contains(key_line)) {
            *line = HIDDEN_KEY;
            has_hidden = true;
        }
    }
    has_hidden
}
