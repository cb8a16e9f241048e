//! Pairs the fences as they were meant.

use std::ops::Range;

use memchr::memmem;

use super::line::{SourceLine, run};

/// How many later fences are looked at to settle a doubt about one.
const MAX_LOOKAHEAD: usize = 200;

struct Fence<'a> {
    line: SourceLine,
    marker: &'a [u8],
    info: &'a str,
}

/// A fenced block.
pub struct Fenced<'a> {
    /// With both fences.
    pub range: Range<usize>,
    pub body: Range<usize>,
    /// What follows the opening fence on its line.
    pub info: &'a str,
    /// Where the fences within it start.
    inner: Vec<usize>,
    /// Its own fences and their lengths, if some of its lines fall out of the item that they are in.
    misplaced: Vec<(SourceLine, usize)>,
}

impl Fenced<'_> {
    /// Hides the fences within it, and moves misplaced ones to the left edge.
    pub fn mask(&self, masked: &mut [u8]) {
        for &fence in &self.inner {
            masked[fence] = b'x';
        }
        for (line, length) in &self.misplaced {
            masked[line.start..line.content + length].rotate_left(line.column());
        }
    }
}

/// Whether the fences simply take turns to open and close, so that every program reads them alike.
pub fn are_regular(source: &str) -> bool {
    fences(source).chunks(2).all(|pair| match pair {
        [open, close] => open.line.column() == 0 && open.is_peer(close) && close.could_close(),
        _ => false,
    })
}

pub fn is_markdown(language: &str) -> bool {
    language.eq_ignore_ascii_case("markdown") || language.eq_ignore_ascii_case("md")
}

/// What comes before the draft, the draft, and what comes after it. A draft is a Markdown block that
/// is most of an answer with no headings of its own; any other is an example of the syntax.
pub fn split_at_draft(source: &str) -> Option<[&str; 3]> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let is_most = |block: &Fenced| block.range.len() > source.len() / 2;
    let Fenced { range, body, info, .. } = fenced_blocks(source).into_iter().find(is_most)?;
    let (before, after) = (&source[..range.start], &source[range.end..]);
    let is_draft = is_markdown(info)
        && source[range].starts_with(['`', '~'])
        && !before.lines().chain(after.lines()).any(|line| line.starts_with('#'));
    is_draft.then_some([before, &source[body], after])
}

pub fn fenced_blocks(source: &str) -> Vec<Fenced<'_>> {
    let fences = fences(source);
    let (mut blocks, mut rest) = (Vec::new(), &fences[..]);
    while let [open, later @ ..] = rest {
        let block = open.block(source, later);
        rest = &later[later.partition_point(|fence| fence.line.start < block.range.end)..];
        blocks.push(block);
    }
    blocks
}

/// Every line that could open or close a block.
fn fences(source: &str) -> Vec<Fence<'_>> {
    let bytes = source.as_bytes();
    let mut found: Vec<_> =
        memmem::find_iter(bytes, "```").chain(memmem::find_iter(bytes, "~~~")).collect();
    found.sort_unstable();
    let mut seen = 0;
    let fence = |at: usize| {
        let line = (at >= seen).then(|| SourceLine::around(source, at))?;
        seen = line.next;
        let marker = &bytes[at..at + run(&bytes[at..], |byte| byte == bytes[at])];
        let info = source[at + marker.len()..line.end].trim();
        let is_code_span = marker[0] == b'`' && info.contains('`');
        (line.content == at && !is_code_span).then_some(Fence { line, marker, info })
    };
    found.into_iter().filter_map(fence).collect()
}

impl<'a> Fence<'a> {
    fn block(&self, source: &str, later: &[Self]) -> Fenced<'a> {
        let column = self.line.column();
        let reach = if column == 0 { later.len() } else { later.len().min(MAX_LOOKAHEAD) };
        let peers = later[..reach].iter().filter(|fence| self.is_peer(fence));
        let nested = self.nested(source, later);
        let close = nested.last().copied().or_else(|| peers.clone().find(|it| it.could_close()));
        let (end, body_end) =
            close.map_or((source.len(), source.len()), |it| (it.line.next, it.line.start));
        let mut block = Fenced {
            range: self.line.start..end,
            body: self.line.next..body_end,
            info: self.info,
            inner: nested.iter().rev().skip(1).map(|fence| fence.line.content).collect(),
            misplaced: Vec::new(),
        };
        if column < 2 && self.line.quotes == 0 {
            return block;
        }
        let falls_out = |line: &SourceLine| {
            let text = &source[line.start..line.end];
            let is_indented =
                text.starts_with('\t') || text.starts_with("  ") || text.trim().is_empty();
            line.quotes < self.line.quotes || self.line.quotes == 0 && !is_indented
        };
        let lines = SourceLine::all_from(source, self.line.next);
        let Some(outside) = lines.take_while(|line| line.start < end).find(falls_out) else {
            return block;
        };
        // It is one block all the same if the very next fence closes it, and leaves none unpaired.
        match (close, later) {
            (Some(close), [next, after @ ..])
                if std::ptr::eq(close, next)
                    && !self.line.starts_item
                    && self.line.quotes == 0
                    && are_paired(after) =>
            {
                block.misplaced = [self, close].map(|it| (it.line.clone(), it.marker.len())).into();
            }
            _ => {
                (block.range.end, block.body.end) = (outside.start, outside.start);
                block.inner.clear();
            }
        }
        block
    }

    /// If blocks with fences like its own stand within this one: their fences, then its closing one.
    fn nested<'f>(&self, source: &str, later: &'f [Self]) -> Vec<&'f Self> {
        let (mut depth, mut fences) = (0, Vec::new());
        for (index, fence) in later.iter().enumerate().take(MAX_LOOKAHEAD) {
            if !self.is_peer(fence) {
                continue;
            }
            if !fence.could_close()
                || depth == 0 && is_markdown(self.info) && fence.is_introduced(source)
            {
                depth += 1;
            } else if depth > 0 {
                depth -= 1;
            } else if fences.is_empty() || !are_paired(&later[index + 1..]) {
                break;
            } else {
                fences.push(fence);
                return fences;
            }
            fences.push(fence);
        }
        Vec::new()
    }

    fn is_peer(&self, other: &Self) -> bool {
        other.marker.starts_with(self.marker)
            && other.line.quotes == self.line.quotes
            && other.line.column() < self.line.column() + 4
    }

    fn could_close(&self) -> bool {
        self.info.is_empty() && !self.line.starts_item
    }

    /// Whether it stands as an opening fence does: after a colon, a heading or a gap, and before text.
    fn is_introduced(&self, source: &str) -> bool {
        let before = source[..self.line.start].lines().next_back().unwrap_or_default().trim();
        (before.is_empty() || before.ends_with(':') || before.starts_with('#'))
            && !SourceLine::at(source, self.line.next).is_blank()
    }
}

/// Whether the fences without a language at the start come in pairs.
fn are_paired(fences: &[Fence]) -> bool {
    fences.iter().take(MAX_LOOKAHEAD).take_while(|fence| fence.could_close()).count() % 2 == 0
}
