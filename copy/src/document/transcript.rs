//! A conversation as one document: its prompts, its tool calls, and the changes that let an answer
//! stand among them.

use std::borrow::Cow;

use extension_kit::screen;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::dialect::{self, Masked, SourceLine};
use super::tree::{Block, Inline};
use crate::call::{Call, CallResult, Tool};

/// The level of the headings "User" and "Assistant".
pub const HEADING_LEVEL: usize = 2;

/// Reads a prompt, which is not Markdown. Only its fenced code counts, and all else stays as typed.
pub fn read_prompt(prompt: &str, write: &mut dyn FnMut(&Block)) {
    let mut written = 0;
    for block in dialect::fenced_blocks(prompt) {
        // A code block has no place for a list marker before its fence, or for anything but a
        // language after it. Such a block stays typed text, so that nothing is lost.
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

/// Reads paragraphs in which nothing is markup, and keeps their line breaks.
fn read_typed(text: &str, write: &mut dyn FnMut(&Block)) {
    let lines: Vec<_> = text.lines().collect();
    for paragraph in lines.split(|line| line.trim().is_empty()).filter(|it| !it.is_empty()) {
        let content = paragraph.iter().flat_map(|&line| [Inline::Break, Inline::Text(line.into())]);
        write(&Block::Paragraph(content.skip(1).collect()));
    }
}

/// A call as every format shows it: ``Ran `cargo test` (exit 101)``, and perhaps code below that.
struct Caption<'a> {
    verb: &'static str,
    /// This is empty if the call has no subject, or if the subject is the `code`.
    subject: String,
    status: Option<&'a str>,
    code: Option<CaptionCode<'a>>,
}

/// A long command, or the diff of an edit.
struct CaptionCode<'a> {
    language: &'static str,
    body: Cow<'a, str>,
}

impl<'a> Caption<'a> {
    fn of(call: &'a Call) -> Self {
        const MAX_INLINE_BYTES: usize = 100;
        let mut caption =
            Self { verb: call.verb(), subject: String::new(), status: call.status(), code: None };
        let code = |language, body| Some(CaptionCode { language, body: dialect::cleaned(body) });
        let subject = &call.subject;
        match &call.tool {
            Tool::Shell(shell)
                if subject.len() > MAX_INLINE_BYTES || subject.contains(char::is_control) =>
            {
                caption.code = code(shell.language(), subject);
            }
            Tool::Shell(_) => caption.subject.clone_from(subject),
            Tool::Other { name } => {
                caption.subject = screen::one_line(format!("{name} {subject}").trim_end());
            }
            Tool::Edit | Tool::Read | Tool::Write => caption.subject = screen::one_line(subject),
        }
        if let CallResult::Changed(diff) = &call.result
            && !diff.is_empty()
        {
            caption.code = code("diff", diff);
        }
        caption
    }

    fn into_blocks(self) -> Vec<Block<'a>> {
        let mut line = vec![Inline::Text(self.verb.into())];
        if !self.subject.is_empty() {
            line.extend([Inline::Text(" ".into()), Inline::Code(self.subject.into())]);
        }
        line.extend(self.status.map(|status| Inline::Text(format!(" ({status})").into())));
        let mut blocks = vec![Block::Paragraph(line)];
        if let Some(CaptionCode { language, body }) = self.code {
            blocks.push(Block::Code { language: language.into(), body });
        }
        blocks
    }
}

/// A call as blocks, with `status` after its subject.
pub fn call_blocks<'a>(call: &'a Call, status: Option<&'a str>) -> Vec<Block<'a>> {
    Caption { status, ..Caption::of(call) }.into_blocks()
}

/// A call as an item of a Markdown list. Its marker is `*`, because the model's own lists mostly
/// have `-`, and two lists with the same marker would run together.
pub fn call_markdown(call: &Call) -> String {
    // The backticks around code must outnumber any run of them within it.
    let backticks = |code: &str, least: usize| {
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        "`".repeat(least.max(longest + 1))
    };
    let Caption { verb, subject, status, code } = Caption::of(call);
    let mut item = format!("* {verb}");
    if !subject.is_empty() {
        let ticks = backticks(&subject, 1);
        let gap = if subject.contains('`') { " " } else { "" };
        item.extend([" ", &ticks, gap, &subject, gap, &ticks]);
    }
    if let Some(status) = status {
        item.extend([" (", status, ")"]);
    }
    if let Some(CaptionCode { language, body }) = code {
        let fence = backticks(&body, 3);
        item += &format!("\n{fence}{language}\n{body}\n{fence}").replace('\n', "\n  ");
    }
    item
}

/// Moves all headings of an answer down alike, until the highest lies below [`HEADING_LEVEL`].
pub fn demote_headings(source: &str) -> Cow<'_, str> {
    // Most answers have no heading that high, and a look at each line is much quicker than parsing.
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
    let mut output = String::with_capacity(source.len());
    let mut copied = 0;
    for (level, range) in headings {
        let marker = "#".repeat((level + HEADING_LEVEL + 1 - highest).min(6));
        output.extend([&masked.source[copied..range.start], &marker]);
        let heading = masked.source[range.clone()].trim_end();
        copied = range.start + heading.len();
        match heading.rfind('\n') {
            // An underline can give only levels 1 and 2, so such a heading becomes one line with `#`.
            Some(end) => {
                output.extend([" ", masked.joined(range.start..range.start + end, " ").trim()]);
            }
            None => output.push_str(heading.trim_start().trim_start_matches('#')),
        }
    }
    (output + &masked.source[copied..]).into()
}

/// If `source` ends within a code block, gives the fence that closes it. Without that, the block
/// would swallow the rest of the export. This goes by plain `CommonMark`, since other programs will.
pub fn closing_fence(source: &str) -> Option<String> {
    if dialect::are_regular(source) {
        return None;
    }
    // A block is open if it takes in a paragraph that we add after it.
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
