//! Link definitions. The parser drops those that nothing uses, but a model lists its sources so.

use std::collections::HashSet;

use pulldown_cmark::{Event, Tag};

use super::Masked;
use super::line::SourceLine;

impl Masked<'_> {
    /// Turns each unused definition into text. It takes a parse to learn which they are.
    pub fn show_unused_definitions(&mut self) {
        let mut masked = self.text.clone().into_bytes();
        let mut is_read = vec![false; masked.len()];
        // Where footnotes and used definitions start.
        let mut kept = HashSet::new();
        let mut events = self.parser().into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    is_read[range.start] = true;
                    if let Some(definition) = events.reference_definitions().get(&id)
                        && kept.insert(definition.span.start)
                    {
                        let span = definition.span.clone();
                        is_read[span.clone()].fill(true);
                        // The label stays masked, like the label in the link. The address must not be.
                        let at = span.start + self.text[span.clone()].find("]:").unwrap_or(0);
                        masked[at..span.end].copy_from_slice(&self.source.as_bytes()[at..span.end]);
                    }
                }
                Event::Start(Tag::FootnoteDefinition(_)) => _ = kept.insert(range.start),
                Event::Start(_) | Event::End(_) => {}
                _ => is_read[range].fill(true),
            }
        }
        drop(events);
        for line in SourceLine::all_from(self.source, 0) {
            // What looks like a footnote's label in the margin may be a link's.
            let starts = |at: &usize| masked.get(*at) == Some(&b'[') && !kept.contains(at);
            let Some(start) = (line.start..=line.content).find(starts) else { continue };
            let text = &self.source[start..line.end];
            if !is_read[start] && !is_comment_or_alert(text) {
                // HTML is shown as written, and this kind ends with its line.
                let html = format!("<!{}>", "x".repeat(text.len().saturating_sub(3)));
                masked[start..line.end].copy_from_slice(&html.as_bytes()[..text.len()]);
            } else if is_read[start]
                && let Some(at) = text.find("]:")
            {
                // Once the lines before it have changed, this could become a definition.
                masked[start + at + 1] = b'%';
            }
        }
        self.text = String::from_utf8(masked).expect("masks cover whole characters");
    }
}

/// Such as `[//]: # (comment)` or `[!NOTE]`.
fn is_comment_or_alert(line: &str) -> bool {
    match line.split_once("]:") {
        Some((_, rest)) => matches!(rest.split_whitespace().next(), Some("#" | "<>")),
        None => line.starts_with("[!"),
    }
}
