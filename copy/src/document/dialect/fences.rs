//! Pairs the fences of code blocks as the model meant them. Models make two mistakes with them.
//!
//! They put a block inside another without making the outer fences longer. The parser would end the
//! outer block at the first bare fence, so the mask hides the inner fences:
//!
//! ~~~text
//! source    masked
//! ```md     ```md
//! ```sh     x``sh
//! make      make
//! ```       x``
//! ```       ```
//! ~~~
//!
//! They also indent a fence under a step, but not the code. The parser would end the step and the
//! block at the first line of code, so the mask moves both fences to the left edge. That ends the
//! list, and `lists` later puts the block back into its step.

use std::ops::Range;

use memchr::memmem;

use super::LETTER;
use super::line::{SourceLine, count_leading};

/// How many later fences are looked at to settle a doubt about one. Without a bound, a text full of
/// fences would take quadratic time.
const MAX_LOOKAHEAD: usize = 200;

/// A line that could open or close a block.
struct Fence<'a> {
    line: SourceLine,
    /// The three or more backticks or tildes.
    marker: &'a [u8],
    /// The rest of the line, which usually names the language.
    info: &'a str,
}

pub struct FencedBlock<'a> {
    /// The whole block, with the lines of both fences.
    pub range: Range<usize>,
    /// The lines between the fences.
    pub body: Range<usize>,
    /// What follows the opening fence on its line.
    pub info: &'a str,
    /// Where the markers of the fences inside the block start.
    inner_fences: Vec<usize>,
    /// The block's own two fences, if they have to move to the left edge.
    misplaced_fences: Vec<MisplacedFence>,
}

struct MisplacedFence {
    /// From the start of the line to the end of the marker.
    range: Range<usize>,
    indent: usize,
}

/// The fences that belong to a block with other blocks inside it.
struct Nesting<'f, 'a> {
    /// Where the markers of the inner blocks' fences start.
    inner_fences: Vec<usize>,
    close: &'f Fence<'a>,
}

impl FencedBlock<'_> {
    /// Hides the fences inside the block, and moves its own to the left edge if they are misplaced.
    pub fn mask(&self, masked: &mut [u8]) {
        for &marker in &self.inner_fences {
            masked[marker] = LETTER;
        }
        // The indentation goes behind the marker, so that the line keeps its length.
        for fence in &self.misplaced_fences {
            masked[fence.range.clone()].rotate_left(fence.indent);
        }
    }
}

/// Whether the fences simply take turns to open and close, so that every program reads them alike.
pub fn are_regular(source: &str) -> bool {
    fences(source).chunks(2).all(|pair| match pair {
        [open, close] => open.line.column() == 0 && open.is_same_kind(close) && close.is_bare(),
        _ => false,
    })
}

pub fn is_markdown(language: &str) -> bool {
    language.eq_ignore_ascii_case("markdown") || language.eq_ignore_ascii_case("md")
}

/// An answer that holds a draft, without the draft's fences.
pub struct DraftSplit<'a> {
    pub before: &'a str,
    pub draft: &'a str,
    pub after: &'a str,
}

/// Returns `None` unless the answer holds a draft.
///
/// A draft is a document that the model wrote for the user and wrapped in a `markdown` block. We
/// know it by being more than half of an answer that has no headings of its own. Any other such
/// block is an example of the syntax, and stays code.
pub fn split_at_draft(source: &str) -> Option<DraftSplit<'_>> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let is_most = |block: &FencedBlock| block.range.len() > source.len() / 2;
    let block = fenced_blocks(source).into_iter().find(is_most)?;
    let before = &source[..block.range.start];
    let after = &source[block.range.end..];
    let is_at_left_edge = source[block.range].starts_with(['`', '~']);
    let is_draft = is_markdown(block.info)
        && is_at_left_edge
        && !before.lines().chain(after.lines()).any(|line| line.starts_with('#'));
    is_draft.then_some(DraftSplit { before, draft: &source[block.body], after })
}

/// The outermost fenced blocks, in order.
pub fn fenced_blocks(source: &str) -> Vec<FencedBlock<'_>> {
    let fences = fences(source);
    let mut blocks = Vec::new();
    let mut rest = &fences[..];
    while let [open, later @ ..] = rest {
        let block = open.block(source, later);
        let within_block = later.partition_point(|fence| fence.line.start < block.range.end);
        rest = &later[within_block..];
        blocks.push(block);
    }
    blocks
}

/// Every line that could open or close a block, in order.
fn fences(source: &str) -> Vec<Fence<'_>> {
    let bytes = source.as_bytes();
    let mut candidates: Vec<_> =
        memmem::find_iter(bytes, "```").chain(memmem::find_iter(bytes, "~~~")).collect();
    candidates.sort_unstable();
    let mut fences = Vec::new();
    let mut next_line = 0;
    for at in candidates {
        // Only the first candidate on a line can be a fence.
        if at < next_line {
            continue;
        }
        let line = SourceLine::around(source, at);
        next_line = line.next;
        let marker = &bytes[at..at + count_leading(&bytes[at..], |byte| byte == bytes[at])];
        let info = source[at + marker.len()..line.end].trim();
        let is_code_span = marker[0] == b'`' && info.contains('`');
        if line.content == at && !is_code_span {
            fences.push(Fence { line, marker, info });
        }
    }
    fences
}

