//! Markdown as models write it. `docs/markdown.md` lists where that departs from the specification.
//!
//! # The mask
//!
//! The parser follows the specification, so it would take the `__` of `__init__` for bold. We
//! therefore give it a *masked* copy of the source, in which the bytes that would mislead it are
//! overwritten:
//!
//! ```text
//! source: 7. **Edit** pkg/__init__.py, src/*.rs and C:\new\.env for $a_1$, not `*b*`
//! masked: 1. **Edit** pkg/xxinitxx.py, src/%.rs and C:xnewx.env for xax1x, not `*b*`
//! ```
//!
//! The copy is exactly as long as the source, so an offset means the same place in both. The parser
//! finds the structure in the copy: here a numbered item with one bold word and one code span. The
//! text and the item's number are then read from the *source* at the parser's offsets. So the mask
//! changes what counts as markup, and never the text.
//!
//! # What the mask writes
//!
//! Whether `*` or `_` makes emphasis depends on whether its neighbours are letters or punctuation.
//! So a rule chooses which of the two the parser will see:
//!
//! - [`LETTER`], `x`, is the usual choice. It makes a name, a path, an address or a formula one
//!   plain word, and at the start of a line it keeps a block from starting. It also replaces a pipe
//!   or a backtick within a code span. No emphasis can start or end there, so either byte would do.
//! - [`PUNCTUATION`], `%`, replaces a lone symbol outside code, such as the `*` of a glob, a `~` or a
//!   table's surplus `|`. Emphasis next to it then still sees punctuation. It also replaces a letter
//!   where the parser needs punctuation to accept emphasis that the model meant:
//!
//! ```text
//! source: **Note:**text
//! masked: **Note:**%ext
//! ```
//!
//! A few rules write real markup instead. A step's number becomes 1, since the parser lets no other
//! number start a list straight after a paragraph. The module `fences` moves a misplaced fence,
//! `table` redraws a miscounted row of dashes, and `definitions` turns a line into HTML.
//!
//! # Adding a rule
//!
//! A rule must keep the copy's length, overwrite only whole characters, and bound how far it looks
//! ahead. The test `no_format_crashes_or_changes_the_text` fails if a masked byte reaches the output.

mod addresses;
mod definitions;
mod fences;
mod line;
mod spans;
mod table;

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser};

pub use self::addresses::Address;
pub use self::fences::{are_regular, fenced_blocks, is_markdown, split_at_draft};
use self::line::count_leading;
pub use self::line::{MARGIN, SourceLine};
use self::spans::SpanMasker;
use self::table::{OpenTable, Pipes};

