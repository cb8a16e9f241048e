//! Filling a skill's placeholders, in one pass so that what the user typed stays text.

use super::{SIZE_LIMIT, TooLarge, arguments};

pub(super) struct Values<'a> {
    pub typed: &'a str,
    /// Without a declaration, `$1` is a price or awk.
    pub declared: Option<&'a [String]>,
    /// Such as `{CLAUDE_SKILL_DIR}`, without the dollar.
    pub variables: &'a [(&'static str, String)],
}

pub(super) struct Filled {
    pub text: String,
    pub took_arguments: bool,
}

struct Placeholder<'a> {
    /// Of what follows the dollar.
    length: usize,
    /// `None` leaves it as written.
    value: Option<&'a str>,
    takes_arguments: bool,
}

impl Values<'_> {
    pub fn fill(&self, mut template: &str) -> Result<Filled, TooLarge> {
        let words = arguments::split(self.typed);
        let mut filled =
            Filled { text: String::with_capacity(template.len()), took_arguments: false };
        while let Some((before, after)) = template.split_once('$') {
            template = after;
            match (self.placeholder(after, &words), before.strip_suffix('\\')) {
                (Some(_), Some(unescaped)) => filled.text.extend([unescaped, "$"]),
                (Some(Placeholder { length, value: Some(value), takes_arguments }), None) => {
                    filled.text.extend([before, value]);
                    filled.took_arguments |= takes_arguments;
                    template = &after[length..];
                }
                _ => filled.text.extend([before, "$"]),
            }
            if filled.text.len() > SIZE_LIMIT {
                return Err(TooLarge);
            }
        }
        filled.text.push_str(template);
        Ok(filled)
    }

    /// The placeholder that `text`, which follows a dollar, starts with.
    fn placeholder<'a>(&'a self, text: &str, words: &'a [String]) -> Option<Placeholder<'a>> {
        let word = |index: usize| words.get(index).map(String::as_str);
        let argument = |length, value: Option<&'a str>| Placeholder {
            length,
            value,
            takes_arguments: value.is_some(),
        };
        if let Some((name, value)) = self.variables.iter().find(|(name, _)| text.starts_with(name))
        {
            return Some(Placeholder {
                length: name.len(),
                value: Some(value),
                takes_arguments: false,
            });
        }
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (name, rest) = text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
        if name == "ARGUMENTS" {
            let index = rest.strip_prefix('[').map(|rest| rest.split_at(digits(rest)));
            return Some(
                match index.filter(|(index, rest)| !index.is_empty() && rest.starts_with(']')) {
                    Some((index, _)) => argument(
                        name.len() + index.len() + "[]".len(),
                        index.parse().ok().and_then(word),
                    ),
                    None => argument(name.len(), Some(self.typed)),
                },
            );
        }
        let declared = self.declared?;
        if let Ok(index) = name.parse() {
            return Some(argument(name.len(), word(index)));
        }
        let stands_here = |name: &String| {
            !name.is_empty()
                && text.strip_prefix(name.as_str()).is_some_and(|rest| !rest.starts_with(is_name))
        };
        let (index, name) = declared
            .iter()
            .enumerate()
            .filter(|(_, name)| stands_here(name))
            .max_by_key(|(_, name)| name.len())?;
        Some(Placeholder { value: word(index).or(Some("")), ..argument(name.len(), word(index)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(template: &str, typed: &str, declared: Option<&[String]>) -> (String, bool) {
        let variables = &[("{CLAUDE_SKILL_DIR}", "/s/$ARGUMENTS".into())];
        let filled = Values { typed, declared, variables }.fill(template).expect("a small text");
        (filled.text, filled.took_arguments)
    }

    #[test]
    fn values_are_never_read_again() {
        let typed = "$ARGUMENTS[1] ${CLAUDE_SKILL_DIR}";
        let expected = format!("{typed}|${{CLAUDE_SKILL_DIR}}|/s/$ARGUMENTS");
        assert_eq!(
            fill("$ARGUMENTS|$ARGUMENTS[1]|${CLAUDE_SKILL_DIR}", typed, None),
            (expected, true)
        );
    }

    #[test]
    fn prices_awk_and_unmatched_indices_stay() {
        let text = r"$5 awk '{print $0}' \$1 $ARGUMENTS[7] $ARGUMENTS_X ${OTHER} $";
        assert_eq!(fill(text, "a", None), (text.into(), false));
    }

    #[test]
    fn declared_arguments_fill_by_position_and_by_name() {
        let names = ["file".into(), "file-two".into(), "mode".into()];
        let filled = fill(
            r"$0 $1 $2 $file. $file-two [$mode] $files \$1 \$ARGUMENTS",
            "a 'b c'",
            Some(&names),
        );
        assert_eq!(filled, ("a b c $2 a. b c [] $files $1 $ARGUMENTS".into(), true));
    }

    #[test]
    fn a_text_that_would_balloon_is_refused() {
        let values = Values { typed: &"x".repeat(1 << 20), declared: None, variables: &[] };
        assert!(values.fill(&"$ARGUMENTS ".repeat(100_000)).is_err());
    }
}
