//! Filling placeholders, in one pass so that what the user typed stays text.

use std::collections::BTreeSet;

use super::markup::{Part, Role};
use super::positions::{self, Positions};
use super::words;

/// zot takes no larger prompt.
const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("with its arguments it is larger than the 4 MiB that zot takes")]
pub struct TooLarge;

pub(super) struct Filler<'a> {
    typed: &'a str,
    words: Vec<String>,
    /// The names that `arguments` gives the words.
    names: Vec<String>,
    positions: Option<Positions>,
    /// Such as `{CLAUDE_SKILL_DIR}`, without the dollar.
    variables: Vec<(&'static str, String)>,
    /// The indices of the words that have been filled in.
    used: BTreeSet<usize>,
    used_all: bool,
    /// Of all text that was made.
    bytes: usize,
}

/// What a placeholder stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Variable(usize),
    All,
    /// Stays as written if there is no such word.
    Word(usize),
    /// Becomes empty if there is no such word.
    NamedWord(usize),
}

impl<'a> Filler<'a> {
    pub fn new(
        typed: &'a str,
        names: Vec<String>,
        positions: Option<Positions>,
        variables: Vec<(&'static str, String)>,
    ) -> Self {
        let words = words::split(typed);
        Self {
            typed,
            words,
            names,
            positions,
            variables,
            used: BTreeSet::new(),
            used_all: false,
            bytes: 0,
        }
    }

    /// Whether some of what the user typed has not been filled in anywhere.
    pub fn left_something_out(&self) -> bool {
        !self.used_all && self.used.len() < self.words.len()
    }

    /// `None` if `$number` stands for no argument, and `Some(None)` if that was not typed.
    #[expect(clippy::option_option, reason = "one caller, which tells all three apart")]
    pub fn word_for(&self, number: usize) -> Option<Option<&str>> {
        Some(self.words.get(self.index_of(number)?).map(String::as_str))
    }

    pub fn fill_all(&mut self, parts: &[Part]) -> Result<String, TooLarge> {
        parts.iter().map(|&part| self.fill(part)).collect()
    }

    pub fn fill(&mut self, Part { role, text }: Part) -> Result<String, TooLarge> {
        let mut filled = String::with_capacity(text.len());
        let mut copied = 0;
        for (at, _) in text.match_indices('$') {
            // A declared name may hold a dollar.
            let Some(between) = text.get(copied..at) else { continue };
            let (before, after) = (&text[..at], &text[at + 1..]);
            let found = self.placeholder(role, before, after);
            if positions::is_escaped(before) && self.takes_escape(role, before, after, found) {
                filled.push_str(between.strip_suffix('\\').unwrap_or(between));
                copied = at;
            } else if let Some((length, meaning)) = found
                && let Some(value) = self.take(meaning)
            {
                filled.extend([between, value]);
                copied = at + 1 + length;
            }
            if self.bytes + filled.len() > MAX_BYTES {
                return Err(TooLarge);
            }
        }
        filled.push_str(&text[copied..]);
        self.bytes += filled.len();
        Ok(filled)
    }

    /// Whether a backslash before this dollar is there to keep an argument out. In a code block
    /// `\$1` is usually the code's own, as in LaTeX, but awk has no such escape.
    fn takes_escape(
        &self,
        role: Role,
        before: &str,
        after: &str,
        found: Option<(usize, Meaning)>,
    ) -> bool {
        if after.starts_with(|c: char| c.is_ascii_digit()) {
            return self.positions.is_some()
                && (role != Role::Block || positions::is_in_awk(before));
        }
        !matches!(found, None | Some((_, Meaning::Variable(_))))
    }

    fn take(&mut self, meaning: Meaning) -> Option<&str> {
        match meaning {
            Meaning::Variable(index) => Some(&self.variables[index].1),
            Meaning::All => {
                self.used_all = true;
                Some(self.typed)
            }
            Meaning::Word(index) | Meaning::NamedWord(index) if index < self.words.len() => {
                self.used.insert(index);
                Some(&self.words[index])
            }
            Meaning::Word(_) => None,
            Meaning::NamedWord(_) => Some(""),
        }
    }

    fn index_of(&self, number: usize) -> Option<usize> {
        let Positions(numbers) = self.positions.as_ref()?;
        numbers.contains(&number).then(|| number - numbers.start)
    }

    /// The placeholder whose dollar stands between `before` and `after`, with its length in `after`.
    fn placeholder(&self, role: Role, before: &str, after: &str) -> Option<(usize, Meaning)> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let after_name = |name: &str| {
            after.strip_prefix(name).filter(|rest| !name.is_empty() && !rest.starts_with(is_name))
        };
        if let Some(index) = self.variables.iter().position(|(name, _)| after.starts_with(name)) {
            return Some((self.variables[index].0.len(), Meaning::Variable(index)));
        }
        if let Some(rest) = after_name("ARGUMENTS") {
            let indexed = rest.strip_prefix('[').and_then(|inner| {
                let rest = inner.trim_start_matches(|c: char| c.is_ascii_digit());
                let digits =
                    Some(&inner[..inner.len() - rest.len()]).filter(|digits| !digits.is_empty())?;
                Some((rest.strip_prefix(']')?, Meaning::Word(digits.parse().unwrap_or(usize::MAX))))
            });
            let (rest, meaning) = indexed.unwrap_or((rest, Meaning::All));
            return Some((after.len() - rest.len(), meaning));
        }
        if after.starts_with(|c: char| c.is_ascii_digit()) {
            let (number, length) =
                positions::number(before, after).filter(|_| role != Role::Block)?;
            return Some((length, Meaning::Word(self.index_of(number)?)));
        }
        let named = self.names.iter().enumerate().filter(|(_, name)| after_name(name).is_some());
        named
            .map(|(index, name)| (name.len(), Meaning::NamedWord(index)))
            .max_by_key(|&(length, _)| length)
    }
}

