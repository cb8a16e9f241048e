//! What the user is told after a copy.

use std::path::PathBuf;

use extension_kit::screen::{self, count};

use crate::document::Part;

pub struct Receipt {
    pub headline: String,
    pub path: Option<PathBuf>,
    /// The first words of what was copied.
    pub opening: String,
    /// Advice, which is no sign of trouble.
    pub hints: Vec<String>,
    pub warnings: Vec<String>,
}

impl Receipt {
    /// Within `width` columns; a path that is too long loses its start.
    pub fn report(&self, width: usize) -> String {
        const MAX_QUOTE_WIDTH: usize = 70;
        let mut lines = vec![self.headline.clone()];
        if let Some(path) = &self.path {
            let path = screen::fit_end(&path.to_string_lossy(), width);
            if screen::width(&self.headline) + 1 + screen::width(&path) <= width {
                lines[0].extend([" ", &path]);
            } else {
                lines.push(path);
            }
        }
        if !self.opening.is_empty() {
            let room = width.saturating_sub(2).min(MAX_QUOTE_WIDTH);
            lines.push(format!("\"{}\"", screen::fit(&self.opening, room)));
        }
        lines.extend(self.hints.iter().chain(&self.warnings).cloned());
        lines.join("\n")
    }
}

/// The start of `parts` on one line, without our own headings, fences and the `#` of a heading.
pub fn opening(parts: &[Part]) -> String {
    const MAX_BYTES: usize = 1000;
    let first = parts.iter().find(|part| !matches!(part, Part::Heading(_)));
    let is_markup = |word: &&str| {
        matches!(first, Some(Part::Markdown(_)))
            && (word.starts_with("```") || word.bytes().all(|byte| byte == b'#'))
    };
    let text = first.map_or("", Part::text).trim_start();
    let words = text[..text.floor_char_boundary(MAX_BYTES)].split_whitespace();
    words.filter(|word| !is_markup(word)).collect::<Vec<_>>().join(" ")
}

pub fn size(bytes: usize) -> String {
    let tenths = |unit: usize| (bytes + unit / 20) / (unit / 10);
    let (tenths, unit) = match bytes {
        0..1_000 => return count(bytes, "byte"),
        1_000..999_950 => (tenths(1_000), "KB"),
        _ => (tenths(1_000_000), "MB"),
    };
    format!("{}.{} {unit}", tenths / 10, tenths % 10)
}
