//! A conversation as one document: its prompts, its tool calls, and the changes that let an answer
//! stand among them.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::dialect::{self, Masked, SourceLine};
use super::tree::{Block, Inline};
use crate::call::{Call, CallResult, Tool};

/// Of "User" and "Assistant".
pub const HEADING_LEVEL: usize = 2;

/// A prompt is not Markdown. Only its fences count, and all else stands as it was typed.
pub fn read_prompt(prompt: &str, write: &mut dyn FnMut(&Block)) {
    let mut written = 0;
    for block in dialect::fenced_blocks(prompt) {
        // A marker before the fence, or anything but a language after it, must not be lost.
        let is_bare = prompt[block.range.clone()].trim_start().starts_with(['`', '~']);
        if is_bare && block.info.chars().all(|c| c.is_ascii_alphanumeric() || "+#-".contains(c)) {
            read_typed(&prompt[written..block.range.start], write);
            let body = &prompt[block.body];
            let body = body.strip_suffix('\n').unwrap_or(body);
            write(&Block::Code { language: block.info.into(), body: body.into() });
            written = block.range.end;
        }
    }
    read_typed(&prompt[written..], write);
}

/// Paragraphs in which nothing is markup.
fn read_typed(text: &str, write: &mut dyn FnMut(&Block)) {
    let lines: Vec<_> = text.lines().collect();
    for paragraph in lines.split(|line| line.trim().is_empty()).filter(|it| !it.is_empty()) {
        let content = paragraph.iter().flat_map(|&line| [Inline::Break, Inline::Text(line.into())]);
        write(&Block::Paragraph(content.skip(1).collect()));
    }
}

/// What a call shows within its caption, and the language and the code that stand below it.
fn subject_and_code(call: &Call) -> (&str, Option<(&'static str, Cow<'_, str>)>) {
    const MAX_INLINE_BYTES: usize = 100;
    let is_long = call.subject.len() > MAX_INLINE_BYTES || call.subject.contains(char::is_control);
    match (call.tool, &call.result) {
        (Tool::Command { language }, _) if is_long => {
            ("", Some((language, dialect::cleaned(&call.subject))))
        }
        (_, CallResult::Diff(diff)) => (&call.subject, Some(("diff", dialect::cleaned(diff)))),
        _ => (&call.subject, None),
    }
}

pub fn call_blocks(call: &Call) -> Vec<Block<'_>> {
    let ((verb, status), (subject, code)) = (call.caption(), subject_and_code(call));
    let mut caption = vec![Inline::Text(verb.into()), Inline::Text(status.into())];
    if !subject.is_empty() {
        caption.splice(1..1, [Inline::Text(" ".into()), Inline::Code(subject.into())]);
    }
    let code = code.map(|(language, body)| Block::Code { language: language.into(), body });
    [Block::Paragraph(caption)].into_iter().chain(code).collect()
}

/// An item of a list. Its `*` keeps it apart from a list of the model's, which mostly has `-`.
pub fn call_markdown(call: &Call) -> String {
    let backticks = |code: &str, least: usize| {
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        "`".repeat(least.max(longest + 1))
    };
    let ((verb, status), (subject, code)) = (call.caption(), subject_and_code(call));
    let mut item = format!("* {verb}");
    if !subject.is_empty() {
        let (ticks, gap) = (backticks(subject, 1), if subject.contains('`') { " " } else { "" });
        item.extend([" ", &ticks, gap, subject, gap, &ticks]);
    }
    item += &status;
    if let Some((language, body)) = code {
        let fence = backticks(&body, 3);
        item += &format!("\n{fence}{language}\n{body}\n{fence}").replace('\n', "\n  ");
    }
    item
}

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
        Event::Start(Tag::Heading { level, .. }) => Some((level as usize, range)),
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
                output.extend([" ", masked.joined(range.start..range.start + end, " ").trim()]);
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
