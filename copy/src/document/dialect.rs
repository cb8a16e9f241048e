//! Markdown as models write it. Every departure that `docs/markdown.md` lists is made here,
//! except the rejoining of steps.
//!
//! The parser reads a *masked* copy of the source. The copy has the same length, but bytes that
//! would mislead the parser are overwritten, mostly with letters. An offset in the copy is therefore
//! an offset in the source, and all text is taken from there: a mask changes what counts as markup,
//! and can never change the text itself.

mod addresses;
mod blocks;
mod fences;
mod labels;
mod line;
mod spans;
mod table;

use std::borrow::Cow;

use std::ops::Range;

use pulldown_cmark::{CowStr, Event, Options, Parser};

pub use self::addresses::Address;
pub use self::fences::{are_regular, is_markdown, split_at_draft};
use self::labels::Labels;
pub use self::labels::{Label, SummaryTag};
pub use self::line::{MARGIN, SourceLine};
use self::spans::Spans;

/// A line that is shorter than this was not wrapped to fit.
const MIN_WRAPPED_LINE: usize = 40;
/// No sentence ends with one of these.
const JOINING_WORDS: [&str; 7] = ["a", "an", "and", "of", "or", "that", "the"];

pub struct Masked<'a> {
    pub source: &'a str,
    /// In order. The parser finds no bare addresses of its own.
    pub addresses: Vec<Address>,
    text: String,
    labels: Labels,
}

/// `text` with `\n` for every kind of line ending, and without NUL, at which some programs stop.
pub fn cleaned(text: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'\r', 0, text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{fffd}").into(),
        None => text.into(),
    }
}

impl<'a> Masked<'a> {
    pub fn new(source: &'a str) -> Self {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let mut labels = Labels::default();
        let Spans { masked, addresses, .. } = blocks::mask(source, &mut labels);
        let text = String::from_utf8(masked).expect("masks cover whole characters");
        Self { source, addresses, text, labels }
    }

    pub fn parser(&self) -> Parser<'_> {
        let tables = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
        Parser::new_ext(
            &self.text,
            tables | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
        )
    }

    /// The source behind a piece of the masked copy; `None` for text that the parser made up.
    pub fn original(&self, piece: &str) -> Option<&'a str> {
        let start = piece.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        self.source.get(start..start + piece.len())
    }

    pub fn restore(&self, piece: CowStr) -> Cow<'a, str> {
        self.original(&piece).map_or_else(|| piece.into_string().into(), Cow::from)
    }

    /// The source at `range` on one line.
    pub fn unwrapped(&self, range: Range<usize>) -> Cow<'a, str> {
        let mut lines = self.source[range].lines();
        let first = Cow::from(lines.next().unwrap_or_default());
        lines.fold(first, |all, line| all + " " + line.trim_start_matches(MARGIN))
    }

    pub fn code_span(&self, code: &str, range: Range<usize>) -> Cow<'a, str> {
        if let Some(code) = self.original(code) {
            return code.into();
        }
        // The parser has joined lines, or has taken the backslash from `\|` in a table.
        let is_one_line = !self.source[range.clone()].contains('\n');
        let span = self.unwrapped(range);
        let inner = span.trim_matches('`');
        let unpadded = inner.strip_prefix(' ').and_then(|inner| inner.strip_suffix(' '));
        let inner = unpadded.filter(|inner| !inner.trim().is_empty()).unwrap_or(inner);
        if is_one_line { inner.replace(r"\|", "|").into() } else { inner.to_owned().into() }
    }

    pub fn language(&self, info: &str) -> Cow<'a, str> {
        let word = info.split_whitespace().next().unwrap_or_default();
        self.original(word).map_or_else(|| word.to_owned().into(), Cow::from)
    }

    /// The body of the block that starts at `start`, from the events up to its end.
    pub fn code_block<'e>(
        &self,
        start: usize,
        events: impl Iterator<Item = (Event<'e>, Range<usize>)>,
    ) -> Cow<'a, str> {
        let mut body = Cow::from("");
        for (event, range) in events {
            let Event::Text(text) = event else { break };
            // The parser skips the first half of a CRLF.
            if self.source.as_bytes()[..range.start].ends_with(b"\r") && text.starts_with('\n') {
                body += "\r";
            }
            body += self.restore(text);
        }
        // Where the mask has moved a fence to the left, the parser has left its indentation.
        let indent = self.source[start..].bytes().take_while(|&byte| byte == b' ').count();
        if indent > 0 && self.text[start..].starts_with(['`', '~']) {
            let spaces =
                |line: &str| line.bytes().take(indent).take_while(|&it| it == b' ').count();
            body = body.split_inclusive('\n').map(|line| &line[spaces(line)..]).collect();
        }
        let length =
            body.strip_suffix('\n').map_or(&*body, |it| it.strip_suffix('\r').unwrap_or(it)).len();
        match body {
            Cow::Borrowed(body) => body[..length].into(),
            Cow::Owned(mut body) => {
                body.truncate(length);
                body.into()
            }
        }
    }

    /// The indentation of the item that starts at `start`, and its number as written.
    pub fn item_marker(&self, start: usize) -> (usize, Option<u32>) {
        let item = &self.source.as_bytes()[start..];
        let indent = item.iter().take_while(|byte| b" \t\n>".contains(byte)).count();
        let digits = item[indent..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (
            indent,
            self.source.get(start + indent..start + indent + digits).and_then(|it| it.parse().ok()),
        )
    }

    /// What a heading at `start` stands in for, if the mask has made it.
    pub fn label(&self, start: usize) -> Option<Label<'a>> {
        let is_masked =
            self.text[start..].starts_with('#') && !self.source[start..].starts_with('#');
        is_masked.then(|| labels::label(&self.source[start..]))?.map(|(label, _)| label)
    }

    /// `None` for a tag that stays visible.
    pub fn summary_tag(&self, tag: &str, in_title: bool) -> Option<SummaryTag> {
        self.labels.summary_tag(self.source, tag, in_title)
    }

    /// Whether the line ending at `range` is in the middle of a sentence.
    pub fn is_hard_wrap(&self, range: &Range<usize>) -> bool {
        // The copy, since a formula's lines are masked with capitals and so never join.
        let line = self.text[..range.start].rsplit('\n').next().unwrap_or_default().trim_end();
        let mut words = self.text[range.end..].trim_start_matches(MARGIN).split_whitespace();
        let next = words.next().unwrap_or_default();
        if line.rsplit_once(' ').is_some_and(|(_, last)| JOINING_WORDS.contains(&last)) {
            return next.starts_with(|c: char| c.is_alphabetic() || "`*[\"(".contains(c))
                && !next.ends_with([':', ')', '*']);
        }
        // `b.` and `iii.` number a step, and `name:` or `name =` starts a field.
        let word = next.strip_suffix('.').filter(|word| word.len() > 3).unwrap_or(next);
        line.len() >= MIN_WRAPPED_LINE
            && line.ends_with(|c: char| c.is_alphanumeric() || ",;)`*".contains(c))
            && word.starts_with(char::is_lowercase)
            && word.chars().all(|c| c.is_alphabetic() || ",;-'’".contains(c))
            && words.next() != Some("=")
    }
}
