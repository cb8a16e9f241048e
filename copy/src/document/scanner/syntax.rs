//! What the start of a line means in Markdown. Each function takes a line without its indent.

/// Tags that open an HTML block whatever follows them.
const BLOCK_TAGS: &str = "address article aside base basefont blockquote body caption center col colgroup dd details \
    dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html \
    iframe legend li link main menu menuitem nav noframes ol optgroup option p param search section summary table \
    tbody td tfoot th thead title tr track ul";

#[derive(Clone, Copy, PartialEq)]
pub enum HtmlEnd {
    BlankLine,
    AnyOf(&'static [&'static str]),
}

pub struct ListMarker {
    /// The bullet, or the `.` or `)` after the number. Items of one list share it.
    pub kind: char,
    pub width: usize,
    pub may_interrupt: bool,
}

pub fn run_of(text: &str, marker: char) -> usize {
    text.len() - text.trim_start_matches(marker).len()
}

fn is_word_end(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(' ')
}

pub fn is_rule(text: &str) -> bool {
    ['-', '*', '_'].into_iter().any(|marker| {
        text.starts_with(marker)
            && text.chars().all(|c| c == marker || c == ' ')
            && text.matches(marker).count() >= 3
    })
}

pub fn is_underline(text: &str) -> bool {
    let text = text.trim_end_matches(' ');
    !text.is_empty() && (run_of(text, '=') == text.len() || run_of(text, '-') == text.len())
}

pub fn is_heading(text: &str) -> bool {
    let level = run_of(text, '#');
    (1..=6).contains(&level) && is_word_end(&text[level..])
}

/// The marker and its length.
pub fn fence(text: &str) -> Option<(char, usize)> {
    let marker = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = run_of(text, marker);
    (length >= 3 && (marker == '~' || !text[length..].contains('`'))).then_some((marker, length))
}

pub fn list_marker(text: &str) -> Option<ListMarker> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let kind = text[digits..].chars().next()?;
    let is_marker =
        if digits == 0 { "-+*".contains(kind) } else { digits <= 9 && ".)".contains(kind) };
    let rest = text.get(digits + 1..).filter(|rest| is_marker && is_word_end(rest))?;
    let may_interrupt = matches!(&text[..digits], "" | "1") && run_of(rest, ' ') < rest.len();
    Some(ListMarker { kind, width: digits + 1, may_interrupt })
}

/// The width of `[^label]:` and the spaces after it.
pub fn footnote_marker(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("[^")?;
    let label = rest.find([']', '[', ' ']).filter(|&length| length > 0)?;
    Some(text.len() - rest[label..].strip_prefix("]:")?.trim_start_matches(' ').len())
}

/// How the HTML block that `text` opens will end.
pub fn html(text: &str, in_paragraph: bool) -> Option<HtmlEnd> {
    let rest = text.strip_prefix('<')?;
    let (is_closing, tag) = rest.strip_prefix('/').map_or((false, rest), |tag| (true, tag));
    let (name, after) = tag
        .split_at(tag.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(tag.len()));
    let is_among = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
    let name_ends = is_word_end(after) || after.starts_with('>');
    Some(match rest.as_bytes() {
        [b'!', b'-', b'-', ..] => HtmlEnd::AnyOf(&["-->"]),
        [b'?', ..] => HtmlEnd::AnyOf(&["?>"]),
        [b'!', letter, ..] if letter.is_ascii_alphabetic() => HtmlEnd::AnyOf(&[">"]),
        _ if rest.starts_with("![CDATA[") => HtmlEnd::AnyOf(&["]]>"]),
        _ if !is_closing && name_ends && is_among("pre script style textarea") => {
            HtmlEnd::AnyOf(&["</pre>", "</script>", "</style>", "</textarea>"])
        }
        _ if (name_ends || after.starts_with("/>")) && is_among(BLOCK_TAGS) => HtmlEnd::BlankLine,
        _ if !in_paragraph
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && completes_tag(after, is_closing) =>
        {
            HtmlEnd::BlankLine
        }
        _ => return None,
    })
}

/// Whether only attributes and the tag's end follow its name.
fn completes_tag(after: &str, is_closing: bool) -> bool {
    let Some(mut attributes) = after.trim_end_matches(' ').strip_suffix('>') else { return false };
    if !is_closing {
        attributes = attributes.strip_suffix('/').unwrap_or(attributes);
        while let Some(rest) = after_attribute(attributes) {
            attributes = rest;
        }
    }
    attributes.trim_matches(' ').is_empty()
}

fn after_attribute(text: &str) -> Option<&str> {
    let name = text.strip_prefix(' ')?.trim_start_matches(' ');
    let rest = name.strip_prefix(|c: char| c.is_ascii_alphabetic() || "_:".contains(c))?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_:.-".contains(c));
    let Some(value) = rest.trim_start_matches(' ').strip_prefix('=') else { return Some(rest) };
    let value = value.trim_start_matches(' ');
    match value.chars().next()? {
        quote @ ('"' | '\'') => Some(value[1..].split_once(quote)?.1),
        _ => Some(value.trim_start_matches(|c| !" \"'=<>`".contains(c)))
            .filter(|rest| rest.len() < value.len()),
    }
}

/// How many cells `text` has as a row of a table.
pub fn cells(text: &str) -> usize {
    let row = text.trim_matches(' ').replace("\\\\", "..").replace("\\|", "..");
    let row = row.strip_prefix('|').unwrap_or(&row);
    if row.is_empty() { 0 } else { row.strip_suffix('|').unwrap_or(row).split('|').count() }
}

/// Whether `text` is the row under a table's header.
pub fn is_delimiter_row(text: &str) -> bool {
    let is_delimiter = |cell: &str| {
        let cell = cell.trim_matches(' ');
        let cell = cell.strip_prefix(':').unwrap_or(cell);
        let cell = cell.strip_suffix(':').unwrap_or(cell);
        !cell.is_empty() && run_of(cell, '-') == cell.len()
    };
    let row = text.trim_end_matches(' ');
    let row = row.strip_prefix('|').unwrap_or(row);
    row.strip_suffix('|').unwrap_or(row).split('|').all(is_delimiter)
}
