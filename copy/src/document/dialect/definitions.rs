//! Keeps link definitions visible that no link uses.
//!
//! The parser drops a line such as `[1]: https://example.com`, since it only defines a link. But
//! models list their sources in this way, and expect the reader to see them.

use std::collections::HashSet;
use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::line::SourceLine;
use super::{LETTER, Masked, PUNCTUATION};

/// What a trial parse has shown about the source.
struct Survey {
    /// For each byte, whether the parser has put it to use, as content or in a used definition.
    is_read: Vec<bool>,
    /// The link definitions that some link uses.
    used: Vec<Range<usize>>,
    /// Where those definitions and the footnotes start. They have to remain definitions.
    kept_starts: HashSet<usize>,
}

impl Masked<'_> {
    /// Changes the masked copy so that the parser gives each unused definition as text. This costs
    /// an extra parse, so call it only for a source that has definitions.
    pub fn show_unused_definitions(&mut self) {
        let survey = self.survey();
        let mut masked = self.copy.clone().into_bytes();
        // The parser must see the real address of a used definition. Its label stays masked,
        // because it has to match the label in the link, which is masked in the same way.
        for definition in &survey.used {
            let label_length = self.copy[definition.clone()].find("]:").unwrap_or(0);
            let address = definition.start + label_length..definition.end;
            masked[address.clone()].copy_from_slice(&self.source.as_bytes()[address]);
        }
        for line in SourceLine::all_from(self.source, 0) {
            // The margin is searched too. `SourceLine` takes any `[^…]:` there for the label of a
            // footnote, but the parser reads some of them, such as `[^]:`, as that of a link.
            let opens_label =
                |at: &usize| masked.get(*at) == Some(&b'[') && !survey.kept_starts.contains(at);
            let Some(start) = (line.start..=line.content).find(opens_label) else { continue };
            let text = &self.source[start..line.end];
            if survey.is_read[start] {
                // This line is text now. Once the lines before it have become HTML, the parser could
                // take it for a definition and drop it, so its colon is hidden.
                if let Some(label_end) = text.find("]:") {
                    masked[start + label_end + 1] = PUNCTUATION;
                }
            } else if !is_comment_or_alert(text) {
                disguise_as_html(&mut masked[start..line.end]);
            }
        }
        self.copy = String::from_utf8(masked).expect("masks cover whole characters");
    }

    fn survey(&self) -> Survey {
        let mut is_read = vec![false; self.copy.len()];
        let mut used = Vec::new();
        let mut kept_starts = HashSet::new();
        let mut events = self.parser().into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                    is_read[range.start] = true;
                    if let Some(definition) = events.reference_definitions().get(&id)
                        && kept_starts.insert(definition.span.start)
                    {
                        is_read[definition.span.clone()].fill(true);
                        used.push(definition.span.clone());
                    }
                }
                Event::Start(Tag::FootnoteDefinition(_)) => {
                    kept_starts.insert(range.start);
                }
                // The range of a container, such as a quote, also covers the definitions in it.
                Event::Start(_) | Event::End(_) => {}
                _ => is_read[range].fill(true),
            }
        }
        Survey { is_read, used, kept_starts }
    }
}

/// Overwrites `line` with `<!xxx>`. The reader shows HTML as it stands in the source, and this kind
/// of HTML ends with its line, so the lines after it are read as before.
fn disguise_as_html(line: &mut [u8]) {
    let letters = vec![LETTER; line.len().saturating_sub("<!>".len())];
    let html = [b"<!", &letters[..], b">"].concat();
    line.copy_from_slice(&html[..line.len()]);
}

/// Whether the line is one that the reader is not meant to see: a comment such as
/// `[//]: # (comment)`, or the `[!NOTE]` that starts an alert.
fn is_comment_or_alert(line: &str) -> bool {
    match line.split_once("]:") {
        Some((_, rest)) => matches!(rest.split_whitespace().next(), Some("#" | "<>")),
        None => line.starts_with("[!"),
    }
}
