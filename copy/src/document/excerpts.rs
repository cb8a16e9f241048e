//! The pieces of an answer that can be copied alone.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::dialect::{self, Masked};
use super::tree::Code;

/// An excerpt repeats the link definitions that it uses, so many excerpts with many definitions could
/// fill the memory. If that could take more than this, no excerpt gets any.
const MAX_REPEATED_BYTES: usize = 1 << 26;

/// A section or a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    /// The heading, or the names of the columns, without markup.
    pub title: String,
    /// How many of the other sections hold this one. It is 0 for a table.
    pub depth: usize,
    /// Its text, followed by the definitions of the links and footnotes that it uses.
    pub markdown: String,
}

/// Every fenced block in order, without its fence or the indentation of lists and quotes.
pub fn code_blocks(source: &str) -> Vec<Code> {
    let masked = Masked::new(source);
    let mut events = masked.parser().into_offset_iter();
    let mut blocks = Vec::new();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) = event {
            let body = masked.code_block(range.start, &mut events).into();
            blocks.push(Code { language: masked.language(range.start).into(), body });
        }
    }
    blocks
}

struct Heading {
    level: usize,
    title: String,
    start: usize,
}

struct TableSpan {
    /// The names of its columns.
    title: String,
    range: Range<usize>,
}

/// A place where a link or a footnote refers to its definition.
struct Reference {
    offset: usize,
    /// In lower case. A footnote's starts with `^`.
    label: String,
}

/// Where an answer's sections and tables are, found in one reading.
#[derive(Default)]
pub struct Contents<'a> {
    source: &'a str,
    /// The headings that start sections, which those in lists and quotes do not. If an answer has
    /// none, its lines that are all bold stand in.
    headings: Vec<Heading>,
    tables: Vec<TableSpan>,
    /// In the order of the source.
    references: Vec<Reference>,
    /// Where each [`Reference::label`] is defined.
    definitions: HashMap<String, Range<usize>>,
}

