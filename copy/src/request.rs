//! The words of `/copy` and of `zot-copy`, and the request that they make.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use extension_kit::cli::{first_word, unquote};
use extension_kit::screen;

use crate::file::IfExists;
use crate::format::Format;
use crate::session::Calls;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub what: What,
    /// The number that the help calls N. It counts answers, commands or prompts from the end.
    pub count: Option<NonZeroUsize>,
    /// The number that the help calls K. It counts parts from the answer's start, and for a
    /// subsection it has several levels, as in `2.1`.
    pub part: Option<String>,
    pub calls: Calls,
    pub format: Format,
    pub destination: Destination,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum What {
    #[default]
    Answer,
    Code,
    Section,
    Table,
    Pick,
    Command,
    Output,
    CommandAndOutput,
    Prompt,
    Turn,
    All,
    Btw,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Destination {
    #[default]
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
    #[error("unknown word \"{word}\"; did you mean {nearest}?")]
    Mistyped { word: String, nearest: &'static str },
    #[error("unknown word \"{word}\"; {} help lists the words", caller.command())]
    Unknown { word: String, caller: Caller },
    #[error("unknown word \"{word}\"; {purpose}, use {command}")]
    OtherWords { word: String, purpose: &'static str, command: String },
    #[error("\"{0}\" does not go with the words before it")]
    Conflict(String),
    #[error("--tools needs `turn` or `all`")]
    ToolsAlone,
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
    /// A number with levels, such as `2.1`.
    Subsection,
    What(What),
    Format(Format),
    IfExists(IfExists),
    Tools,
}

const WORDS: &[(&str, Word)] = &[
    ("answer", Word::What(What::Answer)),
    ("code", Word::What(What::Code)),
    ("section", Word::What(What::Section)),
    ("table", Word::What(What::Table)),
    ("cmd", Word::What(What::Command)),
    ("command", Word::What(What::Command)),
    ("output", Word::What(What::Output)),
    ("prompt", Word::What(What::Prompt)),
    ("turn", Word::What(What::Turn)),
    ("all", Word::What(What::All)),
    ("btw", Word::What(What::Btw)),
    ("pick", Word::What(What::Pick)),
    ("md", Word::Format(Format::Markdown)),
    ("markdown", Word::Format(Format::Markdown)),
    ("jira", Word::Format(Format::Jira)),
    ("j", Word::Format(Format::Jira)),
    ("html", Word::Format(Format::Html)),
    ("text", Word::Format(Format::Text)),
    ("--force", Word::IfExists(IfExists::Replace)),
    ("--append", Word::IfExists(IfExists::Append)),
    ("--tools", Word::Tools),
];

/// Places that people name in place of a format, each with the format that it takes.
const PLACES: &[(&str, &str)] = &[
    ("slack", "html"),
    ("teams", "html"),
    ("mail", "html"),
    ("email", "html"),
    ("confluence", "html"),
    ("github", "md"),
    ("gitlab", "md"),
];

/// With the line of usage before it, this must fit the 15 rows that zot leaves on a screen of 24.
pub const HELP: &str = "\
WHAT    [answer] [N]   the last answer, or the Nth from the end
        code [K]       its Kth code block (2 code 1); also table [K]
        section [K]    its Kth section, or a subsection (section 2.1)
        cmd [N]        the last shell command, or the Nth from the end
        output [N]     what that command printed; cmd output gives both
        prompt [N]     your last prompt, or the Nth from the end
        turn           all text since the last prompt; --tools adds calls
        all [N]        all exchanges, or the last N; --tools adds calls
        btw, pick      the last /btw reply; choose from a list
FORMAT  md, text       Markdown as it is (the default); no markup
        jira, j        wiki markup for Jira Server and Data Center
        html           rich text for Jira Cloud, Slack and mail; a page
file    [PATH]         write a file; --force replaces, --append adds";

pub fn is_help(word: &str) -> bool {
    word.trim_start_matches("--").eq_ignore_ascii_case("help")
}

impl What {
    /// The words that ask for it. Only a command with its output takes two.
    pub fn word(self) -> &'static str {
        let row = WORDS.iter().find(|(_, word)| *word == Word::What(self));
        row.map_or("cmd output", |(name, _)| name)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Code => "code block",
            Self::Command => "command",
            _ => self.word(),
        }
    }

    /// What two words ask for together, or `None` if they do not go together.
    fn followed_by(self, next: Self) -> Option<Self> {
        match (self, next) {
            (Self::Command, Self::Output) | (Self::Output, Self::Command) => {
                Some(Self::CommandAndOutput)
            }
            // As in `answer 2 code 1`.
            (Self::Answer, part) if part.is_part() => Some(part),
            _ => None,
        }
    }

    pub fn is_part(self) -> bool {
        matches!(self, Self::Code | Self::Section | Self::Table)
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

impl Word {
    fn parse(text: &str) -> Option<Self> {
        if let Some(&(_, word)) = WORDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            return Some(word);
        }
        let is_subsection = text.split('.').all(|number| number.parse::<NonZeroUsize>().is_ok());
        text.parse().ok().map(Self::Number).or(is_subsection.then_some(Self::Subsection))
    }
}

/// The error for `text`, which is one of the `words` before `file` and none of ours. It names what
/// the user most likely meant.
fn unknown(text: &str, words: &[&str], path: Option<&Path>, caller: Caller) -> UsageError {
    let word = screen::fit(text, 40);
    let with_words = |purpose, words: Vec<&str>| {
        let command = screen::one_line(&format!("{} {}", caller.command(), words.join(" ")));
        UsageError::OtherWords { word: word.clone(), purpose, command }
    };
    if let Some(&(_, format)) = PLACES.iter().find(|(place, _)| place.eq_ignore_ascii_case(text)) {
        let words = words.iter().map(|&other| if other == text { format } else { other });
        let file = path.map(|path| match path.to_string_lossy() {
            path if path.is_empty() => "file".into(),
            path if path.contains(char::is_whitespace) => format!("file \"{path}\""),
            path => format!("file {path}"),
        });
        return with_words("for that place", words.chain(file.as_deref()).collect());
    }
    let ending = text.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_path = text.contains(std::path::is_separator) || ending.starts_with(char::is_alphabetic);
    if is_path && path.is_none() {
        let others = words.iter().copied().filter(|&other| other != text);
        return with_words("for that file", others.chain(["file", text]).collect());
    }
    let typed = word.trim_start_matches('-').to_lowercase();
    let distance = |name: &str| strsim::osa_distance(name.trim_start_matches('-'), &typed);
    let names = WORDS.iter().map(|&(name, _)| name).chain(["file", "help"]);
    match names.min_by_key(|name| distance(name)) {
        Some(nearest) if distance(nearest) <= typed.len() / 3 && nearest != word => {
            UsageError::Mistyped { word, nearest }
        }
        _ => UsageError::Unknown { word, caller },
    }
}

impl Request {
    /// Which answer, command or prompt is meant. The last is 1.
    pub fn nth(&self) -> usize {
        self.count.map_or(1, NonZeroUsize::get)
    }

    /// Reads a line that was typed in zot, in which all that follows `file` is the path.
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

    /// Reads the `words` that stand before `file`, and the `path` after it.
    pub fn from_words(
        words: &[&str],
        path: Option<PathBuf>,
        caller: Caller,
    ) -> Result<Self, UsageError> {
        let mut what = None;
        let mut count = None;
        let mut part = None;
        let mut format = None;
        let mut if_exists = None;
        let mut calls = Calls::Skip;
        // A number straight after `code`, `section` or `table` is K. Any other is N.
        let mut follows_part = false;
        for &text in words {
            let word =
                Word::parse(text).ok_or_else(|| unknown(text, words, path.as_deref(), caller))?;
            let repeats = match word {
                Word::Number(value) if follows_part => part.replace(value.to_string()).is_some(),
                Word::Subsection => !follows_part || part.replace(text.into()).is_some(),
                Word::Tools => std::mem::replace(&mut calls, Calls::OfModel) == Calls::OfModel,
                Word::Number(value) => count.replace(value).is_some(),
                Word::What(value) => match what.replace(value) {
                    Some(earlier) => {
                        what = earlier.followed_by(value);
                        what.is_none()
                    }
                    None => false,
                },
                Word::Format(value) => format.replace(value).is_some(),
                Word::IfExists(value) => if_exists.replace(value).is_some(),
            };
            if repeats || count.is_some() && matches!(what, Some(What::Turn | What::Btw)) {
                return Err(UsageError::Conflict(screen::fit(text, 40)));
            }
            follows_part = matches!(word, Word::What(what) if what.is_part());
        }
        if calls != Calls::Skip && !matches!(what, Some(What::Turn | What::All)) {
            return Err(UsageError::ToolsAlone);
        }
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
        Ok(Self { what: what.unwrap_or_default(), count, part, calls, format, destination })
    }
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "jira" => Some(Format::Jira),
        "html" | "htm" => Some(Format::Html),
        _ => None,
    }
}

/// People write `--force` and the other flags at either end of the path. This moves them to `words`,
/// and gives the path without them.
fn take_flags<'a>(mut path: &'a str, words: &mut Vec<&'a str>) -> &'a str {
    loop {
        let (start, last) = path.rsplit_once(char::is_whitespace).unwrap_or(("", path));
        let mut ends = [first_word(path), (last, start.trim_end())].into_iter();
        let is_flag = |word| matches!(Word::parse(word), Some(Word::IfExists(_) | Word::Tools));
        let Some((flag, rest)) = ends.find(|(word, _)| is_flag(word)) else { return path };
        words.push(flag);
        path = rest;
    }
}

/// Refuses a `path`, given word by word, in which one of our words seems to have strayed.
///
/// Whoever types `file jira`, `file out.md jira` or `file jira out.md` wants Jira markup, and no
/// such name. But `file chapter 2` and `file code review.md` are names.
pub fn refuse_misplaced_words(path: &[&str]) -> Result<(), UsageError> {
    let is_format = |word: &&str| matches!(Word::parse(word), Some(Word::Format(_)));
    // These words of ours are also likely names for a file, as is `1.2`.
    let is_name = |word: &&str| {
        matches!(
            Word::parse(word),
            None | Some(
                Word::What(What::Answer | What::Command | What::Output | What::Prompt)
                    | Word::Subsection
            )
        )
    };
    let name_len = path.iter().rposition(is_name).map_or(0, |last| last + 1);
    let misplaced = match path.split_at(name_len) {
        // A format before the name: `jira out.md`.
        ([first, ..], _) if is_format(first) => &path[..1],
        // Words after a name that has no ending yet are a part of it: `chapter 2`.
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

    fn parse(line: &str) -> Request {
        Request::parse(line).expect(line)
    }

    fn file(path: &str, if_exists: IfExists) -> Destination {
        Destination::File { path: path.into(), if_exists }
    }

    #[test]
    fn words_come_in_any_order_and_case() {
        let expected = Request {
            what: What::Code,
            count: NonZeroUsize::new(2),
            part: Some("3".into()),
            calls: Calls::Skip,
            format: Format::Jira,
            destination: file("my  notes.txt", IfExists::Replace),
        };
        for line in [
            "2 code 3 jira --force file my  notes.txt",
            "J CODE 3 2 File \"my  notes.txt\" --force",
            "answer 2 code 3 j --force file my  notes.txt",
            "code 3\tjira 2 file --force 'my  notes.txt'",
        ] {
            assert_eq!(parse(line), expected);
        }
        let scope = |Request { what, count, calls, .. }| (what, count, calls);
        assert_eq!(scope(parse("all 2")), (What::All, expected.count, Calls::Skip));
        assert_eq!(scope(parse("all file a.html --tools")), (What::All, None, Calls::OfModel));
        assert_eq!(parse("file --force").destination, file("", IfExists::Replace));
    }

    #[test]
    fn a_path_gives_the_format_unless_one_is_named() {
        let formats = ["file a.JIRA", "file a.html", "file a.htm", "md file a.html", "file a.txt"];
        let expected =
            [Format::Jira, Format::Html, Format::Html, Format::Markdown, Format::Markdown];
        assert_eq!(formats.map(|line| parse(line).format), expected);
    }

    #[test]
    fn a_name_may_hold_our_words_if_it_is_quoted_or_reads_as_a_name() {
        for path in [
            "\"jira\"",
            "'out.md jira'",
            "chapter 2",
            "code review.md",
            "my table",
            "output",
            "answer",
            "1.2",
        ] {
            assert_eq!(
                parse(&format!("file {path}")).destination,
                file(unquote(path), IfExists::Refuse)
            );
        }
    }

    #[test]
    fn a_mistyped_word_gets_the_nearest() {
        let error = |line| Request::parse(line).expect_err("no request").to_string();
        let pairs = "jria jira,comand command,cdm cmd,ouput output,Promt prompt,sections section,\
            tools --tools,--tool --tools,--html html,fiel file,txt text,hlep help";
        for (typed, meant) in pairs.split(',').filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(error(typed), format!("unknown word \"{typed}\"; did you mean {meant}?"));
        }
        assert_eq!(error("pdf"), "unknown word \"pdf\"; /copy help lists the words");
        assert_eq!(error("a.md file b.md"), "unknown word \"a.md\"; /copy help lists the words");
    }

    #[test]
    fn a_path_or_a_place_is_refused_with_the_words_that_do_it() {
        for (line, advice) in [
            ("pr.md", "for that file, use /copy file pr.md"),
            ("all docs/Log --force", "for that file, use /copy all --force file docs/Log"),
            ("text.md jira", "for that file, use /copy jira file text.md"),
            ("slack", "for that place, use /copy html"),
            ("all slack file out.html", "for that place, use /copy all html file out.html"),
            (
                "slack file my notes --force",
                "for that place, use /copy html --force file \"my notes\"",
            ),
            ("slack file", "for that place, use /copy html file"),
            ("2 Mail code 1", "for that place, use /copy 2 html code 1"),
        ] {
            let error = Request::parse(line).expect_err("no request").to_string();
            assert_eq!(error.split_once("; ").map(|(_, advice)| advice), Some(advice));
            parse(advice.split_once("/copy ").expect("a command").1);
        }
    }

    #[test]
    fn a_command_and_its_output_are_asked_for_in_either_order() {
        for line in ["cmd output 2", "output 2 command"] {
            let request = parse(line);
            assert_eq!((request.what, request.nth()), (What::CommandAndOutput, 2));
        }
    }

    #[test]
    fn the_help_names_every_word_but_a_long_form() {
        let heads = HELP.split([' ', ',', ';', '\n', '[', ']']);
        let missing =
            WORDS.iter().map(|word| word.0).filter(|name| !heads.clone().any(|it| it == *name));
        assert_eq!(missing.collect::<Vec<_>>(), ["markdown"]);
    }

    #[test]
    fn anything_else_is_refused() {
        let lines = "0,-1,pdf,1 2,md jira,turn all,2 turn,btw 2,code 0,code table,file -,file jira,\
            file code 2,file out.md jira,file out jira,file jira out.md,file out.md all 2,--append,\
            file --append,--force file a --append,--tools,cmd --tools,cmd 1 2,cmd cmd,cmd output cmd,code output,2.1,section 2.0";
        for line in lines.split(',') {
            assert!(Request::parse(line).is_err(), "{line}");
        }
    }
}
