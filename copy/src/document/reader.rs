//! From the parser's events to the tree.

use std::borrow::Cow;
use std::mem::{replace, take};
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Tag};

use super::dialect::{Address, MARGIN, Masked, SourceLine, tag_name};
use super::lists;
use super::tree::{Block, Inline, Item, Link, Style, Table};

/// Of elements within each other. Deeper ones keep only their text, so no walk overflows the stack.
const MAX_DEPTH: usize = 100;

/// Gives each outermost block to `write`.
pub fn read(source: &str, write: &mut dyn FnMut(&Block)) {
    let mut masked = Masked::new(source);
    let mut parser = masked.parser();
    if parser.reference_definitions().iter().next().is_some() {
        drop(parser);
        masked.show_unused_definitions();
        parser = masked.parser();
    }
    let mut builder = TreeBuilder {
        masked: &masked,
        events: parser.into_offset_iter(),
        write,
        addresses: &masked.addresses,
        open: Open::default(),
    };
    builder.blocks().iter().for_each(write);
}

struct TreeBuilder<'a, 'w> {
    masked: &'a Masked<'a>,
    events: OffsetIter<'a>,
    write: &'w mut dyn FnMut(&Block),
    /// The bare addresses that are still ahead.
    addresses: &'a [Address],
    open: Open<'a>,
}

/// What has been read of the elements that have not ended yet.
#[derive(Default)]
struct Open<'a> {
    depth: usize,
    /// Of the innermost quote, item or footnote.
    blocks: Vec<Block<'a>>,
    inlines: Vec<Inline<'a>>,
    cells: Vec<Vec<Inline<'a>>>,
    /// Where the text of the paragraph's first line starts, once there is a second line.
    column: Option<usize>,
    /// Where the last list starts, as does its first item.
    list_start: usize,
    checked: Option<bool>,
    in_link: bool,
}

