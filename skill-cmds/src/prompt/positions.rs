//! Which `$1` stands for an argument, and which is a price or belongs to awk.

use std::collections::BTreeSet;
use std::ops::Range;

use super::markup::{Part, Role};
use crate::frontmatter::Frontmatter;
use crate::skill::Kind;

/// How far back the start of an awk program is looked for.
const MAX_AWK_BYTES: usize = 400;

/// The numbers that stand for arguments in a file for Claude Code. The range starts at the number
/// of the first word, so `1..3` means that `$1` and `$2` are filled, and `$0` and `$3` stay.
pub(super) fn for_claude(kind: Kind, frontmatter: &Frontmatter, parts: &[Part]) -> Range<usize> {
    let hint = frontmatter.argument_hint.text();
    let names = frontmatter.arguments.map(|names| names.names().len());
    let mut indexed = Vec::new();
    for after in parts.iter().flat_map(|part| part.text.split("$ARGUMENTS").skip(1)) {
        indexed.extend(index(after).map(|(index, _rest)| index));
    }
    // Claude Code counts from 0 today. It once counted from 1, and most files still do.
    let counts_from_zero = names.is_some() || !indexed.is_empty();
    // A skill is a long text. Unless it announces arguments, its `$1` is nearly always a price or
    // code.
    if kind == Kind::SkillFolder && hint.is_empty() && !counts_from_zero {
        return 0..0;
    }
    let mut used = numbers(parts.iter().filter(|part| part.role != Role::Block));
    let counts_from_one = !counts_from_zero && !used.contains(&0);
    let first = usize::from(counts_from_one);
    used.extend(indexed);
    let brackets = hint.matches(['[', '<']).count();
    let hinted = if brackets > 0 { brackets } else { hint.split_whitespace().count() };
    // The range covers the announced arguments, and then goes on while the file uses the next
    // number. So a lone `$5` in a file that announces two arguments stays a price.
    let mut end = first + hinted.max(names.unwrap_or(0)).max(1);
    while used.contains(&end) {
        end += 1;
    }
    first..end
}

/// The numbers that stand for arguments in a file for opencode or pi: from 1 to the highest single
/// digit that the file uses.
pub(super) fn up_to_highest(parts: &[Part]) -> Range<usize> {
    1..numbers(parts.iter()).range(..10).last().map_or(1, |highest| highest + 1)
}

/// Each `$N` in `parts` that could stand for an argument.
pub(super) fn numbers<'a>(parts: impl Iterator<Item = &'a Part<'a>>) -> BTreeSet<usize> {
    let mut numbers = BTreeSet::new();
    for Part { text, .. } in parts {
        for (at, _) in text.match_indices('$').filter(|&(at, _)| !is_escaped(&text[..at])) {
            numbers.extend(number(&text[..at], &text[at + 1..]).map(|(number, _)| number));
        }
    }
    numbers
}

/// Reads the number after a dollar sign that stands between `before` and `after`. Gives that number
/// and the text that follows it, unless it is part of a price such as `$1.50` or of an awk program.
pub(super) fn number<'a>(before: &str, after: &'a str) -> Option<(usize, &'a str)> {
    let (number, rest) = leading_number(after)?;
    let is_price = rest.starts_with(|c: char| c.is_ascii_alphabetic())
        || rest.strip_prefix(['.', ',']).and_then(leading_number).is_some();
    (!is_price && !is_in_awk(before)).then_some((number, rest))
}

/// The `[N]` that `text` starts with, and the text after it.
pub(super) fn index(text: &str) -> Option<(usize, &str)> {
    let (index, rest) = leading_number(text.strip_prefix('[')?)?;
    Some((index, rest.strip_prefix(']')?))
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(usize::MAX), rest))
}

/// As in Claude Code, one backslash escapes a dollar, and two do not.
pub(super) fn is_escaped(before: &str) -> bool {
    before.ends_with('\\') && !before.ends_with("\\\\")
}

/// Whether `before` ends inside the quoted program of an awk command.
pub(super) fn is_in_awk(before: &str) -> bool {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_AWK_BYTES))..];
    near.rsplit_once("awk ").is_some_and(|(_, after)| after.matches('\'').count() % 2 == 1)
}