impl<'a> Fence<'a> {
    /// The block that this fence opens. `later` holds all the fences after it.
    fn block(&self, source: &str, later: &[Self]) -> FencedBlock<'a> {
        let mut block = FencedBlock {
            range: self.line.start..source.len(),
            body: self.line.next..source.len(),
            info: self.info,
            inner_fences: Vec::new(),
            misplaced_fences: Vec::new(),
        };
        let close = match self.nesting(source, later) {
            Some(nesting) => {
                block.inner_fences = nesting.inner_fences;
                Some(nesting.close)
            }
            None => self.first_closer(later),
        };
        if let Some(close) = close {
            block.range.end = close.line.next;
            block.body.end = close.line.start;
        }
        let Some(outside) = self.first_line_outside(source, block.range.end) else { return block };
        match close {
            Some(close) if self.is_misplaced(close, later) => {
                block.misplaced_fences = vec![self.as_misplaced(), close.as_misplaced()];
            }
            // The block ends with the item or the quote around it, as the specification says.
            _ => {
                block.range.end = outside.start;
                block.body.end = outside.start;
                block.inner_fences.clear();
            }
        }
        block
    }

    /// The first of the `later` fences that can close this one.
    fn first_closer<'f>(&self, later: &'f [Self]) -> Option<&'f Self> {
        // A block at the left edge takes in every fence that this search passes, so none is passed
        // twice. An indented block may end sooner, with its item, so its search needs a bound.
        let reach = if self.line.column() == 0 { later.len() } else { MAX_LOOKAHEAD };
        later.iter().take(reach).find(|fence| self.is_same_kind(fence) && fence.is_bare())
    }

    /// If this fence stands in an item or a quote, the first line before `end` that leaves it.
    fn first_line_outside(&self, source: &str, end: usize) -> Option<SourceLine> {
        let in_quote = self.line.quotes > 0;
        let could_be_in_item = self.line.column() >= "- ".len();
        if !in_quote && !could_be_in_item {
            return None;
        }
        let is_outside = |line: &SourceLine| {
            if in_quote {
                return line.quotes < self.line.quotes;
            }
            let text = &source[line.start..line.end];
            !(text.starts_with('\t') || text.starts_with("  ") || text.trim().is_empty())
        };
        let lines = SourceLine::all_from(source, self.line.next);
        lines.take_while(|line| line.start < end).find(is_outside)
    }

    /// Whether all up to `close` is one block, although some of its lines leave the item. We believe
    /// so only if `close` is the very next fence, and the fences after it still pair up.
    fn is_misplaced(&self, close: &Self, later: &[Self]) -> bool {
        let [next, after @ ..] = later else { return false };
        // A fence cannot move past the marker of an item or a quote on its own line.
        let can_move = !self.line.starts_item && self.line.quotes == 0;
        can_move && next.line.start == close.line.start && are_paired(after)
    }

    fn as_misplaced(&self) -> MisplacedFence {
        let range = self.line.start..self.line.content + self.marker.len();
        MisplacedFence { range, indent: self.line.column() }
    }

    /// Reads the `later` fences as if blocks could nest. Returns `None` if this block has none inside
    /// it, or if that reading would leave a fence without a partner.
    fn nesting<'f>(&self, source: &str, later: &'f [Self]) -> Option<Nesting<'f, 'a>> {
        let mut depth = 0;
        let mut inner_fences = Vec::new();
        for (index, fence) in later.iter().enumerate().take(MAX_LOOKAHEAD) {
            if !self.is_same_kind(fence) {
                continue;
            }
            // A bare fence usually closes. Only a Markdown block is expected to hold bare blocks.
            let opens = !fence.is_bare()
                || depth == 0 && is_markdown(self.info) && fence.is_introduced(source);
            if opens {
                depth += 1;
            } else if depth > 0 {
                depth -= 1;
            } else {
                let is_nesting = !inner_fences.is_empty() && are_paired(&later[index + 1..]);
                return is_nesting.then_some(Nesting { inner_fences, close: fence });
            }
            inner_fences.push(fence.line.content);
        }
        None
    }

    /// Whether `other` would close this fence's block if it were bare. It must have the same
    /// character at least as often, stand in as many quotes, and be indented by at most three more.
    fn is_same_kind(&self, other: &Self) -> bool {
        other.marker.starts_with(self.marker)
            && other.line.quotes == self.line.quotes
            && other.line.column() < self.line.column() + 4
    }

    /// Whether the fence has neither a language nor a list marker. Only such a fence can close a block.
    fn is_bare(&self) -> bool {
        self.info.is_empty() && !self.line.starts_item
    }

    /// Whether the fence stands where a block would open: after a blank line, a colon or a heading,
    /// and straight before text.
    fn is_introduced(&self, source: &str) -> bool {
        let before = source[..self.line.start].lines().next_back().unwrap_or_default().trim();
        (before.is_empty() || before.ends_with(':') || before.starts_with('#'))
            && !SourceLine::at(source, self.line.next).is_blank()
    }
}

/// Whether `fences` starts with an even number of bare ones, so that each of them has a partner.
fn are_paired(fences: &[Fence]) -> bool {
    fences.iter().take(MAX_LOOKAHEAD).take_while(|fence| fence.is_bare()).count() % 2 == 0
}
