//! The words of `/copy` and of `zot-copy`, and the request that they make.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use extension_kit::cli::{first_word, unquote};
use extension_kit::screen;

use crate::file::IfExists;
use crate::format::Format;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Help,
    Copy { what: What, format: Format, destination: Destination },
    SetAlwaysFull(bool),
}

/// Answers count from the end, and their parts from the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum What {
    /// No word at all: the last answer, or a choice if the settings ask for one.
    Default,
    Answer(NonZeroUsize),
    Part {
        answer: NonZeroUsize,
        kind: PartKind,
        number: Option<NonZeroUsize>,
    },
    Pick(NonZeroUsize),
    Turn,
    /// All exchanges, or so many of the last.
    All(Option<NonZeroUsize>),
    Btw,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartKind {
    Code,
    Section,
    Table,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Clipboard,
    StandardOutput,
    /// An empty path asks for the default name.
    File {
        path: PathBuf,
        if_exists: IfExists,
    },
}

/// Who asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    Zot,
    Shell,
}

#[derive(Debug, thiserror::Error)]
pub enum UsageError {
    #[error("unexpected \"{word}\"; usage: {} [N] {} [file [PATH]]", caller.command(), grammar())]
    Unexpected { word: String, caller: Caller },
    #[error("\"{words}\" goes before `file`; for a file named \"{path}\", write {quoted}")]
    WordAfterFile { words: String, path: String, quoted: String },
    #[error("--append needs `file` and a path")]
    AppendWithoutPath,
    #[error("`file -` is for zot-copy in a shell; for a file of that name, write ./-")]
    NoStandardOutput,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Number(NonZeroUsize),
    Part(PartKind),
    Turn,
    All,
    Btw,
    Pick,
    Format(Format),
    IfExists(IfExists),
}

/// Each word's names, what may follow it, and its line of help.
const WORDS: &[(&[&str], &str, Word, &str)] = &[
    (&["code"], " [K]", Word::Part(PartKind::Code), "its Kth code block (2 code 1)"),
    (&["section"], " [K]", Word::Part(PartKind::Section), "its Kth section, with subsections"),
    (&["table"], " [K]", Word::Part(PartKind::Table), "its Kth table"),
    (&["turn"], "", Word::Turn, "all text since the last prompt"),
    (&["all"], " [N]", Word::All, "all exchanges, or the last N"),
    (&["btw"], "", Word::Btw, "the last /btw reply"),
    (&["pick"], "", Word::Pick, "choose an answer or a part of one"),
    (&["md", "markdown"], "", Word::Format(Format::Markdown), "unchanged (the default)"),
    (&["jira", "j"], "", Word::Format(Format::Jira), "wiki markup for Jira Server and Data Center"),
    (&["html"], "", Word::Format(Format::Html), "rich text for Jira Cloud, Slack and mail"),
    (&["text"], "", Word::Format(Format::Text), "no markup"),
    (&["--force"], "", Word::IfExists(IfExists::Replace), "replace a file that exists"),
    (&["--append"], "", Word::IfExists(IfExists::Append), "add to a file, after a blank line"),
];

impl PartKind {
    pub fn word(self) -> &'static str {
        WORDS.iter().find(|entry| entry.2 == Word::Part(self)).map_or("", |(names, ..)| names[0])
    }

    pub fn noun(self) -> &'static str {
        if self == Self::Code { "code block" } else { self.word() }
    }
}

impl Caller {
    pub fn command(self) -> &'static str {
        match self {
            Self::Zot => "/copy",
            Self::Shell => "zot-copy",
        }
    }

    pub fn usage(self) -> String {
        format!("{} [WHAT] [FORMAT] [--force | --append] [file [PATH]]", self.command())
    }
}

/// The words that are flags in a shell, without their dashes, and the help for each.
pub fn flags() -> impl Iterator<Item = (&'static str, &'static str)> {
    WORDS.iter().filter_map(|&(names, _, _, help)| Some((names[0].strip_prefix("--")?, help)))
}

