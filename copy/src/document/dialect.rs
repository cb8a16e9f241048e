//! Markdown as models write it. Where `docs/markdown.md` reads something other than the
//! specification as markup, that is decided here.
//!
//! The parser reads a *masked* copy of the source. The copy has the same length, but bytes that
//! would mislead the parser are overwritten, mostly with letters. An offset in the copy is therefore
//! an offset in the source, and all text is taken from there. So a mask changes what counts as
//! markup, and not the text itself.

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
use self::line::run;
pub use self::line::{MARGIN, SourceLine};
use self::spans::Spans;
use self::table::OpenTable;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

pub struct Masked<'a> {
    pub source: &'a str,
    /// In order. The parser finds no bare addresses of its own.
    pub addresses: Vec<Address>,
    /// Whether there is a whole `<details>` element. If not, its tags are only being talked about.
    pub has_details: bool,
    text: String,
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
        let Spans { masked, addresses, .. } = mask(source, has_details);
        let text = String::from_utf8(masked).expect("masks cover whole characters");
        Self { source, addresses, has_details, text }
    }

    pub fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, OPTIONS)
    }

    /// Where a piece of the masked copy lies; `None` for text that the parser made up.
    pub fn range_of(&self, piece: &str) -> Option<Range<usize>> {
        let start = piece.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        Some(start..start + piece.len()).filter(|range| range.end <= self.text.len())
    }

    /// The source behind a piece of text.
    pub fn restore(&self, piece: CowStr) -> Cow<'a, str> {
        self.range_of(&piece)
            .map_or_else(|| piece.into_string().into(), |it| self.source[it].into())
    }

    /// Where the link at `link` leads, for which the parser has found `url`.
    pub fn destination(&self, kind: LinkType, url: CowStr, link: Range<usize>) -> Cow<'a, str> {
        // An address with an escape or an entity is the parser's own copy, masks and all.
        if kind == LinkType::Inline
            && self.range_of(&url).is_none()
            && let Some(at) = self.text[link.clone()].rfind("](")
            && let inner = &self.source[link.start + at + 2..link.end - 1]
            && let Some(written) = inner.split(" \"").flat_map(|it| it.split(" '")).next()
            && !self.text[link.start + at + 2..].starts_with(written)
        {
            let written = written.trim_matches(['<', '>', ' ', '\n']).replace('\n', " ");
            return written.replace("&amp;", "&").into();
        }
        Cow::from(if kind == LinkType::Email { "mailto:" } else { "" }) + self.restore(url)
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

    /// It is borrowed only if it is on one line.
    pub fn code_span(&self, code: &str, range: Range<usize>) -> Cow<'a, str> {
        if let Some(code) = self.range_of(code) {
            return self.source[code].into();
        }
        // The parser has joined lines, or has taken the backslash from `\|` in a table.
        let span = self.joined(range, "\n");
        let inner = span.trim_matches('`');
        let unpadded = inner.strip_prefix(' ').and_then(|inner| inner.strip_suffix(' '));
        let inner = unpadded.filter(|inner| !inner.trim().is_empty()).unwrap_or(inner);
        if span.contains('\n') { inner.to_owned().into() } else { inner.replace(r"\|", "|").into() }
    }

    /// Of the fenced block that starts at `start`. It is empty if none is named.
    pub fn language(&self, start: usize) -> &'a str {
        let info = self.source[start..].trim_start_matches(' ').trim_start_matches(['`', '~']);
        info.trim_start_matches([' ', '\t']).split(char::is_whitespace).next().unwrap_or_default()
    }

    /// The body of the block that starts at `start`, from the events up to its end.
    pub fn code_block<'e>(
        &self,
        start: usize,
        events: impl Iterator<Item = (Event<'e>, Range<usize>)>,
    ) -> Cow<'a, str> {
        // Where the mask has moved a fence to the left, the parser has left its indentation.
        let is_fenced = self.text[start..].starts_with(['`', '~']);
        let indent =
            if is_fenced { run(&self.source.as_bytes()[start..], |it| it == b' ') } else { 0 };
        let mut body = Cow::from("");
        for (event, range) in events {
            let Event::Text(text) = event else { break };
            // The parser skips the first half of a CRLF.
            if self.source.as_bytes()[..range.start].ends_with(b"\r") && text.starts_with('\n') {
                body += "\r";
            }
            body += self.restore(text);
        }
        if indent > 0 {
            let spaces = |line: &str| run(line.as_bytes(), |it| it == b' ').min(indent);
            body = body.split_inclusive('\n').map(|line| &line[spaces(line)..]).collect();
        }
        let length =
            body.strip_suffix("\r\n").or(body.strip_suffix(['\n', '\r'])).unwrap_or(&body).len();
        match &mut body {
            Cow::Borrowed(body) => *body = &body[..length],
            Cow::Owned(body) => body.truncate(length),
        }
        body
    }

    /// The indentation of the item that starts at `start`, and its number as written.
    pub fn item_marker(&self, start: usize) -> (usize, Option<u32>) {
        let item = &self.source.as_bytes()[start..];
        let indent = run(item, |byte| b" \t\n>".contains(&byte));
        let digits =
            start + indent..start + indent + run(&item[indent..], |it| it.is_ascii_digit());
        (indent, self.source.get(digits).and_then(|digits| digits.parse().ok()))
    }
}

