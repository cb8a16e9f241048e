//! The pieces of an answer that can be copied alone.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::dialect::{self, Masked};
use super::tree::Code;

/// A section or a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    /// The heading, or the names of the columns, without markup.
    pub title: String,
    /// With the definitions of the links and footnotes that it uses.
    pub markdown: String,
}

/// Every fenced block in order, without its fence or the indentation of lists and quotes.
pub fn code_blocks(source: &str) -> Vec<Code> {
    let masked = Masked::new(source);
    let mut events = masked.parser().into_offset_iter();
    let mut blocks = Vec::new();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let body = masked.code_block(range.start, &mut events).into();
            blocks.push(Code { language: masked.language(&info).into(), body });
        }
    }
    blocks
}

/// At the highest level that has more than one heading, or else at the highest level.
pub fn sections(outline: &Outline) -> Vec<Excerpt> {
    let count = |level| outline.headings.iter().filter(|(it, _)| *it == level).count();
    let level = (1..=6).find(|&it| count(it) > 1).or_else(|| (1..=6).find(|&it| count(it) > 0));
    let bounds: Vec<_> = outline.headings.iter().filter(|(it, _)| Some(*it) <= level).collect();
    let ends =
        bounds.iter().skip(1).map(|(_, next)| next.range.start).chain([outline.source.len()]);
    let sections = bounds.iter().zip(ends).filter(|((it, _), _)| Some(*it) == level);
    sections
        .map(|((_, heading), end)| {
            let range = heading.range.start..end;
            // A rule before the next heading belongs to neither section.
            let text = outline.source[range.clone()].trim_end();
            let rule = outline.rules.get(&(range.start + text.len()));
            let text = rule.map_or(text, |&rule| outline.source[range.start..rule].trim_end());
            outline.excerpt(&heading.title, text.into(), range)
        })
        .collect()
}

/// Every table in order, without the indentation of lists and quotes.
pub fn tables(outline: &Outline) -> Vec<Excerpt> {
    let excerpt = |table: &Titled| {
        let rows = outline.source[table.range.clone()].trim_end().split_inclusive('\n');
        let text = rows.map(|row| row.trim_start_matches(dialect::MARGIN)).collect();
        outline.excerpt(&table.title, text, table.range.clone())
    };
    outline.tables.iter().map(excerpt).collect()
}

struct Titled {
    title: String,
    range: Range<usize>,
}

/// What one reading of an answer finds, for both its sections and its tables.
#[derive(Default)]
pub struct Outline<'a> {
    source: &'a str,
    /// With their levels. Those in lists and quotes start no section.
    headings: Vec<(usize, Titled)>,
    tables: Vec<Titled>,
    /// Where each rule starts, by where it ends.
    rules: HashMap<usize, usize>,
    /// Where each link or footnote is used, in order, and its label in lower case.
    uses: Vec<(usize, String)>,
    /// By label. A footnote's starts with `^`.
    definitions: HashMap<String, Range<usize>>,
}

impl<'a> Outline<'a> {
    /// Of the draft, if the answer is one.
    pub fn of(source: &'a str) -> Self {
        let masked = Masked::new(dialect::split_at_draft(source).map_or(source, |parts| parts[1]));
        let mut outline = Self { source: masked.source, ..Self::default() };
        let mut events = masked.parser().into_offset_iter();
        let links = events.reference_definitions().iter();
        outline.definitions =
            links.map(|(it, link)| (it.to_lowercase(), link.span.clone())).collect();
        let (mut title, mut depth) = (String::new(), 0);
        for (event, range) in events.by_ref() {
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
            match event {
                Event::Start(Tag::Heading { .. } | Tag::TableHead) => title.clear(),
                Event::Text(text) => title += &masked.restore(text),
                Event::Code(code) => title += &masked.code_span(&code, range),
                Event::InlineHtml(_) => title += &masked.unwrapped(range),
                Event::SoftBreak | Event::HardBreak => title += " ",
                Event::End(TagEnd::TableCell) => title += ", ",
                Event::End(TagEnd::TableHead) => {
                    let title = title.trim_matches([',', ' ']).into();
                    outline.tables.push(Titled { title, range });
                }
                Event::End(TagEnd::Table) => {
                    outline.tables.last_mut().into_iter().for_each(|it| it.range.end = range.end);
                }
                Event::End(TagEnd::Heading(level))
                    if depth == 0 && masked.label(range.start).is_none() =>
                {
                    outline.headings.push((level as usize, Titled { title: title.clone(), range }));
                }
                Event::Rule if depth == 0 => {
                    let length = masked.source[range.clone()].trim_end().len();
                    outline.rules.insert(range.start + length, range.start);
                }
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    outline.uses.push((range.start, id.to_lowercase()));
                }
                Event::FootnoteReference(name) => {
                    outline.uses.push((range.start, format!("^{name}").to_lowercase()));
                }
                Event::Start(Tag::FootnoteDefinition(name)) => {
                    outline.definitions.entry(format!("^{name}").to_lowercase()).or_insert(range);
                }
                _ => {}
            }
        }
        outline
    }

    /// `markdown` is the text at `range`; the definitions that it needs from elsewhere are added.
    fn excerpt(&self, title: &str, mut markdown: String, range: Range<usize>) -> Excerpt {
        let mut needed = BTreeSet::new();
        // A footnote can use further definitions.
        let mut pending = vec![range.clone()];
        while let Some(Range { start, end }) = pending.pop() {
            let first = self.uses.partition_point(|(at, _)| *at < start);
            let uses = self.uses[first..].iter().take_while(|(at, _)| *at < end);
            for definition in uses.filter_map(|(_, label)| self.definitions.get(label)) {
                if !range.contains(&definition.start)
                    && needed.insert((definition.start, definition.end))
                {
                    pending.push(definition.clone());
                }
            }
        }
        for (start, end) in needed {
            markdown.extend(["\n\n", self.source[start..end].trim()]);
        }
        Excerpt { title: title.into(), markdown }
    }
}
