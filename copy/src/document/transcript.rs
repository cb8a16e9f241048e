//! Changes to an answer's source that let it stand in a longer document.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::dialect::{self, Masked, SourceLine};

/// Of "User" and "Assistant".
pub const HEADING_LEVEL: usize = 2;

/// Moves every heading down by as much as puts the highest below [`HEADING_LEVEL`].
pub fn demote_headings(source: &str) -> Cow<'_, str> {
    // Parsing is slow beside copying, and most answers have no such heading.
    let could_be_high = |line: SourceLine| {
        let text = line.text(source).trim_start_matches('\u{feff}').trim_end();
        let is_underline = !text.is_empty() && text.trim_matches(['=', '-']).is_empty();
        is_underline || text.starts_with('#') && !text.starts_with("###")
    };
    if !SourceLine::all_from(source, 0).any(could_be_high) {
        return source.into();
    }
    let masked = Masked::new(source);
    let heading = |(event, range): (Event, std::ops::Range<usize>)| match event {
        Event::Start(Tag::Heading { level, .. }) if masked.label(range.start).is_none() => {
            Some((level as usize, range))
        }
        _ => None,
    };
    let headings: Vec<_> = masked.parser().into_offset_iter().filter_map(heading).collect();
    let highest = headings.iter().map(|(level, _)| *level).min();
    let Some(highest) = highest.filter(|&level| level <= HEADING_LEVEL) else {
        return source.into();
    };
    let (mut output, mut copied) = (String::with_capacity(source.len()), 0);
    for (level, range) in headings {
        let marker = "#".repeat((level + HEADING_LEVEL + 1 - highest).min(6));
        output.extend([&masked.source[copied..range.start], &marker]);
        let heading = masked.source[range.clone()].trim_end();
        copied = range.start + heading.len();
        match heading.rfind('\n') {
            // Only two levels can be written with an underline.
            Some(end) => {
                output.extend([" ", masked.unwrapped(range.start..range.start + end).trim()]);
            }
            None => output.push_str(heading.trim_start().trim_start_matches('#')),
        }
    }
    (output + &masked.source[copied..]).into()
}

/// The fence that `source` leaves open for all that follows it, as any other program reads it.
pub fn closing_fence(source: &str) -> Option<String> {
    if dialect::are_regular(source) {
        return None;
    }
    let probe = format!("{source}\n\nx");
    let mut events = Parser::new(&probe).into_offset_iter();
    let (_, block) = events.find(|(event, range)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))))
            && range.end == probe.len()
    })?;
    let fence = probe[block].trim_start();
    let marker = fence.chars().next()?;
    Some(fence.chars().take_while(|&c| c == marker).collect())
}