/// Goes through the source line by line and applies every mask.
fn mask(source: &str, has_details: bool) -> Spans<'_> {
    let mut spans = Spans::new(source);
    let code = fences::fenced_blocks(source);
    let mut ahead = code.iter().map(|block| &block.range).peekable();
    let (mut previous, mut table) = (SourceLine::default(), None);
    for line in SourceLine::all_from(source, 0) {
        while ahead.next_if(|block| block.end <= line.start).is_some() {}
        let in_code = ahead.peek().is_some_and(|block| block.start <= line.start);
        let text = line.text(source);
        table = OpenTable::continued(table, source, &line, &previous);
        let starts_block = line.starts_item || table.is_some() || text.starts_with('#');
        if in_code || line.is_blank() || starts_block {
            spans.end_paragraph();
        }
        if !in_code {
            // Only a list that starts at 1 can interrupt a paragraph, so that is what the parser sees.
            if let Some(digits) = line.number.clone() {
                spans.masked[digits.clone()].fill(b'0');
                spans.masked[digits.end - 1] = b'1';
            }
            let after_tag = line.content + wrapper_length(source, &line, has_details).unwrap_or(0);
            spans.masked[line.content..after_tag].fill(b'x');
            spans.mask(&line, after_tag, table.as_ref().map(|table| table.has_surplus(text)));
        }
        // The next two masks bound time and memory, so they apply even in what looks like code.
        if line.is_too_deep {
            spans.masked[line.content] = b'x';
        }
        if let Some(table) = &mut table {
            table.mask_row(&mut spans.masked, &line);
        }
        // The parser finds no table between lone carriage returns.
        if &source[line.end..line.next] == "\r" {
            spans.masked[line.end] = b'\n';
        }
        previous = line;
    }
    for block in code {
        block.mask(&mut spans.masked);
    }
    spans
}

/// Of a tag such as `<answer>` that starts the line, and would turn the Markdown after it into HTML.
fn wrapper_length(source: &str, line: &SourceLine, has_details: bool) -> Option<usize> {
    const NOT_WRAPPERS: [&str; 5] = ["br", "pre", "script", "style", "textarea"];
    let text = Some(line.text(source)).filter(|text| text.starts_with('<'))?;
    let name = tag_name(text).trim_start_matches('/');
    let is_wrapper = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && !NOT_WRAPPERS.iter().any(|other| other.eq_ignore_ascii_case(name))
        && !SourceLine::at(source, line.next).text(source).starts_with('<');
    text.find('>').filter(|_| is_wrapper || has_details && matches!(name, "details" | "summary"))
}

/// With the slash of a closing tag. It is empty for text that is no tag.
pub fn tag_name(tag: &str) -> &str {
    tag.strip_prefix('<').and_then(|tag| tag.split([' ', '>']).next()).unwrap_or_default()
}
