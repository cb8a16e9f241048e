//! The words of `/copy`, which the shell shares.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use shared_protocol::cli::{first_word, unquote};

use crate::error::Error;
use crate::format::Format;

pub const GRAMMAR: &str =
    "[N | code [K] | turn | all | btw | pick] [md | jira | html | text] [--force] [file [PATH]]";

pub const HELP: &str = "\
/copy [WHAT] [FORMAT] [--force] [file [PATH]]
WHAT    nothing    the last finished answer
        N          the Nth answer from the end
        code [K]   its Kth code block (/copy 2 code 1)
        turn       all that was said since the last prompt
        all        the prompts and answers as one document
        btw        the last /btw reply
        pick       choose an answer or a code block in a panel
FORMAT  md         Markdown, unchanged (the default)
        jira, j    wiki markup for Jira Server and Data Center
        html       rich text for Jira Cloud, Slack and mail
        text       no markup
file    writes a file instead; --force replaces one that exists";

#[derive(Debug, PartialEq)]
pub struct Request {
    pub what: What,
    pub format: Format,
    pub destination: Destination,
}

/// Answers count from the end, code blocks from the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum What {
    Answer(NonZeroUsize),
    Code { answer: NonZeroUsize, block: Option<NonZeroUsize> },
    Pick(NonZeroUsize),
    Turn,
    All,
    Btw,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Clipboard,
    /// An empty path asks for the default name.
    File {
        path: PathBuf,
        force: bool,
    },
}

impl Destination {
    pub fn is_standard_output(&self) -> bool {
        matches!(self, Self::File { path, .. } if path == "-")
    }
}

enum Word {
    Number(NonZeroUsize),
    Code,
    Pick,
    Whole(What),
    Format(Format),
    Force,
}

impl Word {
    fn parse(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "code" => Self::Code,
            "pick" => Self::Pick,
            "turn" => Self::Whole(What::Turn),
            "all" => Self::Whole(What::All),
            "btw" => Self::Whole(What::Btw),
            "md" | "markdown" => Self::Format(Format::Markdown),
            "jira" | "j" => Self::Format(Format::Jira),
            "html" => Self::Format(Format::Html),
            "text" => Self::Format(Format::Text),
            "--force" => Self::Force,
            number => Self::Number(number.parse().ok()?),
        })
    }
}

impl Request {
    /// From a typed line, in which all that follows `file` is the path.
    pub fn parse(mut line: &str) -> Result<Self, Error> {
        let mut words = Vec::new();
        loop {
            match first_word(line) {
                ("", _) => return Self::from_words(&words, None),
                (word, path) if word.eq_ignore_ascii_case("file") => {
                    let path =
                        without_force(path).inspect(|_| words.push("--force")).unwrap_or(path);
                    refuse_misplaced_word(path)?;
                    return Self::from_words(&words, Some(unquote(path).into()));
                }
                (word, rest) => {
                    words.push(word);
                    line = rest;
                }
            }
        }
    }

    /// `words` stand before `file`, and `path` after it.
    pub fn from_words(words: &[&str], path: Option<PathBuf>) -> Result<Self, Error> {
        let (mut answer, mut block, mut kind, mut format, mut force) =
            (None, None, None, None, false);
        let mut follows_code = false;
        for &text in words {
            let unexpected = || Error::Usage(shared_protocol::screen::fit(text, 40));
            let word = Word::parse(text).ok_or_else(unexpected)?;
            let is_block = std::mem::replace(&mut follows_code, matches!(word, Word::Code));
            let repeats = match word {
                Word::Number(number) if is_block => block.replace(number).is_some(),
                Word::Number(number) => answer.replace(number).is_some(),
                Word::Format(chosen) => format.replace(chosen).is_some(),
                Word::Code | Word::Pick | Word::Whole(_) => kind.replace(word).is_some(),
                Word::Force => std::mem::replace(&mut force, true),
            };
            if repeats || answer.is_some() && matches!(kind, Some(Word::Whole(_))) {
                return Err(unexpected());
            }
        }
        let answer = answer.unwrap_or(NonZeroUsize::MIN);
        let what = match kind {
            Some(Word::Whole(what)) => what,
            Some(Word::Code) => What::Code { answer, block },
            Some(Word::Pick) => What::Pick(answer),
            _ => What::Answer(answer),
        };
        let destination =
            path.map_or(Destination::Clipboard, |path| Destination::File { path, force });
        Ok(Self { what, format: format.unwrap_or_default(), destination })
    }
}

/// People add `--force` at either end of the path.
fn without_force(path: &str) -> Option<&str> {
    let (first, rest) = first_word(path);
    let (start, last) = path.rsplit_once(char::is_whitespace).unwrap_or(("", path));
    [(first, rest), (last, start.trim_end())]
        .into_iter()
        .find_map(|(word, path)| word.eq_ignore_ascii_case("--force").then_some(path))
}

/// Whoever types `file jira` wants Jira markup, not a file called `jira`.
pub fn refuse_misplaced_word(path: &str) -> Result<(), Error> {
    let is_misplaced =
        !path.is_empty() && path.split_whitespace().all(|word| Word::parse(word).is_some());
    if is_misplaced { Err(Error::WordAfterFile(path.into())) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Request {
        Request::parse(line).expect(line)
    }

    #[test]
    fn words_come_in_any_order_and_case() {
        let [two, three] = [2, 3].map(|number| NonZeroUsize::new(number).expect("not zero"));
        let expected = Request {
            what: What::Code { answer: two, block: Some(three) },
            format: Format::Jira,
            destination: Destination::File { path: "my  notes.txt".into(), force: true },
        };
        for line in [
            "2 code 3 jira --force file my  notes.txt",
            "J CODE 3 2 File \"my  notes.txt\" --force",
            "code 3\tjira 2 file --force 'my  notes.txt'",
        ] {
            assert_eq!(parse(line), expected);
        }
    }

    #[test]
    fn a_path_may_be_missing_or_a_quoted_word() {
        assert_eq!(
            parse("file --force").destination,
            Destination::File { path: "".into(), force: true }
        );
        assert_eq!(
            parse("file \"jira\"").destination,
            Destination::File { path: "jira".into(), force: false }
        );
    }

    #[test]
    fn anything_else_is_refused() {
        for line in [
            "0",
            "-1",
            "pdf",
            "1 2",
            "md jira",
            "turn all",
            "2 turn",
            "all 2",
            "code 0",
            "file jira",
            "file code 2",
        ] {
            assert!(Request::parse(line).is_err(), "{line}");
        }
    }
}