#[cfg(test)]
mod tests {
    use super::super::markup;
    use super::*;

    /// The filled body, and whether the request must be appended.
    fn fill(
        body: &str,
        typed: &str,
        names: Option<&[String]>,
        hint: &str,
    ) -> Result<(String, bool), TooLarge> {
        let parts = markup::parts(body);
        let variables = vec![("{CLAUDE_SKILL_DIR}", "/s/$ARGUMENTS".into())];
        let positions = Positions::new(&parts, names, hint);
        let mut filler = Filler::new(typed, names.unwrap_or_default().into(), positions, variables);
        Ok((filler.fill_all(&parts)?, filler.left_something_out()))
    }

    #[test]
    fn values_are_never_read_again() -> Result<(), TooLarge> {
        let typed = "$ARGUMENTS[1] ${CLAUDE_SKILL_DIR}";
        let expected = format!("{typed}|${{CLAUDE_SKILL_DIR}}|/s/$ARGUMENTS");
        assert_eq!(
            fill("$ARGUMENTS|$ARGUMENTS[1]|${CLAUDE_SKILL_DIR}", typed, None, "")?,
            (expected, false)
        );
        Ok(())
    }

    #[test]
    fn without_a_hint_or_arguments_numbers_stay() -> Result<(), TooLarge> {
        let text = r"$1 awk '{print $0}' \$1 $ARGUMENTS[7] $ARGUMENTS_X ${OTHER} $";
        assert_eq!(fill(text, "a", None, "")?, (text.into(), true));
        Ok(())
    }

    #[test]
    fn declared_arguments_fill_by_position_and_by_name() -> Result<(), TooLarge> {
        let names = ["file".into(), "file-two".into(), "mode".into()];
        let filled = fill("$1 $2 $file. $file-two [$mode] $files", "a 'b c'", Some(&names), "")?;
        assert_eq!(filled, ("b c $2 a. b c [] $files".into(), false));
        Ok(())
    }

    #[test]
    fn with_a_hint_numbers_fill_unless_they_are_prices_or_code() -> Result<(), TooLarge> {
        for (body, filled, appended) in [
            ("Fix $0 on $1.", "Fix a on b.", true),
            ("Fix #$1 on `$2`, $3 $4_$5", "Fix #a on `b`, c d_e", false),
            ("$1\n```sh\necho $0 $1 $ARGUMENTS[4]\n```", "a\n```sh\necho $0 $1 e\n```", true),
            ("!`ls $1 | awk '{print $0, $2}' $2`", "!`ls a | awk '{print $0, $2}' b`", true),
            (
                "$1: $0.50, $1,000, $2k, $5, $2 per seat",
                "a: $0.50, $1,000, $2k, $5, $2 per seat",
                true,
            ),
            ("It costs $0. Do $1", "It costs $0. Do a", true),
            (
                r"\$1.00 \$ARGUMENTS \$HOME \\$1 \\$ARGUMENTS",
                r"$1.00 $ARGUMENTS \$HOME \\a \\a b c d e",
                false,
            ),
            (r"C:\${CLAUDE_SKILL_DIR}", r"C:\/s/$ARGUMENTS", true),
            ("```\n\\$45 & awk '{print \\$1}'\n```", "```\n\\$45 & awk '{print $1}'\n```", true),
        ] {
            assert_eq!(
                fill(body, "a b c d e", None, "[issue] [base branch]")?,
                (filled.into(), appended)
            );
        }
        Ok(())
    }

    #[test]
    fn a_text_that_would_balloon_is_refused() {
        assert!(fill(&"$ARGUMENTS\n".repeat(100_000), &"x".repeat(1 << 20), None, "").is_err());
    }
}
