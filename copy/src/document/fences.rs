//! Fenced code, taken straight from the source.

use super::Code;
use super::scanner::{Role, scan, tab_width};

/// Every fenced block in order, without its fence or the indentation of lists and quotes.
pub fn code_blocks(source: &str) -> Vec<Code> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let mut blocks: Vec<Code> = Vec::new();
    let mut ending = "";
    for line in scan(source) {
        match (line.role, blocks.last_mut()) {
            (Role::OpensFence { marker, length }, _) => {
                let fence = marker.to_string().repeat(length);
                let info = line.text.split_once(&fence).map_or("", |(_, info)| info);
                blocks.push(Code {
                    language: info.split_whitespace().next().unwrap_or("").into(),
                    body: String::new(),
                });
                ending = "";
            }
            (Role::Code { column, indent }, Some(code)) => {
                let (spaces, text) = from_column(line.text, column);
                let text = " ".repeat(spaces) + text;
                let spaces = text.len() - text.trim_start_matches(' ').len();
                code.body.extend([ending, &text[spaces.min(indent)..]]);
                ending = &source[line.range.start + line.text.len()..line.range.end];
            }
            _ => {}
        }
    }
    blocks
}

/// What is left of a tab that `column` falls into, as a number of spaces, and the text after it.
fn from_column(line: &str, column: usize) -> (usize, &str) {
    let mut reached = 0;
    for (at, c) in line.char_indices() {
        if reached >= column {
            return (reached - column, &line[at..]);
        }
        reached += if c == '\t' { tab_width(reached) } else { c.len_utf8() };
    }
    (reached.saturating_sub(column), "")
}

/// The line that would close a fence which `source` leaves open for all that follows it.
pub fn closing_fence(source: &str) -> Option<String> {
    scan(source).fold(None, |open, line| match line.role {
        Role::OpensFence { marker, length } if line.depth == 0 => {
            Some(marker.to_string().repeat(length))
        }
        Role::Code { .. } => open,
        _ => None,
    })
}
