//! Goes through the source line by line and applies every mask.

use super::fences;
use super::labels::{Labels, tag_name};
use super::line::SourceLine;
use super::spans::Spans;
use super::table::Table;

pub fn mask<'a>(source: &'a str, labels: &mut Labels) -> Spans<'a> {
    let mut spans = Spans::new(source);
    let code = fences::blocks(source);
    let mut ahead = code.iter().map(|block| &block.range).peekable();
    let (mut previous, mut last_number, mut table) = (SourceLine::default(), 0, None);
    for line in SourceLine::all_from(source, 0) {
        while ahead.next_if(|block| block.end <= line.start).is_some() {}
        let in_code = ahead.peek().is_some_and(|block| block.start <= line.start);
        let text = line.text(source);
        table = Table::continued(table, source, &line, &previous);
        if in_code
            || line.is_blank()
            || line.starts_item
            || table.is_some()
            || text.starts_with('#')
        {
            spans.end_paragraph();
        }
        if !in_code {
            mask_number(source, &mut spans.masked, &line, &previous, &mut last_number);
            let mut skipped = None;
            if text.starts_with(['<', '[']) && !spans.is_in_formula(&line) {
                let starts_quote = line.quotes > previous.quotes;
                skipped = labels.mask(source, &mut spans.masked, &line, starts_quote);
                skipped =
                    skipped.or_else(|| mask_wrapper(source, &mut spans.masked, &line, &previous));
            }
            let has_surplus = table.as_ref().map(|table| table.has_surplus(text));
            spans.mask(&line, line.content + skipped.unwrap_or(0), has_surplus);
        }
        // These two bound time and memory, so they do not rely on knowing what is code.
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

/// Masks a step's number as 1, since only a list that starts at 1 can interrupt a paragraph.
fn mask_number(
    source: &str,
    masked: &mut [u8],
    line: &SourceLine,
    previous: &SourceLine,
    last: &mut u32,
) {
    let Some(digits) = line.number.clone() else { return };
    let number = source[digits.clone()].parse().unwrap_or(0);
    let is_mid_sentence =
        !previous.starts_item && previous.text(source).ends_with(char::is_lowercase);
    if !is_mid_sentence || number == *last + 1 {
        masked[digits.clone()].fill(b'0');
        masked[digits.end - 1] = b'1';
    }
    *last = number;
}

/// Masks a tag such as `<answer>`, which would hide the Markdown after it. Returns its length.
fn mask_wrapper(
    source: &str,
    masked: &mut [u8],
    line: &SourceLine,
    previous: &SourceLine,
) -> Option<usize> {
    const NOT_WRAPPERS: [&str; 5] = ["br", "pre", "script", "style", "textarea"];
    let text = line.text(source);
    let name = tag_name(text).trim_start_matches('/');
    let is_wrapper = text.starts_with('<')
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && !NOT_WRAPPERS.iter().any(|other| other.eq_ignore_ascii_case(name))
        && !SourceLine::at(source, line.next).text(source).starts_with('<')
        && !previous.text(source).ends_with("]:");
    let length = text.find('>').filter(|_| is_wrapper)?;
    masked[line.content..line.content + length].fill(b'x');
    Some(length)
}