/// What the mask writes where the parser should see a part of a word.
pub const LETTER: u8 = b'x';
/// What the mask writes where the parser should see punctuation that means nothing in Markdown.
const PUNCTUATION: u8 = b'%';

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// A source and its masked copy. Its methods turn what the parser found back into the source's text.
pub struct Masked<'a> {
    pub source: &'a str,
    /// The bare addresses in the source, in order. The parser does not look for them.
    pub addresses: Vec<Address>,
    /// Whether the source has a `<details>` element with a summary. If it has not, a `<details>` or
    /// `<summary>` tag is only being talked about, and stays visible.
    pub has_details: bool,
    /// The masked copy, which is what the parser reads.
    copy: String,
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
        let has = |tag: &str| memmem::find(source.as_bytes(), tag.as_bytes()).is_some();
        let has_details = has("</summary>") && has("<details");
        let SpanMasker { masked, addresses, .. } = mask(source, has_details);
        let copy = String::from_utf8(masked).expect("masks cover whole characters");
        Self { source, addresses, has_details, copy }
    }

    pub fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.copy, OPTIONS)
    }

    /// The offsets of a `piece` of text that the parser has borrowed from the masked copy. Returns
    /// `None` for a string that the parser has built itself, as it does for an entity.
    pub fn range_of(&self, piece: &str) -> Option<Range<usize>> {
        let start = piece.as_ptr().addr().checked_sub(self.copy.as_ptr().addr())?;
        Some(start..start + piece.len()).filter(|range| range.end <= self.copy.len())
    }

    /// The source's text in place of a `piece` of the masked copy. A string that the parser has
    /// built itself is returned as it is.
    pub fn restore(&self, piece: CowStr) -> Cow<'a, str> {
        match self.range_of(&piece) {
            Some(range) => self.source[range].into(),
            None => piece.into_string().into(),
        }
    }

    /// The real address of the link that spans `link`, for which the parser has found `url`.
    pub fn destination(&self, kind: LinkType, url: CowStr, link: Range<usize>) -> Cow<'a, str> {
        // The parser builds a string of its own for an address with an escape or an entity. If the
        // mask has changed that address, the string holds masked bytes, so we read the source again.
        if kind == LinkType::Inline
            && self.range_of(&url).is_none()
            && let Some(label_end) = self.copy[link.clone()].rfind("](")
        {
            let start = link.start + label_end + "](".len();
            let written = without_title(&self.source[start..link.end - ")".len()]);
            let is_masked = !self.copy[start..].starts_with(written);
            if is_masked {
                let address = written.trim_matches(['<', '>', ' ', '\n']).replace('\n', " ");
                return address.replace("&amp;", "&").into();
            }
        }
        let scheme = if kind == LinkType::Email { "mailto:" } else { "" };
        Cow::from(scheme) + self.restore(url)
    }

    /// The source at `range`, with `separator` in place of each line ending and the margin after it.
    pub fn joined(&self, range: Range<usize>, separator: &'static str) -> Cow<'a, str> {
        let mut lines = self.source[range.clone()].lines();
        let first = Cow::from(lines.next().unwrap_or_default());
        let in_quote =
            first.len() < range.len() && SourceLine::around(self.source, range.start).quotes > 0;
        let is_margin = |c| c == ' ' || c == '\t' || c == '>' && in_quote;
        lines.fold(first, |all, line| all + separator + line.trim_start_matches(is_margin))
    }

    /// The real text of the code span at `range`, for which the parser has found `code`. A span
    /// over several lines keeps its line breaks, and is then never borrowed.
    pub fn code_span(&self, code: &str, range: Range<usize>) -> Cow<'a, str> {
        if let Some(code) = self.range_of(code) {
            return self.source[code].into();
        }
        // The parser has built a string of its own, either to join lines or to take the backslash
        // from `\|` in a table. That string may hold masked bytes, so we redo its work on the source.
        let span = self.joined(range, "\n");
        let inner = span.trim_matches('`');
        let unpadded = inner.strip_prefix(' ').and_then(|inner| inner.strip_suffix(' '));
        let inner = unpadded.filter(|inner| !inner.trim().is_empty()).unwrap_or(inner);
        if span.contains('\n') { inner.to_owned().into() } else { inner.replace(r"\|", "|").into() }
    }

    /// The language of the fenced block that starts at `start`. It is empty if none is named.
    pub fn language(&self, start: usize) -> &'a str {
        let info = self.source[start..].trim_start_matches(' ').trim_start_matches(['`', '~']);
        info.trim_start_matches([' ', '\t']).split(char::is_whitespace).next().unwrap_or_default()
    }

    /// The body of the code block that starts at `start`, without its last line ending. This
    /// consumes the parser's `events` up to the end of the block.
    pub fn code_block<'e>(
        &self,
        start: usize,
        events: impl Iterator<Item = (Event<'e>, Range<usize>)>,
    ) -> Cow<'a, str> {
        let mut body = Cow::from("");
        for (event, range) in events {
            let Event::Text(text) = event else { break };
            // The parser drops the `\r` of a CRLF, but code must come out exactly as written.
            if self.source.as_bytes()[..range.start].ends_with(b"\r") && text.starts_with('\n') {
                body += "\r";
            }
            body += self.restore(text);
        }
        // The parser takes a fence's indentation off each line of the body. Where the mask has moved
        // the fence to the left edge, the parser saw no indentation, so we take it off here.
        let is_fenced = self.copy[start..].starts_with(['`', '~']);
        let spaces = |text: &str| count_leading(text.as_bytes(), |byte| byte == b' ');
        let indent = if is_fenced { spaces(&self.source[start..]) } else { 0 };
        if indent > 0 {
            let lines = body.split_inclusive('\n');
            body = lines.map(|line| &line[spaces(line).min(indent)..]).collect();
        }
        let length =
            body.strip_suffix("\r\n").or(body.strip_suffix(['\n', '\r'])).unwrap_or(&body).len();
        match &mut body {
            Cow::Borrowed(body) => *body = &body[..length],
            Cow::Owned(body) => body.truncate(length),
        }
        body
    }

    /// How many bytes of margin stand before the marker of the list item that starts at `start`.
    pub fn item_indent(&self, start: usize) -> usize {
        count_leading(&self.source.as_bytes()[start..], |byte| b" \t\n>".contains(&byte))
    }

    /// The number that the list marker at `marker` has in the source, or `None` for a bullet.
    pub fn item_number(&self, marker: usize) -> Option<u32> {
        let digits = count_leading(&self.source.as_bytes()[marker..], |it| it.is_ascii_digit());
        self.source.get(marker..marker + digits)?.parse().ok()
    }
}

