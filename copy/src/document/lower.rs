//! From the parser's tree to ours: references resolved, raw HTML and footnotes made plain.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use markdown::mdast::{self, Node};

use super::{Block, Code, Inline, Item, Style, Table, literal_paragraph};

/// Of emphasis and links within each other.
const MOST_INLINE_LEVELS: usize = 32;
/// Short rows are padded to the header's width, which must not multiply the input.
const MOST_COLUMNS: usize = 100;
/// Nor may a long address, through many references.
const MOST_RESOLVED_BYTES: usize = 16 << 20;

pub(super) struct Definition {
    /// A footnote's starts with `^`.
    pub label: String,
    pub url: Option<String>,
}

#[derive(Default)]
pub(super) struct Links {
    urls: HashMap<String, String>,
    resolved_bytes: AtomicUsize,
}

impl Links {
    /// The first definition of a label wins.
    pub fn define(&mut self, label: String, url: String) {
        self.urls.entry(label).or_insert(url);
    }

    fn resolve(&self, label: &str) -> Option<String> {
        let url = self.urls.get(label)?;
        (self.resolved_bytes.fetch_add(url.len(), Ordering::Relaxed) < MOST_RESOLVED_BYTES)
            .then(|| url.clone())
    }
}

pub(super) fn definitions(node: &Node) -> Vec<Definition> {
    let own = match node {
        Node::Definition(link) => {
            Some(Definition { label: link.identifier.clone(), url: Some(link.url.clone()) })
        }
        Node::FootnoteDefinition(note) => {
            Some(Definition { label: format!("^{}", note.identifier), url: None })
        }
        Node::Paragraph(_) | Node::Heading(_) | Node::Table(_) => return Vec::new(),
        _ => None,
    };
    own.into_iter().chain(children(node).iter().flat_map(definitions)).collect()
}

fn children(node: &Node) -> &[Node] {
    node.children().map_or(&[], Vec::as_slice)
}

/// `None` past one of the limits.
pub(super) fn blocks(nodes: &[Node], links: &Links) -> Option<Vec<Block>> {
    let mut lowered = Vec::with_capacity(nodes.len());
    for node in nodes {
        match node {
            Node::Paragraph(paragraph) => {
                lowered.push(Block::Paragraph(inlines(&paragraph.children, links, 0)?));
            }
            Node::Heading(heading) => {
                lowered.push(Block::Heading(heading.depth, inlines(&heading.children, links, 0)?));
            }
            Node::Code(code) => {
                lowered.push(Block::Code(Code {
                    language: code.lang.clone().unwrap_or_default(),
                    body: code.value.clone(),
                }));
            }
            Node::Blockquote(quote) => lowered.push(Block::Quote(blocks(&quote.children, links)?)),
            Node::List(list) => {
                let items =
                    list.children.iter().map(|node| item(node, links)).collect::<Option<_>>()?;
                lowered.push(Block::List {
                    start: list.ordered.then(|| list.start.unwrap_or(1)),
                    items,
                });
            }
            Node::Table(source) => lowered.push(Block::Table(table(source, links)?)),
            Node::ThematicBreak(_) => lowered.push(Block::Rule),
            Node::Html(html) => lowered.extend(literal_paragraph(&html.value)),
            Node::FootnoteDefinition(note) => {
                let mut content = blocks(&note.children, links)?;
                let lead =
                    Inline::Text(format!("[{}] ", note.label.as_ref().unwrap_or(&note.identifier)));
                match content.first_mut() {
                    Some(Block::Paragraph(first)) => first.insert(0, lead),
                    _ => content.insert(0, Block::Paragraph(vec![lead])),
                }
                lowered.append(&mut content);
            }
            Node::Definition(_) => {}
            _ => return None,
        }
    }
    Some(lowered)
}

fn item(node: &Node, links: &Links) -> Option<Item> {
    let Node::ListItem(item) = node else { return None };
    Some(Item { checked: item.checked, blocks: blocks(&item.children, links)? })
}

/// Keeps the cells past the header's width, which GitHub would drop.
fn table(table: &mdast::Table, links: &Links) -> Option<Table> {
    let columns = Some(table.align.len()).filter(|&columns| columns <= MOST_COLUMNS)?;
    let row = |row| {
        let cells = children(row).iter().map(|cell| inlines(children(cell), links, 0));
        let mut cells = cells.collect::<Option<Vec<_>>>()?;
        let filled = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        cells.resize(filled.max(columns), Vec::new());
        Some(cells)
    };
    Some(Table {
        align: table.align.clone(),
        rows: table.children.iter().map(row).collect::<Option<_>>()?,
    })
}

fn inlines(nodes: &[Node], links: &Links, level: usize) -> Option<Vec<Inline>> {
    if level > MOST_INLINE_LEVELS {
        return None;
    }
    let inline = |node: &Node| {
        let inner = || inlines(children(node), links, level + 1);
        Some(match node {
            Node::Text(text) => Inline::Text(text.value.clone()),
            Node::InlineCode(code) => Inline::Code(code.value.replace('\n', " ")),
            Node::Strong(_) => Inline::Styled(Style::Strong, inner()?),
            Node::Emphasis(_) => Inline::Styled(Style::Emphasis, inner()?),
            Node::Delete(_) => Inline::Styled(Style::Strike, inner()?),
            Node::Link(link) => Inline::Link { url: link.url.clone(), label: inner()? },
            Node::LinkReference(link) => {
                Inline::Link { url: links.resolve(&link.identifier)?, label: inner()? }
            }
            Node::Image(image) => Inline::Image { url: image.url.clone(), alt: image.alt.clone() },
            Node::ImageReference(image) => {
                Inline::Image { url: links.resolve(&image.identifier)?, alt: image.alt.clone() }
            }
            Node::FootnoteReference(note) => {
                let mark = format!("[{}]", note.label.as_ref().unwrap_or(&note.identifier));
                Inline::Styled(Style::Superscript, vec![Inline::Text(mark)])
            }
            Node::Break(_) => Inline::Break,
            // The only way to break a line in a table's cell.
            Node::Html(html)
                if html.value.trim_end_matches(['>', '/', ' ']).eq_ignore_ascii_case("<br") =>
            {
                Inline::Break
            }
            Node::Html(html) => Inline::Text(html.value.clone()),
            _ => return None,
        })
    };
    nodes.iter().map(inline).collect()
}