impl<'a> TreeBuilder<'a, '_> {
    /// Reads to the end of the element that has just started.
    fn content(&mut self) {
        let mut flattened = 0;
        self.open.depth += 1;
        while let Some((event, range)) = self.events.next() {
            match event {
                Event::Start(tag) if self.open.depth > MAX_DEPTH && nests(&tag) => flattened += 1,
                Event::Start(tag) => self.element(tag, range),
                Event::End(_) if flattened > 0 => flattened -= 1,
                Event::End(_) => break,
                Event::Text(text) => self.text(&text),
                Event::Code(code) => self.lines(self.masked.code_span(&code, range), Inline::Code),
                Event::SoftBreak | Event::HardBreak => self.line_break(range),
                Event::InlineHtml(_) => match self.masked.joined(range, "\n") {
                    // The only way to break a line in a table's cell.
                    tag if tag.trim_end_matches(['>', '/', ' ']).eq_ignore_ascii_case("<br") => {
                        self.open.inlines.push(Inline::Break);
                    }
                    tag => self.lines(tag, Inline::Text),
                },
                Event::Html(line) => {
                    self.text(line.trim_end_matches('\n'));
                    if line.ends_with('\n') {
                        self.open.inlines.push(Inline::Break);
                    }
                }
                Event::FootnoteReference(_) => {
                    let mark = Inline::Text(footnote_mark(&self.masked.source[range]).into());
                    self.open.inlines.push(Inline::Styled(Style::Superscript, vec![mark]));
                }
                Event::TaskListMarker(is_done) => self.open.checked = Some(is_done),
                Event::Rule => {
                    self.end_paragraph();
                    self.open.blocks.push(Block::Rule);
                }
                Event::InlineMath(_) | Event::DisplayMath(_) => {}
            }
        }
        self.open.depth -= 1;
    }

    fn element(&mut self, tag: Tag<'a>, range: Range<usize>) {
        let is_image = matches!(tag, Tag::Image { .. });
        let inline = match tag {
            Tag::Emphasis => Inline::Styled(Style::Emphasis, self.inlines()),
            Tag::Strong => Inline::Styled(Style::Strong, self.inlines()),
            Tag::Strikethrough => Inline::Styled(Style::Strike, self.inlines()),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let url = self.masked.destination(link_type, dest_url, range);
                let was_in_link = replace(&mut self.open.in_link, true);
                let label = self.inlines();
                self.open.in_link = was_in_link;
                Inline::Link(Box::new(Link { url, label, is_image }))
            }
            tag => return self.block(tag, range),
        };
        self.open.inlines.push(inline);
    }

    fn block(&mut self, tag: Tag<'a>, range: Range<usize>) {
        self.end_paragraph();
        match tag {
            Tag::Heading { level, .. } => {
                let heading = Block::Heading(level as usize, self.inlines());
                self.open.blocks.push(heading);
                // Nothing after a heading changes what is before it, so that can be written and freed.
                if self.open.depth == 1 {
                    self.open.blocks.drain(..).for_each(|block| (self.write)(&block));
                }
            }
            Tag::CodeBlock(kind) => {
                let is_fenced = matches!(kind, CodeBlockKind::Fenced(_));
                let language = if is_fenced { self.masked.language(range.start) } else { "" };
                let body = self.masked.code_block(range.start, &mut self.events);
                self.open.blocks.push(Block::Code { language: language.into(), body });
            }
            Tag::Table(align) => {
                self.content();
                let cells = take(&mut self.open.cells);
                self.open.blocks.push(Block::Table(Table { align, cells }));
            }
            Tag::TableCell => {
                let cell = self.inlines();
                self.open.cells.push(cell);
            }
            Tag::List(_) => {
                self.open.list_start = range.start;
                self.content();
                lists::finish_list(&mut self.open.blocks);
            }
            Tag::Item => {
                let is_first = range.start == self.open.list_start;
                let (indent, number) = self.masked.item_marker(range.start);
                let outer_checked = self.open.checked.take();
                let blocks = self.blocks();
                let checked = replace(&mut self.open.checked, outer_checked);
                let item = Item { number, checked, indent, blocks };
                lists::push_item(&mut self.open.blocks, item, is_first);
            }
            Tag::BlockQuote(alert) => {
                let mut blocks = self.blocks();
                if let Some(alert) = alert {
                    let name = ["Note", "Tip", "Important", "Warning", "Caution"][alert as usize];
                    let title = Inline::Styled(Style::Strong, vec![Inline::Text(name.into())]);
                    blocks.insert(0, Block::Paragraph(vec![title]));
                }
                self.open.blocks.push(Block::Quote(blocks));
            }
            Tag::FootnoteDefinition(_) => {
                let mark = Inline::Text((footnote_mark(&self.masked.source[range]) + " ").into());
                let mut blocks = self.blocks();
                match blocks.first_mut() {
                    Some(Block::Paragraph(first)) => first.insert(0, mark),
                    _ => blocks.insert(0, Block::Paragraph(vec![mark])),
                }
                self.open.blocks.append(&mut blocks);
            }
            _ => self.content(),
        }
        self.end_paragraph();
    }

    /// The content of a quote, an item or a footnote.
    fn blocks(&mut self) -> Vec<Block<'a>> {
        let outer = take(&mut self.open.blocks);
        self.content();
        self.end_paragraph();
        replace(&mut self.open.blocks, outer)
    }

    /// The content of a heading, a cell, a style or a link.
    fn inlines(&mut self) -> Vec<Inline<'a>> {
        let start = self.open.inlines.len();
        self.content();
        self.take_inlines(start)
    }

    fn take_inlines(&mut self, start: usize) -> Vec<Inline<'a>> {
        let content = self.open.inlines.split_off(start);
        let has_tag = || content.iter().any(|inline| !name_of_tag(inline).is_empty());
        if self.masked.has_details && has_tag() { without_details(content) } else { content }
    }

    /// The items of a tight list have no events for their paragraphs, so any block ends one.
    fn end_paragraph(&mut self) {
        self.open.column = None;
        if self.open.inlines.is_empty() {
            return;
        }
        let mut content = self.take_inlines(0);
        while content.pop_if(|last| matches!(last, Inline::Break)).is_some() {}
        if !content.is_empty() {
            self.open.blocks.push(Block::Paragraph(content));
        }
    }

    /// Keeps the next line's indentation, with which an outline or a tree of files is drawn.
    fn line_break(&mut self, range: Range<usize>) {
        let source = self.masked.source;
        let first_column = || SourceLine::around(source, range.start).column();
        let column = *self.open.column.get_or_insert_with(first_column);
        let next = &source[range.end..];
        let margin = next.get(column..next.len() - next.trim_start_matches(MARGIN).len());
        self.open.inlines.push(Inline::Break);
        self.push_text(margin.and_then(|margin| margin.split('>').next()).unwrap_or_default());
    }

    /// Adds code or a tag, which can run over several lines.
    fn lines(&mut self, text: Cow<'a, str>, wrap: fn(Cow<'a, str>) -> Inline<'a>) {
        if let Cow::Borrowed(_) = text {
            return self.open.inlines.push(wrap(text));
        }
        let lines = text.split('\n').map(|line| wrap(line.to_owned().into()));
        self.open.inlines.extend(lines.flat_map(|line| [Inline::Break, line]).skip(1));
    }

    fn push_text(&mut self, text: &'a str) {
        if !text.is_empty() {
            self.open.inlines.push(Inline::Text(text.into()));
        }
    }

    fn text(&mut self, text: &str) {
        let source = self.masked.source;
        let Some(Range { mut start, end }) = self.masked.range_of(text) else {
            // An entity.
            return self.open.inlines.push(Inline::Text(text.replace(['\n', '\r'], " ").into()));
        };
        // A masked tag stands apart, as the parser's own tags do.
        if text.starts_with('x')
            && source[start..].starts_with('<')
            && let Some(length) = text.find('>')
        {
            self.push_text(&source[start..=start + length]);
            start += length + 1;
        }
        // Spaces after `<br>` are no indentation.
        if source[..start].ends_with('>') && matches!(self.open.inlines.last(), Some(Inline::Break))
        {
            start = end - source[start..end].trim_start().len();
        }
        while let Some(address) = self.addresses.first().filter(|it| it.range.end <= end) {
            self.addresses = &self.addresses[1..];
            if address.range.start >= start && !self.open.in_link {
                let shown = &source[address.range.clone()];
                let (url, label) = (Cow::from(address.scheme) + shown, Inline::Text(shown.into()));
                self.push_text(&source[start..address.range.start]);
                let link = Link { url, label: vec![label], is_image: false };
                self.open.inlines.push(Inline::Link(Box::new(link)));
                start = address.range.end;
            }
        }
        self.push_text(&source[start..end]);
    }
}