/// The address in a link's parentheses, without the quoted title that may follow it.
fn without_title(destination: &str) -> &str {
    let before = |text, quote| str::split_once(text, quote).map_or(text, |(before, _)| before);
    before(before(destination, " \""), " '")
}

/// Goes through the source line by line, and applies every rule but that of `definitions`.
fn mask(source: &str, has_details: bool) -> SpanMasker<'_> {
    let mut masker = SpanMasker::new(source);
    let code_blocks = fences::fenced_blocks(source);
    let mut code_ahead = code_blocks.iter().map(|block| &block.range).peekable();
    let mut previous = SourceLine::default();
    let mut table = None;
    for line in SourceLine::all_from(source, 0) {
        while code_ahead.next_if(|block| block.end <= line.start).is_some() {}
        let in_code = code_ahead.peek().is_some_and(|block| block.start <= line.start);
        let text = line.text(source);
        table = OpenTable::continued(table, source, &line, &previous);
        let starts_block = line.starts_item || table.is_some() || text.starts_with('#');
        if in_code || line.is_blank() || starts_block {
            masker.end_paragraph();
        }
        if !in_code {
            // The parser lets a list interrupt a paragraph only if it starts at 1. So it sees every
            // number as 1, with zeros in front to keep the length.
            if let Some(digits) = line.number.clone() {
                masker.masked[digits.clone()].fill(b'0');
                masker.masked[digits.end - 1] = b'1';
            }
            let tag_end = line.content + wrapper_length(source, &line, has_details).unwrap_or(0);
            masker.masked[line.content..tag_end].fill(LETTER);
            let pipes = table.as_ref().map_or(Pipes::NotInTable, |table| table.pipes_of(text));
            masker.mask_line(&line, tag_end, pipes);
        }
        // The next two rules bound the parser's time and memory. They also apply to what we take
        // for code, since the parser may disagree about where a block of code ends.
        if line.is_too_deep {
            masker.masked[line.content] = LETTER;
        }
        if let Some(table) = &mut table {
            table.mask_row(&mut masker.masked, &line);
        }
        // The parser does not find a table whose lines end in a lone carriage return.
        if &source[line.end..line.next] == "\r" {
            masker.masked[line.end] = b'\n';
        }
        previous = line;
    }
    for block in code_blocks {
        block.mask(&mut masker.masked);
    }
    masker
}

/// If the line starts with a wrapper, returns the length of that tag without its `>`.
///
/// A wrapper is a tag such as `<answer>` that a model puts around Markdown. The parser would read
/// all up to the next blank line as HTML. If the next line starts with a tag too, it really is HTML.
fn wrapper_length(source: &str, line: &SourceLine, has_details: bool) -> Option<usize> {
    const NOT_WRAPPERS: [&str; 5] = ["br", "pre", "script", "style", "textarea"];
    let text = line.text(source);
    if !text.starts_with('<') {
        return None;
    }
    let name = tag_name(text).trim_start_matches('/');
    let is_wrapper = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && !NOT_WRAPPERS.iter().any(|other| other.eq_ignore_ascii_case(name))
        && !SourceLine::at(source, line.next).text(source).starts_with('<');
    let is_details = has_details && matches!(name, "details" | "summary");
    if is_wrapper || is_details { text.find('>') } else { None }
}

/// The name of `tag`, which keeps the slash of a closing tag. It is empty for text that is no tag.
pub fn tag_name(tag: &str) -> &str {
    tag.strip_prefix('<').and_then(|tag| tag.split([' ', '>']).next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Masked;

    #[test]
    fn the_examples_in_this_modules_documentation_are_true() {
        let lines_after = |label| -> Vec<_> {
            include_str!("dialect.rs").lines().filter_map(|it| it.strip_prefix(label)).collect()
        };
        let sources = lines_after("//! source: ");
        assert!(!sources.is_empty());
        let copies: Vec<_> = sources.into_iter().map(|source| Masked::new(source).copy).collect();
        assert_eq!(copies, lines_after("//! masked: "));
    }
}