/// The words, with those that exclude each other in one pair of brackets.
fn grammar() -> String {
    let group = |word| (matches!(word, Word::Format(_)), matches!(word, Word::IfExists(_)));
    let groups = WORDS.chunk_by(|one, other| group(one.2) == group(other.2)).map(|words| {
        let words = words.iter().map(|&(names, argument, ..)| [names[0], argument].concat());
        format!("[{}]", words.collect::<Vec<_>>().join(" | "))
    });
    groups.collect::<Vec<_>>().join(" ")
}

/// A line for each word, within the 15 rows that zot leaves of 24.
pub fn words_help() -> String {
    let line = |heading: &str, words: &str, help: &str| format!("{heading:<7} {words:<13} {help}");
    let mut lines = vec![line("WHAT", "nothing, N", "the last answer, or the Nth from the end")];
    for &(names, argument, word, help) in WORDS {
        let heading = match word {
            Word::IfExists(_) => continue,
            Word::Format(Format::Markdown) => "FORMAT",
            _ => "",
        };
        lines.push(line(heading, &(names.join(", ") + argument), help));
    }
    lines.push(line("file", "[PATH]", "write a file; --force replaces, --append adds"));
    lines.join("\n")
}

impl Word {
    fn parse(text: &str) -> Option<Self> {
        let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(text));
        let named = WORDS.iter().find(|(names, ..)| is_named(names)).map(|&(_, _, word, _)| word);
        named.or_else(|| text.parse().ok().map(Self::Number))
    }
}

impl Request {
    /// From a line typed in zot, in which all that follows `file` is the path.
    pub fn parse(mut line: &str) -> Result<Self, UsageError> {
        let mut words = Vec::new();
        while let (word, rest) = first_word(line)
            && !word.is_empty()
        {
            line = rest;
            if word.eq_ignore_ascii_case("file") {
                let path = take_flags(rest, &mut words);
                if unquote(path) == path {
                    refuse_misplaced_words(&path.split_whitespace().collect::<Vec<_>>())?;
                }
                return Self::from_words(&words, Some(unquote(path).into()), Caller::Zot);
            }
            words.push(word);
        }
        Self::from_words(&words, None, Caller::Zot)
    }

    /// `words` stand before `file`, and `path` after it.
    pub fn from_words(
        words: &[&str],
        path: Option<PathBuf>,
        caller: Caller,
    ) -> Result<Self, UsageError> {
        if matches!(words, [word] if word.trim_start_matches("--").eq_ignore_ascii_case("help")) {
            return Ok(Self::Help);
        }
        let (mut count, mut number, mut kind, mut format, mut if_exists) =
            (None, None, None, None, None);
        let mut follows_part = false;
        for &text in words {
            let unexpected = || UsageError::Unexpected { word: screen::fit(text, 40), caller };
            let word = Word::parse(text).ok_or_else(unexpected)?;
            let numbers_part = std::mem::replace(&mut follows_part, matches!(word, Word::Part(_)));
            let repeats = match word {
                Word::Number(value) if numbers_part => number.replace(value).is_some(),
                Word::Number(value) => count.replace(value).is_some(),
                Word::Format(value) => format.replace(value).is_some(),
                Word::IfExists(value) => if_exists.replace(value).is_some(),
                _ => kind.replace(word).is_some(),
            };
            if repeats || count.is_some() && matches!(kind, Some(Word::Turn | Word::Btw)) {
                return Err(unexpected());
            }
        }
        let answer = count.unwrap_or(NonZeroUsize::MIN);
        let what = match kind {
            Some(Word::Part(kind)) => What::Part { answer, kind, number },
            Some(Word::Turn) => What::Turn,
            Some(Word::All) => What::All(count),
            Some(Word::Btw) => What::Btw,
            Some(Word::Pick) => What::Pick(answer),
            _ if words.is_empty() && path.is_none() => What::Default,
            _ => What::Answer(answer),
        };
        if if_exists == Some(IfExists::Append) && path.as_ref().is_none_or(|path| path == "") {
            return Err(UsageError::AppendWithoutPath);
        }
        let format = format.or_else(|| format_of(path.as_ref()?)).unwrap_or_default();
        let destination = match path {
            None => Destination::Clipboard,
            Some(path) if path != *"-" => {
                Destination::File { path, if_exists: if_exists.unwrap_or_default() }
            }
            // Under zot, standard output carries the protocol.
            Some(_) if caller == Caller::Zot => return Err(UsageError::NoStandardOutput),
            Some(_) => Destination::StandardOutput,
        };
        Ok(Self::Copy { what, format, destination })
    }
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "jira" => Some(Format::Jira),
        "html" | "htm" => Some(Format::Html),
        _ => None,
    }
}