impl<'a> Contents<'a> {
    /// If the answer is a draft in a `markdown` fence, this gives the contents of the draft.
    pub fn of(source: &'a str) -> Self {
        let draft = dialect::split_at_draft(source).map(|split| split.draft);
        let masked = Masked::new(draft.unwrap_or(source));
        let mut contents = Self { source: masked.source, ..Self::default() };
        let events = masked.parser().into_offset_iter();
        for (label, link) in events.reference_definitions().iter() {
            contents.definitions.insert(label.to_lowercase(), link.span.clone());
        }
        // The text since the start of the latest heading, table or bold line.
        let mut title = String::new();
        let mut depth = 0;
        let mut bold_lines = Vec::new();
        for (event, range) in events {
            let start = range.start;
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
            match event {
                Event::Start(Tag::Heading { .. } | Tag::Table(_)) => title.clear(),
                Event::Text(text) => title += &masked.restore(text),
                Event::Code(code) => title += &masked.code_span(&code, range),
                Event::InlineHtml(_) => title += &masked.joined(range, " "),
                Event::SoftBreak | Event::HardBreak => title += " ",
                Event::End(TagEnd::TableCell) => title += ", ",
                Event::End(TagEnd::TableHead) => {
                    let title = title.trim_matches([',', ' ']).into();
                    contents.tables.push(TableSpan { title, range });
                }
                Event::End(TagEnd::Table) if let Some(table) = contents.tables.last_mut() => {
                    table.range.end = range.end;
                }
                Event::End(TagEnd::Heading(level)) if depth == 0 => {
                    let level = level as usize;
                    contents.headings.push(Heading { level, title: title.clone(), start });
                }
                Event::Start(Tag::Strong) if is_title_line(masked.source, &range) => title.clear(),
                Event::End(TagEnd::Strong) if is_title_line(masked.source, &range) => {
                    let title = title.trim_end_matches(':').into();
                    bold_lines.push(Heading { level: 1, title, start });
                }
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    contents.references.push(Reference { offset: start, label: id.to_lowercase() });
                }
                Event::FootnoteReference(name) => {
                    let label = format!("^{name}").to_lowercase();
                    contents.references.push(Reference { offset: start, label });
                }
                Event::Start(Tag::FootnoteDefinition(name)) => {
                    contents.definitions.entry(format!("^{name}").to_lowercase()).or_insert(range);
                }
                _ => {}
            }
        }
        if contents.headings.is_empty() {
            contents.headings = bold_lines;
        }
        let defined: usize = contents.definitions.values().map(Range::len).sum();
        if defined.saturating_mul(contents.headings.len() + contents.tables.len())
            > MAX_REPEATED_BYTES
        {
            contents.definitions.clear();
        }
        contents
    }

    /// The sections in the order of the source, so that each is followed by its subsections.
    pub fn sections(&self) -> Vec<Excerpt> {
        let mut headings = &self.headings[..];
        // A heading above all the others is the answer's title.
        while let [first, rest @ ..] = headings
            && rest.len() > 1
            && rest.iter().all(|heading| heading.level > first.level)
        {
            headings = rest;
        }
        let mut sections = Vec::new();
        let mut outer_levels = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
            let range = heading.start..next.map_or(self.source.len(), |next| next.start);
            let text = without_final_rule(self.source[range.clone()].trim_end());
            outer_levels.retain(|&level| level < heading.level);
            sections.push(self.excerpt(&heading.title, outer_levels.len(), text.into(), range));
            outer_levels.push(heading.level);
        }
        sections
    }

    /// The tables in order, without the indentation of lists and quotes.
    pub fn tables(&self) -> Vec<Excerpt> {
        let excerpt = |TableSpan { title, range }: &TableSpan| {
            let rows = self.source[range.clone()].trim_end().split_inclusive(['\n', '\r']);
            let text = rows.map(|row| row.trim_start_matches(dialect::MARGIN)).collect();
            self.excerpt(title, 0, text, range.clone())
        };
        self.tables.iter().map(excerpt).collect()
    }

    /// Makes an excerpt of `text`, which lies at `range`, and adds the definitions that lie elsewhere.
    fn excerpt(&self, title: &str, depth: usize, mut text: String, range: Range<usize>) -> Excerpt {
        let mut needed = BTreeSet::new();
        // A footnote can use further definitions.
        let mut pending = vec![range.clone()];
        while let Some(Range { start, end }) = pending.pop() {
            let first = self.references.partition_point(|it| it.offset < start);
            let references = self.references[first..].iter().take_while(|it| it.offset < end);
            for definition in references.filter_map(|it| self.definitions.get(&it.label)) {
                if !range.contains(&definition.start)
                    && needed.insert((definition.start, definition.end))
                {
                    pending.push(definition.clone());
                }
            }
        }
        for (start, end) in needed {
            text.extend(["\n\n", self.source[start..end].trim()]);
        }
        Excerpt { title: title.into(), depth, markdown: text }
    }
}

/// Whether the bold text at `range` fills its line, but for a colon, and has something to introduce.
fn is_title_line(source: &str, range: &Range<usize>) -> bool {
    let after = source[range.end..].trim_start_matches([':', ' ']);
    matches!(source.as_bytes()[..range.start], [] | [.., b'\n' | b'\r'])
        && after.starts_with(['\n', '\r'])
        && !after.trim_start().is_empty()
}

/// Drops a horizontal rule from the end of a `section`, since it only parts it from the next. Dashes
/// straight under text stay, because there they underline a heading.
fn without_final_rule(section: &str) -> &str {
    let text = section.trim_end_matches(['-', '*', '_']);
    let has_gap = ["\n\n", "\n\r\n", "\r\r"].iter().any(|gap| text.ends_with(gap));
    if has_gap && section.len() - text.len() >= 3 { text.trim_end() } else { section }
}
