//! Filling placeholders as the file's own agent would, in one pass so that what the user typed
//! stays text.

use std::ops::Range;

use super::markup::{Part, Role};
use super::positions;
use crate::frontmatter::{Field, Frontmatter};
use crate::skill::{Agent, Root};
use crate::words;

/// zot takes no larger prompt.
const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("with its arguments it is larger than the 4 MiB that zot takes")]
pub struct TooLarge;

pub(super) struct Filler<'a> {
    /// The agent whose placeholders the file has.
    dialect: Agent,
    /// The arguments as they were typed, and split into `words`.
    typed: &'a str,
    pub words: Vec<String>,
    /// The names that `arguments` gives the words.
    names: Vec<String>,
    /// The `$N` that stand for words. The range starts at the number of the first word.
    pub numbers: Range<usize>,
    pub variables: Vec<Variable>,
}

/// One of Claude Code's variables, such as `CLAUDE_SKILL_DIR`.
pub(super) struct Variable {
    pub name: &'static str,
    pub value: String,
}

/// A placeholder's value, and the text that follows the placeholder. `None` leaves it as written.
type Filled<'t> = Option<(String, &'t str)>;

impl<'a> Filler<'a> {
    pub fn new(
        root: &Root,
        frontmatter: &Frontmatter,
        parts: &[Part],
        typed: &'a str,
        variables: Vec<Variable>,
    ) -> Self {
        let numbers = match root.dialect() {
            Agent::Opencode | Agent::Pi => positions::up_to_highest(parts),
            _ => positions::for_claude(root.kind, frontmatter, parts),
        };
        let names = frontmatter.arguments.map(Field::names).unwrap_or_default();
        Self {
            dialect: root.dialect(),
            typed,
            words: words::split(typed),
            names,
            numbers,
            variables,
        }
    }

    /// Whether the file has Claude Code's placeholders.
    pub fn follows_claude(&self) -> bool {
        matches!(self.dialect, Agent::Zot | Agent::Claude | Agent::Any)
    }

    pub fn fill_all(&self, parts: &[Part]) -> Result<String, TooLarge> {
        let mut filled = String::new();
        for &Part { role, text } in parts {
            let mut copied = 0;
            for (at, _) in text.match_indices('$') {
                // Skip a dollar that was inside the previous placeholder, as in `${1:-$5}`.
                let Some(between) = text.get(copied..at) else { continue };
                let before = &text[..at];
                let after = &text[at + 1..];
                if self.is_escaped(role, before, after) {
                    filled.push_str(between.strip_suffix('\\').unwrap_or(between));
                    copied = at;
                } else if let Some((value, rest)) = self.placeholder(role, before, after) {
                    filled.extend([between, &value]);
                    copied = text.len() - rest.len();
                }
                if filled.len() > MAX_BYTES {
                    return Err(TooLarge);
                }
            }
            filled.push_str(&text[copied..]);
        }
        Ok(filled)
    }

    /// Whether a backslash before this dollar escapes a placeholder, and so must be dropped. In a
    /// code block the backslash of `\$1` usually belongs to the code, as in LaTeX, and stays. awk
    /// has no such escape, so in an awk program it was meant for us.
    fn is_escaped(&self, role: Role, before: &str, after: &str) -> bool {
        if !self.follows_claude() || !positions::is_escaped(before) {
            false
        } else if after.starts_with(|c: char| c.is_ascii_digit()) {
            !self.numbers.is_empty() && (role != Role::Block || positions::is_in_awk(before))
        } else {
            after_name(after, "ARGUMENTS").is_some() || self.named(after).is_some()
        }
    }

