//! Builds the tree from the parser's events.
//!
//! The parser gives a flat stream, in which each element has a start and an end event. It has read
//! the masked copy, so all text is taken from the source by way of [`Masked`].

use std::borrow::Cow;
use std::mem::{replace, take};
use std::ops::Range;

use pulldown_cmark::{BlockQuoteKind, CodeBlockKind, Event, OffsetIter, Tag};

use super::dialect::{Address, LETTER, MARGIN, Masked, SourceLine, tag_name};
use super::lists;
use super::tree::{Block, Inline, Item, Link, Style, Table};

/// How many elements can stand within each other. Deeper ones keep only their text, because this
/// reader and every format walk the tree by recursion, and would overflow the stack.
const MAX_DEPTH: usize = 100;

/// Reads `source` as one document, and gives each outermost block to `write`.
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
        open: OpenElements::default(),
    };
    let last_section = builder.read_blocks();
    last_section.iter().for_each(write);
}

struct TreeBuilder<'a, 'w> {
    masked: &'a Masked<'a>,
    events: OffsetIter<'a>,
    write: &'w mut dyn FnMut(&Block),
    /// The bare addresses that the reading has not come to yet.
    addresses: &'a [Address],
    open: OpenElements<'a>,
}

/// What has been read of the elements that have not ended yet.
#[derive(Default)]
struct OpenElements<'a> {
    /// How many elements are open, counting the document itself.
    depth: usize,
    /// The finished blocks of the innermost quote, item or footnote, or else of the document.
    blocks: Vec<Block<'a>>,
    /// The content so far of the current paragraph, heading or cell.
    inlines: Vec<Inline<'a>>,
    /// The finished cells of the current table.
    cells: Vec<Vec<Inline<'a>>>,
    /// The column at which the paragraph's first line has its text. The indentation of later lines
    /// counts from there. It is worked out at the first line break.
    column: Option<usize>,
    /// The offset of the list that started last. An item with the same offset is its first.
    list_start: usize,
    /// If the innermost item is a task, whether it is done.
    checked: Option<bool>,
    in_link: bool,
}

