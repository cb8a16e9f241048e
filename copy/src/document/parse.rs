//! Parses documents piece by piece, and joins the pieces again.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use markdown::ParseOptions;
use markdown::mdast::Node;

use super::lower::{self, Definition, Links};
use super::pieces::{self, Piece};
use super::{Block, Code, Parsed, code_blocks, plain, workers};

/// What is not parsed in this time per started megabyte goes out as it is.
const TIME_PER_MEGABYTE: Duration = Duration::from_secs(2);
const GENEROUS_MEGABYTE: u32 = 1_100_000;

/// A piece, ready for a worker.
struct Job {
    text: String,
    /// Of its document.
    definitions: Arc<Definitions>,
}

#[derive(Default)]
struct Definitions {
    links: Links,
    /// The labels of links and footnotes, by their [`skeleton`].
    labels: HashMap<String, BTreeSet<String>>,
}

pub(super) fn documents<'a>(sources: impl Iterator<Item = &'a str>) -> Vec<Parsed> {
    let sources: Vec<_> = sources.map(normalise).collect();
    let size =
        u32::try_from(sources.iter().map(|source| source.len()).sum::<usize>()).unwrap_or(u32::MAX);
    let deadline = Instant::now() + TIME_PER_MEGABYTE * size.div_ceil(GENEROUS_MEGABYTE);
    let documents: Vec<_> = sources.iter().map(|source| pieces::cut(source)).collect();
    let mut jobs = Vec::new();
    for pieces in &documents {
        let definitions = Arc::new(Definitions::of(pieces, deadline));
        let job = |piece: &Piece| Job {
            text: [piece.header, piece.text].concat(),
            definitions: Arc::clone(&definitions),
        };
        jobs.extend(pieces.iter().filter(|piece| needs_parser(piece)).map(job));
    }
    let mut results = workers::run(jobs, deadline, Job::blocks).into_iter();
    documents.iter().map(|pieces| join(pieces, &mut results)).collect()
}

fn normalise(source: &str) -> Cow<'_, str> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    if source.contains('\r') {
        source.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        source.into()
    }
}

fn needs_parser(piece: &Piece) -> bool {
    !piece.is_fence && !piece.is_past_limits()
}

pub(super) fn tree(text: &str) -> Option<Node> {
    // One tilde means "about" far more often than it strikes out.
    let mut options = ParseOptions { gfm_strikethrough_single_tilde: false, ..ParseOptions::gfm() };
    // These two are tried at every line and most words, so they are on only where they could match.
    options.constructs.gfm_table = text.contains('|') || text.contains(":-") || text.contains("-:");
    options.constructs.gfm_autolink_literal = plain::may_hold_address(text);
    markdown::to_mdast(text, &options).ok()
}

fn join(pieces: &[Piece], results: &mut impl Iterator<Item = Option<Vec<Block>>>) -> Parsed {
    let mut parsed = Parsed::default();
    let mut follows_unparsed = false;
    for piece in pieces {
        let blocks = if needs_parser(piece) {
            results.next().flatten()
        } else {
            piece.is_fence.then(|| code_blocks(piece.text).into_iter().map(Block::Code).collect())
        };
        let was_unparsed = std::mem::replace(&mut follows_unparsed, blocks.is_none());
        match (blocks, parsed.blocks.last_mut()) {
            (None, Some(Block::Code(code))) if was_unparsed => {
                code.body.extend(["\n\n", piece.text.trim_end()]);
            }
            (None, _) => {
                parsed.unparsed += 1;
                parsed.blocks.push(Block::Code(Code {
                    body: piece.text.trim_end().into(),
                    ..Code::default()
                }));
            }
            (Some(mut blocks), last) => {
                match (last.filter(|_| piece.continues), blocks.first_mut()) {
                    (Some(Block::List { items, .. }), Some(Block::List { items: more, .. })) => {
                        items.append(more);
                    }
                    (Some(Block::Table(table)), Some(Block::Table(more))) => {
                        table.rows.extend(more.rows.drain(..).skip(1));
                    }
                    _ => {
                        parsed.blocks.append(&mut blocks);
                        continue;
                    }
                }
                parsed.blocks.extend(blocks.into_iter().skip(1));
            }
        }
    }
    parsed
}

impl Job {
    fn blocks(&self) -> Option<Vec<Block>> {
        if let Some(block) = plain::block(&self.text) {
            return Some(vec![block]);
        }
        let stand_ins = self.definitions.stand_ins(&self.text);
        let root = tree(&[&stand_ins, self.text.as_str()].concat())?;
        let nodes = root.children()?;
        let own = nodes.partition_point(|node| {
            node.position().is_some_and(|at| at.start.offset < stand_ins.len())
        });
        lower::blocks(&nodes[own..], &self.definitions.links)
    }
}

impl Definitions {
    fn of(pieces: &[Piece], deadline: Instant) -> Self {
        let likely = pieces.iter().filter(|piece| needs_parser(piece) && piece.text.contains("]:"));
        let texts = likely.map(|piece| piece.text.to_owned()).collect();
        let found =
            workers::run(texts, deadline, |text| tree(text).map(|root| lower::definitions(&root)));
        let mut all = Self::default();
        for Definition { label, url } in found.into_iter().flatten().flatten() {
            all.labels.entry(skeleton(&label)).or_default().insert(label.clone());
            if let Some(url) = url {
                all.links.define(label, url);
            }
        }
        all
    }

    /// Definitions to put before `text`, since a reference parses as one only where its label is defined.
    fn stand_ins(&self, text: &str) -> String {
        if self.labels.is_empty() {
            return String::new();
        }
        let text = text.replace("\\\\", "").replace("\\[", "").replace("\\]", "");
        let bracketed: BTreeSet<_> = text
            .split('[')
            .skip(1)
            .filter_map(|rest| Some(skeleton(rest.split_once(']')?.0)))
            .collect();
        let mut stand_ins = String::new();
        for label in bracketed.iter().filter_map(|skeleton| self.labels.get(skeleton)).flatten() {
            let _ = writeln!(stand_ins, "[{label}]: x\n");
        }
        // The heading ends a footnote, which would take in an indented piece.
        if stand_ins.is_empty() { stand_ins } else { stand_ins + "#\n" }
    }
}

/// What all spellings of a label share, however they are wrapped, quoted or cased.
fn skeleton(label: &str) -> String {
    label.to_lowercase().to_uppercase().chars().filter(|c| c.is_alphanumeric()).collect()
}
