//! Splitting what the user typed into words.
//!
//! A shell's rules apply, except where prose or a Windows path would suffer. An apostrophe inside
//! a word, a quote that never closes, and `#` are text. A backslash escapes a space or a quote,
//! but only in a word that does not look like a Windows path.

/// Whether a backslash before a space or a quote escapes it.
#[derive(Clone, Copy, PartialEq)]
enum Backslash {
    Escapes,
    IsText,
}

pub fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    // Read with escapes, `src\ tests\` is one word. When such a word turns out to be Windows paths,
    // all of it is read again without escapes. This is how many bytes follow that word.
    let mut left_after_paths = usize::MAX;
    while !rest.is_empty() {
        let is_in_paths = rest.len() > left_after_paths;
        let backslash = if is_in_paths { Backslash::IsText } else { Backslash::Escapes };
        let mut word = Word::read(rest, backslash);
        let looks_like_path = word.is_unclosed || word.text.contains('\\') || starts_as_path(rest);
        if word.has_escape && looks_like_path {
            left_after_paths = word.rest.len();
            word = Word::read(rest, Backslash::IsText);
        }
        rest = word.rest.trim_start();
        words.push(word.text);
    }
    words
}

/// The first word, and the rest as it was typed.
pub fn first(text: &str) -> (String, &str) {
    let word = Word::read(text.trim_start(), Backslash::IsText);
    (word.text, word.rest)
}

/// `word` as one would type it in zot, so that [`split`] gives it back whole.
pub fn quoted(word: &str) -> String {
    // A word such as `'tis` is whole by itself, but would join up with a quote in a later word.
    // Splitting it in front of `x'` shows whether that can happen.
    if !word.contains('"') && split(&format!("{word} x'")) == [word, "x'"] {
        word.into()
    } else if word.contains(['"', '\\']) && !word.contains('\'') {
        format!("'{word}'")
    } else {
        format!("\"{}\"", word.replace('"', "\\\""))
    }
}

/// Whether `word` starts with a drive such as `C:\`, with `.\` or with `..\`.
fn starts_as_path(word: &str) -> bool {
    let word = word.trim_start_matches('"');
    word.starts_with(".\\") || word.starts_with("..\\") || word.get(1..3) == Some(":\\")
}

struct Word<'a> {
    /// The word without its quotes and escapes.
    text: String,
    /// What has not been read yet.
    rest: &'a str,
    has_escape: bool,
    /// Whether the word has a double quote that nothing closes.
    is_unclosed: bool,
}

impl<'a> Word<'a> {
    fn read(text: &'a str, backslash: Backslash) -> Self {
        let mut word =
            Self { text: String::new(), rest: text, has_escape: false, is_unclosed: false };
        // On Windows `src\ tests` is two folders, and nobody escapes a space.
        let escapable: &[char] = if cfg!(windows) { &['"', '\''] } else { &[' ', '"', '\''] };
        let mut previous = ' ';
        while let Some(c) = word.rest.chars().next().filter(|c| !c.is_whitespace()) {
            word.rest = &word.rest[c.len_utf8()..];
            let may_open = c == '"' || (c == '\'' && !previous.is_alphanumeric());
            if backslash == Backslash::Escapes && c == '\\' && word.rest.starts_with(escapable) {
                word.text.push_str(&word.rest[..1]);
                word.rest = &word.rest[1..];
                word.has_escape = true;
            } else if !(may_open && word.read_quotation(c, backslash)) {
                word.text.push(c);
                word.is_unclosed |= c == '"';
            }
            previous = c;
        }
        word
    }

    /// Reads up to the closing `quote`, and gives whether there is one.
    fn read_quotation(&mut self, quote: char, backslash: Backslash) -> bool {
        // As in a shell, nothing is escaped between single quotes.
        let escapes = backslash == Backslash::Escapes && quote == '"';
        for (at, _) in self.rest.match_indices(quote) {
            let before = &self.rest[..at];
            let after = &self.rest[at + 1..];
            let is_apostrophe = quote == '\''
                && before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric);
            if escapes && before.ends_with('\\') {
                self.has_escape = true;
            } else if !is_apostrophe {
                self.text += &if escapes { before.replace("\\\"", "\"") } else { before.into() };
                self.rest = after;
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_split_as_in_a_shell_and_prose_stays_prose() {
        let cases: [(&str, &[&str]); 7] = [
            (r#"a "b c" 'd e'"#, &["a", "b c", "d e"]),
            (r"f\ g", if cfg!(windows) { &[r"f\", "g"] } else { &["f g"] }),
            (r#"--m="say \"hi\"" '' x"#, &["--m=say \"hi\"", "", "x"]),
            ("don't touch Bob's \"two words\"", &["don't", "touch", "Bob's", "two words"]),
            ("'it's fine' 'tis", &["it's fine", "'tis"]),
            (r#"#12 C:\dir 5" $HOME"#, &["#12", r"C:\dir", "5\"", "$HOME"]),
            (" \n ", &[]),
        ];
        for (typed, words) in cases {
            assert_eq!(split(typed), words);
        }
    }

    #[test]
    fn quoted_words_split_back_whole() {
        let words = [
            "a",
            "b c",
            "",
            "don't",
            "5\"",
            "it's \"x\" y",
            r"C:\My Dir\",
            r"src\",
            "'tis",
            "b'",
            "'q'",
        ];
        for first in words {
            for second in words {
                let typed = [first, second].map(quoted).join(" ");
                assert_eq!(split(&typed), [first, second], "{typed}");
            }
        }
    }

    #[test]
    fn windows_paths_survive() {
        let cases: [(&str, &[&str]); 7] = [
            (r".\src\ .\tests\", &[r".\src\", r".\tests\"]),
            (r"src\ tests\", &[r"src\", r"tests\"]),
            (r"\\srv\share\a.rs \\srv", &[r"\\srv\share\a.rs", r"\\srv"]),
            (r#""C:\My Dir\" "D:\" x"#, &[r"C:\My Dir\", r"D:\", "x"]),
            (r#""My Dir\" x"#, &[r"My Dir\", "x"]),
            (r"C:\ ..\ x", &[r"C:\", r"..\", "x"]),
            (r#""say \"hi\"" "\\srv\a b\""#, &["say \"hi\"", r"\\srv\a b\"]),
        ];
        for (typed, words) in cases {
            assert_eq!(split(typed), words);
        }
    }
}
