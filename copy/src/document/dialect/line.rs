//! A line, split into its margin and its content.

use std::ops::Range;

/// What stands before the content on the further lines of a quote or an item.
pub const MARGIN: [char; 3] = [' ', '\t', '>'];

/// Markers past this many bytes are text, which bounds how deep lists and quotes nest.
const MAX_MARGIN: usize = 80;

/// Offsets into the source.
#[derive(Clone, Default)]
pub struct SourceLine {
    pub start: usize,
    /// After the spaces and the markers of quotes, items and footnotes.
    pub content: usize,
    /// Before the line ending.
    pub end: usize,
    /// After the line ending.
    pub next: usize,
    pub quotes: usize,
    pub starts_item: bool,
    /// The digits of the first numbered marker.
    pub number: Option<Range<usize>>,
    /// Whether the content starts with a marker past [`MAX_MARGIN`].
    pub is_too_deep: bool,
}

impl SourceLine {
    pub fn at(source: &str, start: usize) -> Self {
        let bytes = source.as_bytes();
        let end =
            memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |it| start + it);
        let next = bytes.len().min(end + 1 + usize::from(bytes[end..].starts_with(b"\r\n")));
        let mut line = Self { start, content: start, end, next, ..Self::default() };
        loop {
            line.content += run(&bytes[line.content..end], |byte| matches!(byte, b' ' | b'\t'));
            let rest = &bytes[line.content..end];
            let digits = run(rest, |byte| byte.is_ascii_digit());
            let length = match &rest[digits..] {
                [b'>', ..] | [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => 1,
                [b'.' | b')', b' ' | b'\t', ..] if (1..=9).contains(&digits) => digits + 1,
                [b'[', b'^', ..] if digits == 0 => match memchr::memmem::find(rest, b"]:") {
                    Some(label) => label + 2,
                    None => return line,
                },
                _ => return line,
            };
            if line.content - start > MAX_MARGIN {
                line.is_too_deep = true;
                return line;
            }
            line.quotes += usize::from(rest[0] == b'>');
            line.starts_item |= rest[0] != b'>';
            line.number =
                line.number.or((digits > 0).then_some(line.content..line.content + digits));
            line.content += length;
        }
    }

    /// The line that holds the byte at `at`.
    pub fn around(source: &str, at: usize) -> Self {
        let previous_end = memchr::memrchr2(b'\n', b'\r', &source.as_bytes()[..at]);
        Self::at(source, previous_end.map_or(0, |end| end + 1))
    }

    /// This line and all after it.
    pub fn all_from(source: &str, start: usize) -> impl Iterator<Item = Self> {
        let at = |start| (start < source.len()).then(|| Self::at(source, start));
        std::iter::successors(at(start), move |line| at(line.next))
    }

    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.content..self.end]
    }

    pub fn column(&self) -> usize {
        self.content - self.start
    }

    pub fn is_blank(&self) -> bool {
        self.content == self.end
    }
}

/// How many bytes at the start are alike.
pub fn run(bytes: &[u8], is_alike: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| is_alike(byte)).count()
}
