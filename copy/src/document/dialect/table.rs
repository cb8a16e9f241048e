//! Rows with too many or too few cells. The parser would drop the surplus, or find no table at all.

use super::line::SourceLine;

/// The table whose rows are being masked.
pub struct OpenTable {
    columns: usize,
    delimiter: SourceLine,
    /// The parser fills short rows with empty cells.
    missing_cells: usize,
}

impl OpenTable {
    /// The table that `line` is a row of.
    pub fn continued(
        table: Option<Self>,
        source: &str,
        line: &SourceLine,
        previous: &SourceLine,
    ) -> Option<Self> {
        let text = line.text(source);
        let is_row = |table: &Self| {
            let starts_block = line.starts_item
                || text.starts_with("```")
                || text.trim_start_matches('#').starts_with(' ');
            line.start == table.delimiter.start
                || !line.is_blank() && !starts_block && line.quotes == previous.quotes
        };
        table.filter(is_row).or_else(|| {
            memchr::memchr(b'|', text.as_bytes())?;
            let delimiter = SourceLine::at(source, line.next);
            let row = delimiter.text(source);
            let is_delimiter = row.contains('-') && row.bytes().all(|it| b"|:- \t".contains(&it));
            let columns = cells(row) + usize::from(delimiter.starts_item);
            (is_delimiter && row.contains('|')).then_some(Self {
                columns,
                delimiter,
                missing_cells: 0,
            })
        })
    }

    pub fn has_surplus(&self, row: &str) -> bool {
        cells(row) > self.columns
    }

    /// Keeps cells past the last column as text in it, and a table that is mostly missing as text.
    pub fn mask_row(&mut self, masked: &mut [u8], line: &SourceLine) {
        if line.start == self.delimiter.start {
            return;
        }
        if line.start < self.delimiter.start && !self.delimiter.starts_item {
            self.fit_dashes(masked, line);
        }
        let row = &mut masked[line.content..line.end];
        self.missing_cells += self.columns.saturating_sub(separators(row).count() + 1);
        let surplus: Vec<_> = separators(row).skip(self.columns - 1).collect();
        for at in surplus {
            row[at] = b'%';
        }
        if self.missing_cells > line.next.abs_diff(self.delimiter.start) {
            masked[self.delimiter.content] = b'x';
        }
    }

    /// Gives a miscounted row of dashes as many cells as the header has, or as there is room for.
    fn fit_dashes(&mut self, masked: &mut [u8], header: &SourceLine) {
        let columns = separators(&masked[header.content..header.end]).count() + 1;
        if columns != self.columns {
            let dashes = &mut masked[self.delimiter.content..self.delimiter.end];
            self.columns = columns.min(dashes.len().div_ceil(2));
            for (at, byte) in dashes.iter_mut().enumerate() {
                *byte = if at % 2 == 1 && at < 2 * self.columns - 1 { b'|' } else { b'-' };
            }
        }
    }
}

fn cells(row: &str) -> usize {
    separators(row.as_bytes()).count() + 1
}

/// Where a pipe stands between two cells.
fn separators(row: &[u8]) -> impl Iterator<Item = usize> {
    let row = row.trim_ascii_end();
    memchr::memchr_iter(b'|', row)
        .filter(|&at| at > 0 && at + 1 < row.len() && row[at - 1] != b'\\')
}
