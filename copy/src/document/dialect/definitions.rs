//! Link definitions. The parser drops those that nothing uses, but a model lists its sources so.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::OPTIONS;

/// `lines` are those that look like a definition. The parser is asked which of them are, and are used.
pub fn mask(source: &str, masked: &mut [u8], lines: Vec<Range<usize>>) {
    let text = String::from_utf8_lossy(masked).into_owned();
    let mut events = Parser::new_ext(&text, OPTIONS).into_offset_iter();
    // Where something starts that reaches the reader.
    let mut kept = HashSet::new();
    while let Some((event, range)) = events.next() {
        kept.insert(range.start);
        if let Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) = event
            && let Some(span) = events.reference_definitions().get(&id).map(|it| it.span.clone())
            && kept.insert(span.start)
        {
            // The label stays masked, like the label in the link. The address must not be.
            let address = span.start + text[span.clone()].find("]:").unwrap_or(0)..span.end;
            masked[address.clone()].copy_from_slice(source[address].as_bytes());
        }
    }
    for line in lines {
        let is_comment = ["]: #", "]: <>"].iter().any(|it| source[line.clone()].contains(it));
        if !kept.contains(&line.start) && !is_comment {
            // HTML is shown as written, and this kind ends with its line.
            masked[line.clone()].fill(b'x');
            masked[line.start..line.start + 2].copy_from_slice(b"<!");
            masked[line.end - 1] = b'>';
        }
    }
}
