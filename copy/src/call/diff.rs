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

use std::collections::HashSet;

use serde_json::Value;
use similar::{Algorithm, DiffOp};

use crate::secrets::{HIDDEN_KEY, Hider, keys};

const GAP: &str = "...";

/// The diff that zot stored for an edit. It holds unchanged lines, so only
/// [`Self::changed_lines`] reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredDiff {
    text: String,
    /// The call's `oldText`s, with LF line ends. Each may start and end within a line of the file.
    old_texts: Vec<String>,
    /// Whether the call's texts have the first or last line of a private key.
    has_key_in_arguments: bool,
}

impl StoredDiff {
    /// `arguments` are those of the `edit` call.
    pub(super) fn new(text: &str, arguments: &Value) -> Self {
        let mut diff =
            Self { text: text.into(), old_texts: Vec::new(), has_key_in_arguments: false };
        for edit in arguments["edits"].as_array().into_iter().flatten() {
            let old = edit["oldText"].as_str().unwrap_or("");
            let new = edit["newText"].as_str().unwrap_or("");
            diff.old_texts.push(old.replace("\r\n", "\n"));
            diff.has_key_in_arguments |= keys::has_label(old) || keys::has_label(new);
        }
        diff
    }

    /// The changed lines with their secrets hidden. Each has `-` or `+` before it, and `...` stands
    /// for each gap between them.
    pub fn changed_lines(&self, hider: &mut Hider) -> String {
        let repaired = self.text.contains("\r\n").then(|| self.without_line_end_changes());
        let diff = repaired.as_deref().unwrap_or(&self.text);

        // An edit that replaces a key leaves its `BEGIN` line unchanged, and the `hider` would not
        // know the key without that line. So keys are found before the unchanged lines go.
        let has_key = self.has_key_in_arguments || keys::has_label(diff);
        let keys = if has_key { keys::without_label(diff) } else { Vec::new() };
        let bystanders = self.bystanders(diff);
        let mut recorded_key = None;
        let mut lines = Vec::new();
        let mut end = 0;
        for line in diff.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let next_key = keys.get(keys.partition_point(|key| key.end <= start));
            let changed = line.trim_end_matches('\n').strip_prefix(['-', '+']);
            if changed.is_none_or(|text| bystanders.contains(text)) {
                lines.push(GAP);
            } else if let Some(key) = next_key.filter(|key| key.start < end) {
                if recorded_key.replace(key) != Some(key) {
                    hider.record(&diff[key.clone()]);
                }
                lines.push(HIDDEN_KEY);
            } else {
                lines.push(line.trim_end_matches('\n'));
            }
        }
        lines.dedup_by(|line, before| line == before && [GAP, HIDDEN_KEY].contains(line));
        lines.pop_if(|last| *last == GAP);
        let mut text = lines.strip_prefix(&[GAP]).unwrap_or(&lines).join("\n");
        hider.hide(&mut text);
        text
    }

    /// The lines that `diff` removes and adds again, although the call never touched them. When two
    /// lines swap places, the shortest diff may show the line between them as the one that moved.
    fn bystanders<'a>(&self, diff: &'a str) -> HashSet<&'a str> {
        let signed = |sign: char| diff.lines().filter_map(move |line| line.strip_prefix(sign));
        let removed: HashSet<_> = signed('-').collect();
        let mut moved: HashSet<_> = signed('+').filter(|line| removed.contains(line)).collect();
        if !moved.is_empty() {
            let old = lines_without(diff, '+').join("\n");
            for text in &self.old_texts {
                for touched in as_whole_lines(text, &old).lines() {
                    moved.remove(touched);
                }
            }
        }
        moved
    }

    /// zot compares a CRLF file with a copy that has LF, so its diff removes the whole file and adds
    /// it again. This takes both versions out of that diff, and compares them without line ends.
    fn without_line_end_changes(&self) -> String {
        let old = lines_without(&self.text, '+');
        let new = lines_without(&self.text, '-');
        let unchanged = unchanged_lines(&old, &new);
        // If more lines are gone than the call replaced, the stored diff is not whole. The rest of
        // the file would then seem to be removed, and be exported.
        let replaced: usize = self.old_texts.iter().map(|text| text.split('\n').count()).sum();
        if old.len() - unchanged.len() > replaced {
            return String::new();
        }
        let mut diff = String::new();
        let mut write = |sign: &str, lines: &[&str]| {
            diff.extend(lines.iter().flat_map(|&line| [sign, line, "\n"]));
        };
        let mut next_old = 0;
        let mut next_new = 0;
        for (in_old, in_new) in unchanged {
            write("-", &old[next_old..in_old]);
            write("+", &new[next_new..in_new]);
            write(" ", &old[in_old..=in_old]);
            next_old = in_old + 1;
            next_new = in_new + 1;
        }
        write("-", &old[next_old..]);
        write("+", &new[next_new..]);
        diff
    }
}

/// One version of the text in `diff`: the old one without the lines signed `+`, and the new one
/// without those signed `-`.
fn lines_without(diff: &str, sign: char) -> Vec<&str> {
    let lines = diff.lines().filter(|line| !line.starts_with(sign));
    lines.map(|line| line.strip_prefix([' ', '-', '+']).unwrap_or(line)).collect()
}

/// Widens `part` to the whole lines that hold it in `text`. It stays as it is if `text` lacks it,
/// as where a diff leaves some of it out.
fn as_whole_lines<'a>(part: &'a str, text: &'a str) -> &'a str {
    let Some((before, after)) = text.split_once(part) else { return part };
    let start = before.rfind('\n').map_or(0, |line_end| line_end + 1);
    let rest_of_line =
        if part.ends_with('\n') { 0 } else { after.find('\n').unwrap_or(after.len()) };
    &text[start..before.len() + part.len() + rest_of_line]
}

/// For each line that stays, in order, its index in `old` and its index in `new`.
fn unchanged_lines<'a>(old: &[&'a str], new: &[&'a str]) -> Vec<(usize, usize)> {
    // Myers' algorithm takes quadratic time in the number of differences. So, as in git, it does
    // not get the lines that only one version has, which must have changed anyway.
    let shared = |lines: &[&'a str], others: &[&'a str]| -> (Vec<usize>, Vec<&'a str>) {
        let others: HashSet<_> = others.iter().collect();
        lines.iter().copied().enumerate().filter(|(_, line)| others.contains(line)).unzip()
    };
    let (old_indices, old_shared) = shared(old, new);
    let (new_indices, new_shared) = shared(new, old);
    let mut unchanged = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_shared, &new_shared) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            for line in 0..len {
                unchanged.push((old_indices[old_index + line], new_indices[new_index + line]));
            }
        }
    }
    unchanged
}