    /// Fills the placeholder whose dollar sign stands between `before` and `after`.
    fn placeholder<'t>(&self, role: Role, before: &str, after: &'t str) -> Filled<'t> {
        if matches!(self.dialect, Agent::Cursor | Agent::Copilot) {
            return None;
        }
        if let Some(rest) = after_name(after, "ARGUMENTS") {
            return match positions::index(rest).filter(|_| self.follows_claude()) {
                Some((index, rest)) => Some((self.words.get(index)?.clone(), rest)),
                None => Some((self.typed.into(), rest)),
            };
        }
        if let Some((number, rest)) = positions::number(before, after) {
            return Some((self.numbered(role, number)?, rest));
        }
        match self.dialect {
            Agent::Opencode => None,
            Agent::Pi => self.of_pi(after),
            _ => self.variable(after).or_else(|| self.named(after)),
        }
    }

    fn numbered(&self, role: Role, number: usize) -> Option<String> {
        let index = self.numbers.contains(&number).then(|| number - self.numbers.start)?;
        match self.dialect {
            // In opencode the highest number takes all the remaining words.
            Agent::Opencode if number + 1 == self.numbers.end => {
                Some(self.slice(index, usize::MAX))
            }
            Agent::Opencode | Agent::Pi => Some(self.slice(index, 1)),
            _ if role == Role::Block => None,
            _ => self.words.get(index).cloned(),
        }
    }

    /// Fills `${CLAUDE_SKILL_DIR}` and the like.
    fn variable<'t>(&self, after: &'t str) -> Filled<'t> {
        let inner = after.strip_prefix('{')?;
        self.variables.iter().find_map(|Variable { name, value }| {
            Some((value.clone(), inner.strip_prefix(name)?.strip_prefix('}')?))
        })
    }

    /// Fills `$name`, for the longest of the declared names that fits.
    fn named<'t>(&self, after: &'t str) -> Filled<'t> {
        let names = self.names.iter().enumerate();
        let fitting = names.filter_map(|(index, name)| Some((index, after_name(after, name)?)));
        let (index, rest) = fitting.min_by_key(|(_, rest)| rest.len())?;
        Some((self.slice(index, 1), rest))
    }

    /// Fills pi's own placeholders: `$@`, `${1:-default}`, `${@:-default}`, `${@:N}` and
    /// `${@:N:L}`.
    fn of_pi<'t>(&self, after: &'t str) -> Filled<'t> {
        if let Some(rest) = after.strip_prefix('@') {
            return Some((self.typed.into(), rest));
        }
        // Stopping at the next `{` keeps a file of unclosed braces from taking quadratic time.
        let opened = after.strip_prefix('{')?;
        let (inner, rest) = opened.split_at(opened.find(['{', '}'])?);
        let index = |number: &str| Some(number.parse::<usize>().ok()?.saturating_sub(1));
        let value = if let Some((name, default)) = inner.split_once(":-") {
            let is_all = matches!(name, "@" | "ARGUMENTS");
            let value = if is_all { self.typed.into() } else { self.slice(index(name)?, 1) };
            if value.is_empty() { default.into() } else { value }
        } else {
            let range = inner.strip_prefix("@:")?;
            match range.split_once(':') {
                Some((start, length)) => self.slice(index(start)?, length.parse().ok()?),
                None => self.slice(index(range)?, usize::MAX),
            }
        };
        Some((value, rest.strip_prefix('}')?))
    }

    /// Up to `length` words from the index `start` on, with spaces between them.
    fn slice(&self, start: usize, length: usize) -> String {
        let words = self.words.get(start..).unwrap_or_default();
        words[..length.min(words.len())].join(" ")
    }
}

/// What follows `name`, if `text` starts with that whole name.
fn after_name<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    text.strip_prefix(name).filter(|rest| !name.is_empty() && !goes_on(rest))
}

#[cfg(test)]
mod tests {
    use super::super::markup;
    use super::*;
    use crate::frontmatter::Document;
    use crate::skill::{Kind, Source};

    fn try_fill(kind: Kind, agent: Agent, file: &str, typed: &str) -> Result<String, TooLarge> {
        let document = Document::decode(file.as_bytes());
        let parts = markup::parts(document.body());
        let root = Root::new("".into(), kind, agent, Source::Project);
        let variables = vec![Variable { name: "CLAUDE_SKILL_DIR", value: "/s/$ARGUMENTS".into() }];
        Filler::new(&root, &document.frontmatter(), &parts, typed, variables).fill_all(&parts)
    }

    fn fill(agent: Agent, file: &str, typed: &str) -> String {
        try_fill(Kind::CommandFile, agent, file, typed).expect("a small prompt")
    }

    #[test]
    fn values_are_never_read_again() {
        let typed = "$ARGUMENTS[1] ${CLAUDE_SKILL_DIR}";
        assert_eq!(
            fill(Agent::Claude, "$ARGUMENTS|$ARGUMENTS[1]|${CLAUDE_SKILL_DIR}", typed),
            format!("{typed}|${{CLAUDE_SKILL_DIR}}|/s/$ARGUMENTS")
        );
        assert_eq!(fill(Agent::Pi, "$1 ${@:2}", "$2 $@"), "$2 $@");
    }