impl<'a> TreeBuilder<'a, '_> {
    /// Reads to the end of the element that has just started, and adds its content to `self.open`.
    fn read_content(&mut self) {
        // This counts the open elements past `MAX_DEPTH`, whose start and end are ignored.
        let mut flattened = 0;
        self.open.depth += 1;
        while let Some((event, range)) = self.events.next() {
            match event {
                Event::Start(tag) if self.open.depth > MAX_DEPTH && can_nest(&tag) => {
                    flattened += 1;
                }
                Event::Start(tag) => self.read_element(tag, range),
                Event::End(_) if flattened > 0 => flattened -= 1,
                Event::End(_) => break,
                Event::Text(text) => self.text(&text),
                Event::Code(code) => {
                    self.push_lines(self.masked.code_span(&code, range), Inline::Code);
                }
                Event::SoftBreak | Event::HardBreak => self.line_break(range),
                Event::InlineHtml(_) => self.inline_tag(range),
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
                // The parser is not asked for formulas. The mask has made them plain text.
                Event::InlineMath(_) | Event::DisplayMath(_) => {}
            }
        }
        self.open.depth -= 1;
    }

    fn read_element(&mut self, tag: Tag<'a>, range: Range<usize>) {
        let is_image = matches!(tag, Tag::Image { .. });
        let inline = match tag {
            Tag::Emphasis => Inline::Styled(Style::Emphasis, self.read_inlines()),
            Tag::Strong => Inline::Styled(Style::Strong, self.read_inlines()),
            Tag::Strikethrough => Inline::Styled(Style::Strike, self.read_inlines()),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let url = self.masked.destination(link_type, dest_url, range);
                let was_in_link = replace(&mut self.open.in_link, true);
                let label = self.read_inlines();
                self.open.in_link = was_in_link;
                Inline::Link(Box::new(Link { url, label, is_image }))
            }
            tag => return self.read_block(tag, range),
        };
        self.open.inlines.push(inline);
    }

    fn read_block(&mut self, tag: Tag<'a>, range: Range<usize>) {
        self.end_paragraph();
        match tag {
            Tag::Heading { level, .. } => {
                let heading = Block::Heading(level as usize, self.read_inlines());
                self.open.blocks.push(heading);
                // A later list can still take in earlier blocks, but never across a heading. So the
                // document up to here is final, and can be written and freed.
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
                self.read_content();
                let cells = take(&mut self.open.cells);
                self.open.blocks.push(Block::Table(Table { align, cells }));
            }
            Tag::TableCell => {
                let cell = self.read_inlines();
                self.open.cells.push(cell);
            }
            Tag::List(_) => {
                self.open.list_start = range.start;
                self.read_content();
                lists::finish_list(&mut self.open.blocks);
            }
            Tag::Item => {
                let is_first = range.start == self.open.list_start;
                let indent = self.masked.item_indent(range.start);
                let number = self.masked.item_number(range.start + indent);
                let outer_checked = self.open.checked.take();
                let blocks = self.read_blocks();
                let checked = replace(&mut self.open.checked, outer_checked);
                let item = Item { number, checked, indent, blocks };
                if is_first {
                    lists::push_first_item(&mut self.open.blocks, item);
                } else {
                    lists::push_later_item(&mut self.open.blocks, item);
                }
            }
            Tag::BlockQuote(alert) => {
                let mut blocks = self.read_blocks();
                if let Some(alert) = alert {
                    blocks.insert(0, alert_title(alert));
                }
                self.open.blocks.push(Block::Quote(blocks));
            }
            Tag::FootnoteDefinition(_) => {
                let mark = Inline::Text((footnote_mark(&self.masked.source[range]) + " ").into());
                let mut blocks = self.read_blocks();
                match blocks.first_mut() {
                    Some(Block::Paragraph(first)) => first.insert(0, mark),
                    _ => blocks.insert(0, Block::Paragraph(vec![mark])),
                }
                self.open.blocks.append(&mut blocks);
            }
            _ => self.read_content(),
        }
        self.end_paragraph();
    }

    /// Reads and returns the content of the document, a quote, an item or a footnote.
    fn read_blocks(&mut self) -> Vec<Block<'a>> {
        let outer = take(&mut self.open.blocks);
        self.read_content();
        self.end_paragraph();
        replace(&mut self.open.blocks, outer)
    }

    /// Reads and returns the content of a heading, a cell, a style or a link.
    fn read_inlines(&mut self) -> Vec<Inline<'a>> {
        let start = self.open.inlines.len();
        self.read_content();
        self.take_inlines(start)
    }

    /// Removes and returns the inlines that have been read from the index `start` on.
    fn take_inlines(&mut self, start: usize) -> Vec<Inline<'a>> {
        let content = self.open.inlines.split_off(start);
        let has_tag = || content.iter().any(|inline| !name_of_tag(inline).is_empty());
        if self.masked.has_details && has_tag() { without_details(content) } else { content }
    }

    /// Makes a paragraph of the inlines so far, if there are any. The parser gives no events for the
    /// paragraphs of a tight list, so this is called at the start and the end of every block.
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

    /// Adds the line break at `range`, and the indentation of the next line. The parser drops that
    /// indentation, but models draw outlines and trees of files with it.
    fn line_break(&mut self, range: Range<usize>) {
        let source = self.masked.source;
        let first_column = || SourceLine::around(source, range.start).column();
        let column = *self.open.column.get_or_insert_with(first_column);
        let next_line = &source[range.end..];
        let margin_length = next_line.len() - next_line.trim_start_matches(MARGIN).len();
        let extra_margin = next_line.get(column..margin_length).unwrap_or_default();
        let indentation = extra_margin.split('>').next().unwrap_or_default();
        self.open.inlines.push(Inline::Break);
        self.push_text(indentation);
    }

    /// Adds the HTML tag at `range` as visible text. The exception is `<br>`, which models use
    /// because nothing else breaks a line in a table's cell.
    fn inline_tag(&mut self, range: Range<usize>) {
        let tag = self.masked.joined(range, "\n");
        if tag.trim_end_matches(['>', '/', ' ']).eq_ignore_ascii_case("<br") {
            self.open.inlines.push(Inline::Break);
        } else {
            self.push_lines(tag, Inline::Text);
        }
    }

    /// Adds a code span or a tag, which can run over several lines. No inline may hold a line ending,
    /// so `wrap` makes one inline of each line, and breaks go between them.
    fn push_lines(&mut self, text: Cow<'a, str>, wrap: fn(Cow<'a, str>) -> Inline<'a>) {
        // `Masked` borrows only text that stands on one line.
        if let Cow::Borrowed(_) = text {
            self.open.inlines.push(wrap(text));
            return;
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.open.inlines.push(Inline::Break);
            }
            self.open.inlines.push(wrap(line.to_owned().into()));
        }
    }

    fn push_text(&mut self, text: &'a str) {
        if !text.is_empty() {
            self.open.inlines.push(Inline::Text(text.into()));
        }
    }

    /// Adds the source's text for a piece of the masked copy, and links the bare addresses in it.
    fn text(&mut self, text: &str) {
        let source = self.masked.source;
        let Some(Range { mut start, end }) = self.masked.range_of(text) else {
            // The parser has decoded an entity. `&#10;` must not put a line ending into an inline.
            self.open.inlines.push(Inline::Text(text.replace(['\n', '\r'], " ").into()));
            return;
        };
        // A tag that the mask has hidden becomes an inline of its own, like one that the parser has
        // found, so that `without_details` can recognise it.
        if text.starts_with(char::from(LETTER))
            && source[start..].starts_with('<')
            && let Some(tag_end) = text.find('>')
        {
            self.push_text(&source[start..=start + tag_end]);
            start += tag_end + 1;
        }
        // The formats keep spaces after a break as indentation, but those after `<br>` are none.
        if source[..start].ends_with('>') && matches!(self.open.inlines.last(), Some(Inline::Break))
        {
            start = end - source[start..end].trim_start().len();
        }
        while let Some(address) = self.addresses.first().filter(|it| it.range.end <= end) {
            self.addresses = &self.addresses[1..];
            if address.range.start >= start && !self.open.in_link {
                let shown = &source[address.range.clone()];
                let url = Cow::from(address.scheme) + shown;
                self.push_text(&source[start..address.range.start]);
                let link = Link { url, label: vec![Inline::Text(shown.into())], is_image: false };
                self.open.inlines.push(Inline::Link(Box::new(link)));
                start = address.range.end;
            }
        }
        self.push_text(&source[start..end]);
    }
}

