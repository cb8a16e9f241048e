//! Cuts a document into pieces that parse alone. The parser is quadratic, and panics at some
//! seams between blocks; small pieces cure both.

use super::scanner::{MOST_LEVELS, Role, Start, scan};

/// The most that one paragraph, quote, or top-level list item with all below it may hold.
pub const MOST_BYTES: usize = 64 << 10;

/// A table is cut about this often, and its header parsed again with each piece.
const TABLE_BYTES: usize = 1 << 10;

#[derive(Default)]
pub struct Piece<'a> {
    pub text: &'a str,
    /// For further rows of a table: its header and the row under that.
    pub header: &'a str,
    /// Whether it goes on with the list or table of the piece before.
    pub continues: bool,
    pub is_fence: bool,
    is_too_deep: bool,
}

impl Piece<'_> {
    pub fn is_past_limits(&self) -> bool {
        self.is_too_deep || self.header.len() + self.text.trim_end().len() > MOST_BYTES
    }
}

pub fn cut(source: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let (mut piece, mut from) = (Piece::default(), 0);
    let (mut opened_by, mut header, mut line_before) = (Start::Nothing, "", 0);
    for line in scan(source) {
        let next = match line.start {
            Start::Block => Some(Piece {
                is_fence: line.depth == 0 && matches!(line.role, Role::OpensFence { .. }),
                ..Piece::default()
            }),
            Start::Item(_) => {
                Some(Piece { continues: line.start == opened_by, ..Piece::default() })
            }
            Start::TableRow if line.range.start - from > TABLE_BYTES.max(2 * header.len()) => {
                Some(Piece { header, continues: true, ..Piece::default() })
            }
            Start::TableBody => {
                header = &source[line_before..line.range.end];
                None
            }
            Start::TableRow | Start::Nothing => None,
        };
        if let Some(next) = next {
            pieces.push(Piece { text: &source[from..line.range.start], ..piece });
            (piece, from, opened_by) = (next, line.range.start, line.start);
        }
        piece.is_too_deep |= line.depth > MOST_LEVELS;
        line_before = line.range.start;
    }
    pieces.push(Piece { text: &source[from..], ..piece });
    pieces.retain(|piece| !piece.text.trim_ascii().is_empty());
    pieces
}
