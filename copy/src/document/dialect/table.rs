//! Masks the rows of a table that have too many or too few cells.
//!
//! The parser drops the cells past the last column, and finds no table at all if the header and the
//! *delimiter row*, the row of dashes under it, disagree about the number of columns.

use super::line::SourceLine;
use super::{LETTER, PUNCTUATION};

/// What the pipes on a line are for. The rules for code spans, formulas and paths need to know.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pipes {
    #[default]
    NotInTable,
    /// The row has no more cells than the table has columns, so each pipe may well divide two cells.
    FitColumns,
    /// The row has more cells than the table has columns, so some of its pipes must be text.
    Surplus,
}

/// The table whose rows are being masked.
pub struct OpenTable {
    columns: usize,
    delimiter: SourceLine,
    /// How many empty cells the parser will add to fill up the short rows so far.
    missing_cells: usize,
}

impl OpenTable {
    /// The table that `line` is a row of, if any. That is either `table`, which the `previous` line
    /// was a row of, or a new one with `line` as its header.
    pub fn continued(
        table: Option<Self>,
        source: &str,
        line: &SourceLine,
        previous: &SourceLine,
    ) -> Option<Self> {
        let text = line.text(source);
        let goes_on = |table: &Self| {
            let starts_block = line.starts_item
                || text.starts_with("```")
                || text.trim_start_matches('#').starts_with(' ');
            line.start == table.delimiter.start
                || !line.is_blank() && !starts_block && line.quotes == previous.quotes
        };
        table.filter(goes_on).or_else(|| Self::with_header(source, line))
    }

    /// The table that starts at `header`, if that line has a pipe and a delimiter row follows it.
    fn with_header(source: &str, header: &SourceLine) -> Option<Self> {
        memchr::memchr(b'|', header.text(source).as_bytes())?;
        let delimiter = SourceLine::at(source, header.next);
        let row = delimiter.text(source);
        let is_delimiter = row.contains('-')
            && row.contains('|')
            && row.bytes().all(|byte| b"|:- \t".contains(&byte));
        // In the row `- | -`, `SourceLine` has taken the first cell for the marker of a list item.
        let cells_in_margin = usize::from(delimiter.starts_item);
        let columns = cell_count(row.as_bytes()) + cells_in_margin;
        is_delimiter.then_some(Self { columns, delimiter, missing_cells: 0 })
    }

    pub fn pipes_of(&self, row: &str) -> Pipes {
        if cell_count(row.as_bytes()) > self.columns { Pipes::Surplus } else { Pipes::FitColumns }
    }

    /// Makes the row fit the table. Call it after the spans on the line have been masked, so that
    /// pipes within code and formulas no longer count.
    pub fn mask_row(&mut self, masked: &mut [u8], line: &SourceLine) {
        if line.start == self.delimiter.start {
            return;
        }
        let is_header = line.start < self.delimiter.start;
        if is_header && !self.delimiter.starts_item {
            self.fit_delimiter_row(masked, line);
        }
        let row = &mut masked[line.content..line.end];
        self.missing_cells += self.columns.saturating_sub(cell_count(row));
        // With their pipes hidden, the cells past the last column stay in that column as text.
        let surplus: Vec<_> = separators(row).skip(self.columns - 1).collect();
        for at in surplus {
            row[at] = PUNCTUATION;
        }
        // A wide header above many short rows would give far more output than input. Once more cells
        // are missing than the table has bytes, we break the delimiter row, and the table is text.
        let table_bytes = line.next.abs_diff(self.delimiter.start);
        if self.missing_cells > table_bytes {
            masked[self.delimiter.content] = LETTER;
        }
    }

    /// Redraws a miscounted delimiter row as `-|-|----`, with as many cells as the header has. The
    /// row cannot grow, so a very short one gets only as many as fit into it.
    fn fit_delimiter_row(&mut self, masked: &mut [u8], header: &SourceLine) {
        let header_cells = cell_count(&masked[header.content..header.end]);
        if header_cells == self.columns {
            return;
        }
        let row = &mut masked[self.delimiter.content..self.delimiter.end];
        self.columns = header_cells.min(row.len().div_ceil(2));
        row.fill(b'-');
        for column in 1..self.columns {
            row[2 * column - 1] = b'|';
        }
    }
}

fn cell_count(row: &[u8]) -> usize {
    separators(row).count() + 1
}

/// The offsets of the pipes that stand between two cells. Those at the ends of the row do not, and
/// neither do escaped ones.
fn separators(row: &[u8]) -> impl Iterator<Item = usize> {
    let row = row.trim_ascii_end();
    memchr::memchr_iter(b'|', row)
        .filter(|&at| at > 0 && at + 1 < row.len() && row[at - 1] != b'\\')
}
