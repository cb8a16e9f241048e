//! Splitting what the user typed into words.
//!
//! A shell's rules apply, except where prose or a Windows path would suffer. An apostrophe inside
//! a word, a quote that never closes, and `#` are text. A backslash escapes a space or a quote,
//! but only in a word that does not look like a Windows path.

pub fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    // Backslashes are text until no more than this many bytes are left.
    let mut escapes_resume = usize::MAX;
    while !rest.is_empty() {
        let mut word = Word::read(rest, rest.len() <= escapes_resume);
        if word.has_escape && (word.is_unclosed || word.text.contains('\\') || starts_as_path(rest))
        {
            escapes_resume = word.rest.len();
            word = Word::read(rest, false);
        }
        rest = word.rest.trim_start();
        words.push(word.text);
    }
    words
}

/// The first word, and the rest as it was typed.
pub fn first(text: &str) -> (String, &str) {
    let word = Word::read(text.trim_start(), false);
    (word.text, word.rest)
}

/// `word` as one would type it in zot, so that [`split`] gives it back whole.
pub fn quoted(word: &str) -> String {
    // A closing quote added after it shows whether the word would run into the next one.
    if !word.contains('"') && split(&format!("{word} x'")) == [word, "x'"] {
        word.into()
    } else if word.contains(['"', '\\']) && !word.contains('\'') {
        format!("'{word}'")
    } else {
        format!("\"{}\"", word.replace('"', "\\\""))
    }
}

/// `C:\`, `.\` or `..\`.
fn starts_as_path(word: &str) -> bool {
    let word = word.trim_start_matches('"');
    word.starts_with(".\\") || word.starts_with("..\\") || word.get(1..3) == Some(":\\")
}

struct Word<'a> {
    text: String,
    rest: &'a str,
    has_escape: bool,
    /// It has a double quote that nothing closes.
    is_unclosed: bool,
}

impl<'a> Word<'a> {
    fn read(text: &'a str, escapes: bool) -> Self {
        let mut word =
            Self { text: String::new(), rest: text, has_escape: false, is_unclosed: false };
        // On Windows `src\ tests` is two folders, and nobody escapes a space.
        let escapable: &[char] = if cfg!(windows) { &['"', '\''] } else { &[' ', '"', '\''] };
        let mut previous = ' ';
        while let Some(c) = word.rest.chars().next().filter(|c| !c.is_whitespace()) {
            word.rest = &word.rest[c.len_utf8()..];
            let may_open = c == '"' || (c == '\'' && !previous.is_alphanumeric());
            if escapes && c == '\\' && word.rest.starts_with(escapable) {
                word.text.push_str(&word.rest[..1]);
                (word.rest, word.has_escape) = (&word.rest[1..], true);
            } else if !(may_open && word.read_quotation(c, escapes)) {
                word.text.push(c);
                word.is_unclosed |= c == '"';
            }
            previous = c;
        }
        word
    }

    /// Reads up to the closing `quote`, and gives whether there is one.
    fn read_quotation(&mut self, quote: char, escapes: bool) -> bool {
        let escapes = escapes && quote == '"';
        let closes = |&(at, _): &(usize, &str)| {
            let (before, after) = (&self.rest[..at], &self.rest[at + 1..]);
            let is_escaped = escapes && before.ends_with('\\');
            self.has_escape |= is_escaped;
            let is_apostrophe = quote == '\''
                && before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric);
            !is_escaped && !is_apostrophe
        };
        let Some((end, _)) = self.rest.match_indices(quote).find(closes) else { return false };
        let content = &self.rest[..end];
        self.text.push_str(&if escapes { content.replace("\\\"", "\"") } else { content.into() });
        self.rest = &self.rest[end + 1..];
        true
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