/// Whether the element can stand within one of its own kind.
fn can_nest(tag: &Tag) -> bool {
    let is_table = matches!(tag, Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell);
    !is_table && !matches!(tag, Tag::Paragraph | Tag::CodeBlock(_))
}

/// The bold line with which an alert such as `> [!WARNING]` starts.
fn alert_title(alert: BlockQuoteKind) -> Block<'static> {
    let name = match alert {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    };
    Block::Paragraph(vec![Inline::Styled(Style::Strong, vec![Inline::Text(name.into())])])
}

/// If the whole of `inline` is one HTML tag, the name of that tag. Otherwise it is empty.
fn name_of_tag<'a>(inline: &'a Inline) -> &'a str {
    match inline {
        Inline::Text(tag) if tag.ends_with('>') && tag.matches('>').count() == 1 => tag_name(tag),
        _ => "",
    }
}

/// Drops the tags of a `<details>` element from `content`, and makes its summary a line in bold.
fn without_details(content: Vec<Inline>) -> Vec<Inline> {
    let mut kept = Vec::new();
    // While a `<summary>` is open, this is the index in `kept` at which its content starts.
    let mut title_start = None;
    for inline in content {
        let starts_line = matches!(kept.last(), None | Some(Inline::Break));
        match name_of_tag(&inline) {
            "summary" => title_start = Some(kept.len()),
            "/summary" if let Some(start) = title_start.take() => {
                let title = kept.split_off(start);
                kept.extend([Inline::Styled(Style::Strong, title), Inline::Break]);
            }
            "details" | "/details" | "/summary" => {}
            // The summary is bold anyway.
            "b" | "/b" | "strong" | "/strong" if title_start.is_some() => {}
            // A line that held only tags leaves no empty line, and the summary stays on one line.
            _ if matches!(inline, Inline::Break) && (starts_line || title_start.is_some()) => {}
            _ => kept.push(inline),
        }
    }
    kept
}

/// The mark that is shown for a footnote: `[1]` if `source` starts with `[^1]`.
fn footnote_mark(source: &str) -> String {
    source.split_inclusive(']').next().unwrap_or_default().replacen('^', "", 1)
}
