//! A line of the source, split into its margin and its content.
//!
//! In `> 2. Run it`, the margin is `> 2. ` and the content is `Run it`.

use std::ops::Range;

/// The characters of the margin on the second and later lines of a quote or an item.
pub const MARGIN: [char; 3] = [' ', '\t', '>'];

/// A marker that stands further into its line than this many bytes is text. That bounds how deep
/// lists and quotes can nest.
const MAX_MARGIN: usize = 80;

/// The positions are offsets into the whole source.
#[derive(Clone, Default)]
pub struct SourceLine {
    pub start: usize,
    /// Where the content starts, after the spaces and the markers of quotes, items and footnotes.
    pub content: usize,
    /// Where the line ending starts.
    pub end: usize,
    /// Where the next line starts.
    pub next: usize,
    /// How many `>` the margin has.
    pub quotes: usize,
    /// Whether the margin has the marker of a list item or of a footnote.
    pub starts_item: bool,
    /// Where the digits of the first numbered marker stand.
    pub number: Option<Range<usize>>,
    /// Whether the content starts with a marker that is past [`MAX_MARGIN`].
    pub is_too_deep: bool,
}

impl SourceLine {
    /// The line that starts at `start`.
    pub fn at(source: &str, start: usize) -> Self {
        let bytes = source.as_bytes();
        let end =
            memchr::memchr2(b'\n', b'\r', &bytes[start..]).map_or(bytes.len(), |it| start + it);
        let ending_length = if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        let next = bytes.len().min(end + ending_length);
        let mut line = Self { start, content: start, end, next, ..Self::default() };
        // Each round moves `content` past some spaces and one marker.
        loop {
            line.content +=
                count_leading(&bytes[line.content..end], |byte| matches!(byte, b' ' | b'\t'));
            let rest = &bytes[line.content..end];
            let digits = count_leading(rest, |byte| byte.is_ascii_digit());
            let marker_length = match &rest[digits..] {
                [b'>', ..] | [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => 1,
                [b'.' | b')', b' ' | b'\t', ..] if (1..=9).contains(&digits) => digits + 1,
                [b'[', b'^', ..] if digits == 0 => match memchr::memmem::find(rest, b"]:") {
                    Some(label_end) => label_end + "]:".len(),
                    None => return line,
                },
                _ => return line,
            };
            if line.column() > MAX_MARGIN {
                line.is_too_deep = true;
                return line;
            }
            if rest[0] == b'>' {
                line.quotes += 1;
            } else {
                line.starts_item = true;
            }
            if digits > 0 && line.number.is_none() {
                line.number = Some(line.content..line.content + digits);
            }
            line.content += marker_length;
        }
    }

    /// The line that holds the byte at `at`.
    pub fn around(source: &str, at: usize) -> Self {
        let previous_end = memchr::memrchr2(b'\n', b'\r', &source.as_bytes()[..at]);
        Self::at(source, previous_end.map_or(0, |end| end + 1))
    }

    /// The line that starts at `start`, and all after it.
    pub fn all_from(source: &str, start: usize) -> impl Iterator<Item = Self> {
        let at = |start| (start < source.len()).then(|| Self::at(source, start));
        std::iter::successors(at(start), move |line| at(line.next))
    }

    /// The content, without the margin and the line ending.
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.content..self.end]
    }

    /// The length of the margin in bytes.
    pub fn column(&self) -> usize {
        self.content - self.start
    }

    /// Whether the line has no content. It may still have a margin.
    pub fn is_blank(&self) -> bool {
        self.content == self.end
    }
}

/// How many bytes in a row, from the start of `bytes`, pass the test.
pub fn count_leading(bytes: &[u8], passes: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| passes(byte)).count()
}
