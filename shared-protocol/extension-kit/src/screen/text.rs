//! Text that is safe on a terminal. zot filters nothing, and cuts long lines.

use unicode_width::UnicodeWidthChar;

/// Without this bound, a line of zero-width characters would fit at any length.
const MAX_CHARS_PER_COLUMN: usize = 8;

/// What to draw for `c` within a line. A control character becomes a visible one, such as `␛` for
/// Escape, so that the terminal does not obey it.
fn shown(c: char) -> char {
    match c {
        '\t' => ' ',
        '\n' | '\u{2028}' | '\u{2029}' => '⏎',
        '\0'..='\u{1f}' => char::from_u32('␀' as u32 + c as u32).unwrap_or('�'),
        // The last two ranges reverse the direction of the text after them.
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '�',
        _ => c,
    }
}

fn columns(c: char) -> usize {
    // The emoji selector has no width of its own, but widens the character before it to two
    // columns.
    if c == '\u{fe0f}' { 1 } else { shown(c).width().unwrap_or(0) }
}

/// The columns that [`one_line`] of `text` takes.
pub fn width(text: &str) -> usize {
    text.chars().map(columns).sum()
}

/// `text` with every control character, newlines too, replaced by a visible one.
pub fn one_line(text: &str) -> String {
    // Most text needs no change. In UTF-8, every character that `shown` replaces has one of these
    // bytes, so text without them is copied as it is.
    let is_suspect = |byte: u8| matches!(byte, 0..=0x1f | 0x7f..=0x9f);
    if text.bytes().any(is_suspect) { text.chars().map(shown).collect() } else { text.into() }
}

/// `text` made *inert*: a terminal only shows it, and obeys nothing in it. This is as [`one_line`],
/// but line breaks and tabs stay.
pub fn inert(text: &str) -> String {
    let keep_layout = |c| if matches!(c, '\n' | '\t') { c } else { shown(c) };
    text.replace("\r\n", "\n").chars().map(keep_layout).collect()
}

/// A stranger's `text` as a JSON string, for a model's prompt. It can end neither its quotation nor
/// its line, and since models take XML tags for the structure of a prompt, it can open or close no
/// tag either.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(inert(text)).to_string().replace('<', "\\u003c")
}

/// How many bytes of `chars` fit into `width` columns.
fn fitting_bytes(chars: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used_columns = 0;
    let mut bytes = 0;
    for c in chars.take(width.saturating_mul(MAX_CHARS_PER_COLUMN)) {
        used_columns += columns(c);
        if used_columns > width {
            break;
        }
        bytes += c.len_utf8();
    }
    bytes
}

/// [`one_line`] of `text`, cut to `width` columns with `…` at the end. What is cut off is not read,
/// so a huge text costs no more than a short one.
pub fn fit(text: &str, width: usize) -> String {
    // No character has more columns than bytes, so a text of few bytes needs no measuring.
    if text.len() <= width || fitting_bytes(text.chars(), width) == text.len() {
        return one_line(text);
    }
    one_line(&text[..fitting_bytes(text.chars(), width.saturating_sub(1))]) + "…"
}

/// As [`fit`], but keeps the end, which is what matters in a path.
pub fn fit_end(text: &str, width: usize) -> String {
    if fitting_bytes(text.chars(), width) == text.len() {
        return one_line(text);
    }
    let kept = fitting_bytes(text.chars().rev(), width.saturating_sub(1));
    format!("…{}", one_line(&text[text.len() - kept..]))
}

/// All of `text` as inert lines of at most `width` columns, broken at spaces where it has them.
pub fn wrap(text: &str, width: usize) -> impl Iterator<Item = String> {
    text.lines().flat_map(move |line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let (row, after) = split_row(rest.take()?, width);
            if !after.is_empty() {
                rest = Some(after);
            }
            Some(one_line(row))
        })
    })
}

/// The first row of a wrapped `line`, and the rest of it. A space at the break belongs to neither.
fn split_row(line: &str, width: usize) -> (&str, &str) {
    // Take at least one character. Otherwise we would never get past one that is wider than the
    // row.
    let end = fitting_bytes(line.chars(), width).max(line.ceil_char_boundary(1));
    if end == line.len() {
        return (line, "");
    }
    let last_space = if line[end..].starts_with(' ') { Some(end) } else { line[..end].rfind(' ') };
    match last_space {
        // A space within the indentation is no place to break, since the row would be blank.
        Some(space) if !line[..space].trim().is_empty() => (&line[..space], &line[space + 1..]),
        _ => line.split_at(end),
    }
}

/// As [`fit`], but drops the middle: an error starts with the action and ends with the cause.
pub fn fit_ends(text: &str, width: usize) -> String {
    let (head, tail) = text.split_at(fitting_bytes(text.chars(), width / 2));
    one_line(head) + &fit_end(tail, width - width / 2)
}

/// `1 note`, `2 notes`: for nouns whose plural adds an `s`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(one_line("a\u{1b}[31m\r\n\t\u{9b}\u{202e}"), "a␛[31m␍⏎ ��");
        assert_eq!(inert("a\r\n\tb\u{7}"), "a\n\tb␇");
    }

    #[test]
    fn fitting_counts_columns() {
        assert_eq!(fit("雪雪雪", 6), "雪雪雪");
        assert_eq!(fit("雪雪雪", 5), "雪雪…");
        assert_eq!(fit_end("/long/path/file.md", 9), "…/file.md");
        assert!(fit(&"\u{301}".repeat(10_000), 10).len() < 200);
    }

    #[test]
    fn wrapping_prefers_spaces_and_keeps_blank_lines() {
        let lines: Vec<_> = wrap("one two three\n\n  abcdefghij", 7).collect();
        assert_eq!(lines, ["one two", "three", "", "  abcde", "fghij"]);
    }

    #[test]
    fn a_character_wider_than_the_line_gets_a_line_of_its_own() {
        // This Khmer sign takes three columns.
        assert_eq!(wrap("\u{17d8}a", 2).take(3).collect::<Vec<_>>(), ["\u{17d8}", "a"]);
    }

    #[test]
    fn a_long_error_keeps_both_ends() {
        let line = fit_ends(&format!("cannot write {}: disk full", "x".repeat(9000)), 640);
        assert!(
            line.starts_with("cannot write") && line.ends_with("disk full") && width(&line) == 640
        );
    }

    #[test]
    fn wrapping_random_text_loses_nothing_and_fits() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = ['a', ' ', ' ', '雪', '\u{301}', '\u{1b}', '🎉', '\t'];
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..60)).filter_map(|_| random.choice(alphabet)).collect();
            let limit = random.usize(2..12);
            let lines: Vec<_> = wrap(&text, limit).collect();
            assert!(lines.iter().all(|line| width(line) <= limit), "{text:?}");
            assert_eq!(lines.concat().replace(' ', ""), one_line(&text).replace(' ', ""));
        }
    }
}