    #[test]
    fn in_a_skill_that_announces_no_arguments_numbers_stay() -> Result<(), TooLarge> {
        let text = r"$1 awk '{print $0}' \$1 $ARGUMENTS_X ${OTHER} $";
        assert_eq!(try_fill(Kind::SkillFolder, Agent::Zot, text, "a")?, text);
        let hinted = "---\nargument-hint: file\n---\nRead $1";
        assert_eq!(try_fill(Kind::SkillFolder, Agent::Zot, hinted, "a")?, "Read a");
        Ok(())
    }

    #[test]
    fn declared_arguments_fill_by_position_and_by_name() {
        let file = "---\narguments: file file-two mode\n---\n$1 $2 $file. $file-two [$mode] $files";
        assert_eq!(fill(Agent::Claude, file, "a 'b c'"), "b c $2 a. b c [] $files");
    }

    #[test]
    fn a_commands_numbers_fill_unless_they_are_prices_or_code() {
        for (body, filled) in [
            ("Fix issue #$1 with priority $2", "Fix issue #a with priority b"),
            ("Move $ARGUMENTS[0] to $1", "Move a to b"),
            ("$ARGUMENTS[1] then $2, $ARGUMENTS[7]", "b then c, $ARGUMENTS[7]"),
            ("Lint $1 each time", "Lint a each time"),
            ("Fix $0 on $1.", "Fix a on b."),
            ("Fix #$1 on `$2`, $3 $4_$5", "Fix #a on `b`, c d_e"),
            ("$1\n```sh\necho $0 $1 $ARGUMENTS\n```", "a\n```sh\necho $0 $1 a b c d e\n```"),
            ("!`ls $1 | awk '{print $0, $2}' $2`", "!`ls a | awk '{print $0, $2}' b`"),
            ("$1: $0.50, $1,000, $2k, $5", "a: $0.50, $1,000, $2k, $5"),
            (
                r"\$1.00 \$ARGUMENTS \$HOME \\$1 \\$ARGUMENTS",
                r"$1.00 $ARGUMENTS \$HOME \\a \\a b c d e",
            ),
            (r"C:\${CLAUDE_SKILL_DIR}", r"C:\/s/$ARGUMENTS"),
            ("```\n\\$45 & awk '{print \\$1}'\n```", "```\n\\$45 & awk '{print $1}'\n```"),
            ("$@ ${1:-x} ${@:2}", "$@ ${1:-x} ${@:2}"),
        ] {
            for head in ["", "---\nargument-hint: [issue] [base branch]\n---\n"] {
                assert_eq!(fill(Agent::Claude, &format!("{head}{body}"), "a b c d e"), filled);
            }
        }
    }

    #[test]
    fn other_agents_files_have_their_own_placeholders_only() {
        for (agent, body, filled) in [
            (Agent::Opencode, "$1|$2|$ARGUMENTS|$150", "a|b c d|a 'b c' d|$150"),
            (
                Agent::Opencode,
                "[$4]\n```\nrm $1 | awk '{$5}'\n```",
                "[]\n```\nrm a | awk '{$5}'\n```",
            ),
            (Agent::Opencode, "$@ ${@:2} ${CLAUDE_SKILL_DIR}", "$@ ${@:2} ${CLAUDE_SKILL_DIR}"),
            (Agent::Pi, "$1|$2|[$4]|$@", "a|b c|[]|a 'b c' d"),
            (Agent::Pi, "${@:2}|${@:1:2}|${@:0:1}|[${@:9}]", "b c d|a b c|a|[]"),
            (Agent::Pi, "${1:-x}|${4:-y z}|${ARGUMENTS:-x}", "a|y z|a 'b c' d"),
            (Agent::Pi, "${HOME:-x} ${@:x} ${1 ${", "${HOME:-x} ${@:x} ${1 ${"),
            (Agent::Copilot, "${input:name} $1 \\$2", "${input:name} $1 \\$2"),
            (Agent::Cursor, "$1 $ARGUMENTS", "$1 $ARGUMENTS"),
            (Agent::Any, "$1 $@", "a $@"),
        ] {
            assert_eq!(fill(agent, body, "a 'b c' d"), filled);
        }
        assert_eq!(fill(Agent::Pi, "${@:-all} ${ARGUMENTS:-none}", ""), "all none");
    }

    #[test]
    fn a_text_that_would_balloon_is_refused() {
        let file = "$ARGUMENTS\n".repeat(100_000);
        let typed = "x".repeat(1 << 20);
        assert!(try_fill(Kind::CommandFile, Agent::Claude, &file, &typed).is_err());
    }
}
