//! Which `$1` stands for an argument, and which is a price or belongs to awk.

use std::collections::BTreeSet;
use std::ops::Range;

use super::markup::{Part, Role};

/// What stands around an amount of money.
const BEFORE_PRICES: &[&str] = &["cost ", "costs ", "Cost: ", "Costs ", "US"];
const AFTER_PRICES: &[&str] =
    &[" per ", " each", " million", " billion", " USD", "/mo ", "/month", "/year", "/hour"];
/// How far back the start of an awk program is looked for.
const MAX_AWK_BYTES: usize = 400;

/// The numbers that stand for arguments in one file. The first of them is the first word.
pub(super) struct Positions(pub Range<usize>);

impl Positions {
    /// `None` for a file that announces no arguments: there every `$1` is text.
    pub fn new(parts: &[Part], names: Option<&[String]>, hint: &str) -> Option<Self> {
        if names.is_none() && hint.is_empty() {
            return None;
        }
        let outside_blocks = parts.iter().filter(|part| part.role != Role::Block);
        let used: BTreeSet<_> = outside_blocks.flat_map(|part| numbers(part.text)).collect();
        // Claude Code counts from 0 today. It once counted from 1, and most files still do.
        let first = usize::from(names.is_none() && !used.contains(&0));
        let brackets = hint.matches(['[', '<']).count();
        let hinted = if brackets > 0 { brackets } else { hint.split_whitespace().count() };
        // A `$5` that follows no `$4`, where fewer arguments are announced, is a price.
        let mut end = first + hinted.max(names.map_or(0, <[_]>::len)).max(1);
        while used.contains(&end) {
            end += 1;
        }
        Some(Self(first..end))
    }
}

/// Each `$N` in `text` that could stand for an argument.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = usize> {
    let unescaped =
        text.match_indices('$').map(|(at, _)| at).filter(|&at| !is_escaped(&text[..at]));
    unescaped.filter_map(|at| Some(number(&text[..at], &text[at + 1..])?.0))
}

/// The number and its length in bytes, if it could stand for an argument. The dollar stands
/// between `before` and `after`.
pub(super) fn number(before: &str, after: &str) -> Option<(usize, usize)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = after.trim_start_matches(is_digit);
    let length = after.len() - rest.len();
    let number = after[..length].parse().ok()?;
    let is_price = rest.starts_with(|c: char| c.is_ascii_alphabetic())
        || rest.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(is_digit))
        || AFTER_PRICES.iter().any(|word| rest.starts_with(word))
        || BEFORE_PRICES.iter().any(|word| before.ends_with(word));
    (!is_price && !is_in_awk(before)).then_some((number, length))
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
