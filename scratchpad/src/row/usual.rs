//! A shortcut for lines exactly as the original or we write them, which is nearly all.
//!
//! It finds the fields without decoding the text. Any line that it is not sure of goes to the
//! JSON parser instead, and a test holds the two to the same result.

use std::borrow::Cow;

pub struct Usual<'a> {
    pub at: &'a [u8],
    pub text: TextSpan,
    /// The digits of the number.
    pub number: Option<&'a [u8]>,
    pub pinned: bool,
    pub is_by_model: bool,
}

/// Where a line holds its text, between the quotes.
#[derive(Clone, Copy, Debug)]
pub struct TextSpan {
    start: u8,
    has_escapes: bool,
    len: u32,
}

impl<'a> Usual<'a> {
    pub fn scan(line: &'a [u8]) -> Option<Self> {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let rest = line.strip_prefix(br#"{"at":""#)?;
        let (at, rest) = rest.split_at(memchr::memchr2(b'"', b'\\', rest)?);
        let rest = rest.strip_prefix(br#"","text":""#)?;
        let start = (line.len() - rest.len()).try_into().ok()?;
        let (len, has_escapes) = string_len(rest)?;
        let mut rest = &rest[len + 1..];
        let mut number = None;
        if let Some(field) = rest.strip_prefix(br#","number":"#) {
            let digits = field.iter().take_while(|byte| byte.is_ascii_digit()).count();
            number = Some(Some(&field[..digits]).filter(|digits| digits.first() > Some(&b'0'))?);
            rest = &field[digits..];
        }
        let mut has = |field: &[u8]| rest.strip_prefix(field).inspect(|&end| rest = end).is_some();
        let (pinned, is_by_model) = (has(br#","pinned":true"#), has(br#","by":"model""#));
        let text = TextSpan { start, has_escapes, len: len.try_into().ok()? };
        (rest == b"}" && is_clean(line)).then_some(Self { at, text, number, pinned, is_by_model })
    }
}

impl TextSpan {
    /// `line` is the one that was scanned.
    pub fn decode(self, line: &[u8]) -> Option<Cow<'_, str>> {
        let (start, end) = (usize::from(self.start), usize::from(self.start) + self.len as usize);
        if self.has_escapes {
            serde_json::from_slice(&line[start - 1..=end]).ok().map(Cow::Owned)
        } else {
            str::from_utf8(&line[start..end]).ok().map(Cow::Borrowed)
        }
    }
}

/// The bytes before the closing quote, and whether they hold an escape.
fn string_len(json: &[u8]) -> Option<(usize, bool)> {
    let mut from = 0;
    loop {
        let found = from + memchr::memchr2(b'"', b'\\', &json[from..])?;
        match &json[found..] {
            [b'"', ..] => return Some((found, from > 0)),
            [_, b'"' | b'\\' | b'n' | b'r' | b't', ..] => from = found + 2,
            _ => return None,
        }
    }
}

/// Whether the line is UTF-8 with no control character. One quick pass settles most lines.
fn is_clean(line: &[u8]) -> bool {
    let is_plain = |byte: &u8| byte.cast_signed() >= 0x20;
    line.iter().fold(true, |all, byte| all & is_plain(byte))
        || line.iter().copied().min() >= Some(b' ') && str::from_utf8(line).is_ok()
}
