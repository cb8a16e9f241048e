//! Goes through the source line by line and applies every mask.

use super::fences;
use super::line::SourceLine;
use super::spans::Spans;
use super::table::OpenTable;

pub fn mask(source: &str, has_details: bool) -> Spans<'_> {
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