/// Whether the element can stand within one of its own kind.
fn nests(tag: &Tag) -> bool {
    let is_table = matches!(tag, Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell);
    !is_table && !matches!(tag, Tag::Paragraph | Tag::CodeBlock(_))
}

/// It is empty unless the whole of `inline` is one tag.
fn name_of_tag<'a>(inline: &'a Inline) -> &'a str {
    match inline {
        Inline::Text(tag) if tag.ends_with('>') && tag.matches('>').count() == 1 => tag_name(tag),
        _ => "",
    }
}

/// Without the tags of a `<details>` element, and with its summary as a line in bold.
fn without_details(content: Vec<Inline>) -> Vec<Inline> {
    let (mut kept, mut title_start) = (Vec::new(), None);
    for inline in content {
        let starts_line = matches!(kept.last(), None | Some(Inline::Break));
        match name_of_tag(&inline) {
            "summary" => title_start = Some(kept.len()),
            "/summary" if let Some(start) = title_start.take() => {
                let title = kept.split_off(start);
                kept.extend([Inline::Styled(Style::Strong, title), Inline::Break]);
            }
            "details" | "/details" | "/summary" => {}
            "b" | "/b" | "strong" | "/strong" if title_start.is_some() => {}
            _ if matches!(inline, Inline::Break) && (starts_line || title_start.is_some()) => {}
            _ => kept.push(inline),
        }
    }
    kept
}

/// `[1]` for a source that starts with `[^1]`.
fn footnote_mark(source: &str) -> String {
    source.split_inclusive(']').next().unwrap_or_default().replacen('^', "", 1)
}