/// People add a flag at either end of the path. Moves it to `words`, and gives the path.
fn take_flags<'a>(mut path: &'a str, words: &mut Vec<&'a str>) -> &'a str {
    loop {
        let (start, last) = path.rsplit_once(char::is_whitespace).unwrap_or(("", path));
        let mut ends = [first_word(path), (last, start.trim_end())].into_iter();
        let is_flag = |word| matches!(Word::parse(word), Some(Word::IfExists(_)));
        let Some((flag, rest)) = ends.find(|(word, _)| is_flag(word)) else { return path };
        words.push(flag);
        path = rest;
    }
}

/// Whoever types `file jira`, `file out.md jira` or `file jira out.md` wants Jira markup, and
/// no such name. But `file chapter 2` and `file code review.md` are names.
pub fn refuse_misplaced_words(path: &[&str]) -> Result<(), UsageError> {
    let is_format = |word: &&str| matches!(Word::parse(word), Some(Word::Format(_)));
    let name_len =
        path.iter().rposition(|word| Word::parse(word).is_none()).map_or(0, |last| last + 1);
    let misplaced = match path.split_at(name_len) {
        ([first, ..], _) if is_format(first) => &path[..1],
        ([.., last], rest) if !last.contains('.') && !rest.iter().any(is_format) => &[],
        (_, rest) => rest,
    };
    if misplaced.is_empty() {
        return Ok(());
    }
    let quoted = if let [only] = path { format!("./{only}") } else { "it in quotes".into() };
    Err(UsageError::WordAfterFile { words: misplaced.join(" "), path: path.join(" "), quoted })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> (What, Format, Destination) {
        match Request::parse(line) {
            Ok(Request::Copy { what, format, destination }) => (what, format, destination),
            other => panic!("{line}: {other:?}"),
        }
    }

    fn file(path: &str, if_exists: IfExists) -> Destination {
        Destination::File { path: path.into(), if_exists }
    }

    #[test]
    fn words_come_in_any_order_and_case() {
        let [two, three] = [2, 3].map(|number| NonZeroUsize::new(number).expect("not zero"));
        let what = What::Part { answer: two, kind: PartKind::Code, number: Some(three) };
        for line in [
            "2 code 3 jira --force file my  notes.txt",
            "J CODE 3 2 File \"my  notes.txt\" --force",
            "code 3\tjira 2 file --force 'my  notes.txt'",
        ] {
            assert_eq!(parse(line), (what, Format::Jira, file("my  notes.txt", IfExists::Replace)));
        }
        assert_eq!(parse("all 2").0, What::All(Some(two)));
        assert_eq!(parse("file --force").2, file("", IfExists::Replace));
    }

    #[test]
    fn a_path_gives_the_format_unless_one_is_named() {
        let formats = ["file a.JIRA", "file a.html", "file a.htm", "md file a.html", "file a.txt"];
        let expected =
            [Format::Jira, Format::Html, Format::Html, Format::Markdown, Format::Markdown];
        assert_eq!(formats.map(|line| parse(line).1), expected);
    }

    #[test]
    fn a_name_may_hold_our_words_if_it_is_quoted_or_reads_as_a_name() {
        for path in ["\"jira\"", "'out.md jira'", "chapter 2", "code review.md", "my table"] {
            assert_eq!(parse(&format!("file {path}")).2, file(unquote(path), IfExists::Refuse));
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let lines = "0,-1,pdf,1 2,md jira,turn all,2 turn,btw 2,code 0,code table,file -,file jira,\
            file code 2,file out.md jira,file out jira,file jira out.md,file out.md all 2,--append,\
            file --append,--force file a --append";
        for line in lines.split(',') {
            assert!(Request::parse(line).is_err(), "{line}");
        }
    }
}
