//! From the parser's events to the tree, in one loop.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};

use super::dialect::{Address, Label, Masked, SummaryTag};
use super::steps;
use super::tree::{Block, Inline, Item, Link, Style, Table};

/// Of styles and links within each other. Deeper ones keep only their text.
const MAX_SPAN_DEPTH: usize = 32;

pub fn read(source: &str, write: &mut dyn FnMut(&Block)) {
    let masked = Masked::new(source);
    let mut reader = Reader {
        masked: &masked,
        addresses: &masked.addresses,
        blocks: Vec::new(),
        containers: Vec::new(),
        inlines: Vec::new(),
        spans: Vec::new(),
        cells: Vec::new(),
        is_first_item: false,

        link_depth: 0,
        title: None,
    };
    let mut events = masked.parser().into_offset_iter();
    while let Some((event, range)) = events.next() {
        reader.event(event, range, &mut events);
        // Nothing after a heading changes what is before it.
        if reader.containers.is_empty() && matches!(reader.blocks.last(), Some(Block::Heading(..)))
        {
            reader.blocks.drain(..).for_each(|block| write(&block));
        }
    }
    reader.blocks.iter().for_each(write);
}

struct Reader<'a> {
    masked: &'a Masked<'a>,
    /// The bare addresses that are still ahead.
    addresses: &'a [Address],
    /// Of the innermost open quote, item or footnote.
    blocks: Vec<Block<'a>>,
    /// The open ones, outermost first.
    containers: Vec<Container<'a>>,
    inlines: Vec<Inline<'a>>,
    /// For each open style or link, its first index in `inlines` and its address.
    spans: Vec<(usize, Cow<'a, str>)>,
    cells: Vec<Vec<Inline<'a>>>,
    is_first_item: bool,

    link_depth: usize,
    /// Where in `inlines` an open `<summary>` begins.
    title: Option<usize>,
}

struct Container<'a> {
    /// The blocks before it.
    outer: Vec<Block<'a>>,
    is_first_item: bool,
    checked: Option<bool>,
}

type Events<'a> = pulldown_cmark::OffsetIter<'a, pulldown_cmark::DefaultBrokenLinkCallback>;

impl<'a> Reader<'a> {
    fn event(&mut self, event: Event<'a>, range: Range<usize>, events: &mut Events<'a>) {
        match event {
            Event::Text(text) => self.text(&text, range),
            Event::Code(code) => {
                self.inlines.push(Inline::Code(self.masked.code_span(&code, range)));
            }
            Event::SoftBreak if self.masked.is_hard_wrap(&range) => self.push_text(" "),
            Event::SoftBreak | Event::HardBreak => {
                self.inlines.push(Inline::Break);
                // An outline or a tree of files is drawn with its indentation.
                let next = &self.masked.source[range.end..];
                let indent = &next[..next.len() - next.trim_start_matches(' ').len()];
                if self.containers.is_empty() && !indent.is_empty() {
                    self.push_text(indent);
                }
            }
            Event::InlineHtml(_) => self.tag(self.masked.unwrapped(range)),
            Event::Html(line) => {
                let line = self.masked.original(line.trim_end());
                self.inlines.extend((!self.inlines.is_empty()).then_some(Inline::Break));
                self.push_text(line.unwrap_or_default());
            }
            Event::FootnoteReference(_) => {
                let mark = Inline::Text(footnote_mark(&self.masked.source[range]).into());
                self.inlines.push(Inline::Styled(Style::Superscript, vec![mark]));
            }
            Event::TaskListMarker(is_done) => {
                if let Some(item) = self.containers.last_mut() {
                    item.checked = Some(is_done);
                }
            }
            Event::Rule => self.push_block(Block::Rule),
            Event::Start(tag) => self.start(tag, range, events),
            Event::End(tag) => self.end(tag, range),
            Event::InlineMath(_) | Event::DisplayMath(_) => {}
        }
    }

    fn start(&mut self, tag: Tag<'a>, range: Range<usize>, events: &mut Events<'a>) {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough => {
                self.spans.push((self.inlines.len(), "".into()));
            }
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let scheme = Cow::from(if link_type == LinkType::Email { "mailto:" } else { "" });
                self.spans.push((self.inlines.len(), scheme + self.masked.restore(dest_url)));
                self.link_depth += 1;
            }
            Tag::CodeBlock(kind) => {
                let language = match kind {
                    CodeBlockKind::Fenced(info) => self.masked.language(&info),
                    CodeBlockKind::Indented => "".into(),
                };
                let body = self.masked.code_block(range.start, events);
                self.push_block(Block::Code { language, body });
            }
            Tag::Table(align) => self.push_block(Block::Table(Table { align, cells: Vec::new() })),
            Tag::List(_) => {
                self.end_paragraph();
                self.is_first_item = true;
            }
            Tag::Item | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_) => {
                self.end_paragraph();
                let (outer, is_first_item) =
                    (take(&mut self.blocks), take(&mut self.is_first_item));
                self.containers.push(Container { outer, is_first_item, checked: None });
            }
            Tag::Heading { .. } => {
                self.end_paragraph();
                match self.masked.label(range.start) {
                    Some(Label::Alert(name)) => {
                        let title = Inline::Styled(Style::Strong, vec![Inline::Text(name.into())]);
                        self.blocks.push(Block::Paragraph(vec![title]));
                    }
                    Some(Label::Definition(label)) => self.push_text(format!("{label} ")),
                    Some(Label::Tag(tag)) => self.tag(tag.into()),
                    None => {}
                }
            }
            _ => self.end_paragraph(),
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Emphasis => self.end_span(|_, inner| Inline::Styled(Style::Emphasis, inner)),
            TagEnd::Strong => self.end_span(|_, inner| Inline::Styled(Style::Strong, inner)),
            TagEnd::Strikethrough => self.end_span(|_, inner| Inline::Styled(Style::Strike, inner)),
            TagEnd::Link | TagEnd::Image => {
                let is_image = tag == TagEnd::Image;
                self.end_span(|url, label| Inline::Link(Box::new(Link { url, label, is_image })));
                self.link_depth -= 1;
            }
            TagEnd::Heading(level) if self.masked.label(range.start).is_none() => {
                let content = self.take_inlines();
                self.blocks.push(Block::Heading(level as usize, content));
            }
            TagEnd::TableCell => {
                let content = self.take_inlines();
                self.cells.push(content);
            }
            TagEnd::Table => {
                if let Some(Block::Table(table)) = self.blocks.last_mut() {
                    table.cells = take(&mut self.cells);
                }
            }
            TagEnd::List(_) => steps::finish_list(&mut self.blocks),
            TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition => {
                self.end_paragraph();
                self.end_container(tag, range);
            }
            _ => self.end_paragraph(),
        }
    }

    fn end_container(&mut self, tag: TagEnd, range: Range<usize>) {
        let Some(Container { outer, is_first_item, checked }) = self.containers.pop() else {
            return;
        };
        let mut blocks = std::mem::replace(&mut self.blocks, outer);
        match tag {
            TagEnd::Item => {
                let (indent, number) = self.masked.item_marker(range.start);
                let item = Item { number, checked, indent, blocks };
                steps::push_item(&mut self.blocks, item, is_first_item);
            }
            TagEnd::FootnoteDefinition => {
                let mark = Inline::Text((footnote_mark(&self.masked.source[range]) + " ").into());
                match blocks.first_mut() {
                    Some(Block::Paragraph(first)) => first.insert(0, mark),
                    _ => blocks.insert(0, Block::Paragraph(vec![mark])),
                }
                self.blocks.append(&mut blocks);
            }
            _ => self.blocks.push(Block::Quote(blocks)),
        }
    }

    fn push_text(&mut self, text: impl Into<Cow<'a, str>>) {
        self.inlines.push(Inline::Text(text.into()));
    }

    fn text(&mut self, text: &str, range: Range<usize>) {
        let Some(mut rest) = self.masked.original(text) else {
            // An entity.
            return self.push_text(text.replace(['\n', '\r'], " "));
        };
        while let [address, later @ ..] = self.addresses
            && address.range.end <= range.end
        {
            self.addresses = later;
            let start = range.end - rest.len();
            if address.range.start >= start && self.link_depth == 0 {
                let shown = &self.masked.source[address.range.clone()];
                self.push_text(&rest[..address.range.start - start]);
                self.inlines.push(Inline::Link(Box::new(Link {
                    url: Cow::from(address.scheme) + shown,
                    label: vec![Inline::Text(shown.into())],
                    is_image: false,
                })));
                rest = &rest[address.range.end - start..];
            }
        }
        self.push_text(rest);
    }

    fn tag(&mut self, tag: Cow<'a, str>) {
        match self.masked.summary_tag(&tag, self.title.is_some()) {
            Some(SummaryTag::Opens) if self.spans.is_empty() => {
                self.title = Some(self.inlines.len());
            }
            Some(SummaryTag::Closes) if self.spans.is_empty() => {
                self.embolden_title();
                self.title = None;
                self.inlines.push(Inline::Break);
            }
            Some(_) => {}
            // The only way to break a line in a table's cell.
            None if tag.trim_end_matches(['>', '/', ' ']).eq_ignore_ascii_case("<br") => {
                self.inlines.push(Inline::Break);
            }
            None => self.push_text(tag),
        }
    }

    fn embolden_title(&mut self) {
        if let Some(start) = self.title.take_if(|start| *start < self.inlines.len()) {
            let title = self.inlines.split_off(start);
            self.inlines.push(Inline::Styled(Style::Strong, title));
        }
    }

    fn end_span(&mut self, wrap: impl FnOnce(Cow<'a, str>, Vec<Inline<'a>>) -> Inline<'a>) {
        if let Some((start, url)) = self.spans.pop()
            && self.spans.len() < MAX_SPAN_DEPTH
        {
            let inner = self.inlines.drain(start..).collect();
            self.inlines.push(wrap(url, inner));
        }
    }

    fn take_inlines(&mut self) -> Vec<Inline<'a>> {
        self.embolden_title();
        self.title = self.title.map(|_| 0);
        while self.inlines.pop_if(|last| matches!(last, Inline::Break)).is_some() {}
        // Unlike `take`, this keeps the buffer and allocates only what the content needs.
        self.inlines.drain(..).collect()
    }

    /// The items of a tight list have no events for their paragraphs, so any block ends one.
    fn end_paragraph(&mut self) {
        if !self.inlines.is_empty() {
            let content = self.take_inlines();
            self.blocks.extend((!content.is_empty()).then_some(Block::Paragraph(content)));
        }
    }

    fn push_block(&mut self, block: Block<'a>) {
        self.end_paragraph();
        self.blocks.push(block);
    }
}

/// `[1]` for a source that starts with `[^1]`.
fn footnote_mark(source: &str) -> String {
    source.split_inclusive(']').next().unwrap_or_default().replacen('^', "", 1)
}
