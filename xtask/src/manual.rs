//! The pages that go with an extension wherever it is taken out of this repository.

use std::fs;

use anyhow::{Context, Result};

use crate::leaf::Leaf;
use crate::workspace::{self, files_below};

/// A page of the manual, or a picture or licence that goes with it.
pub struct Page {
    /// Relative to the extension's folder.
    pub path: String,
    pub content: Vec<u8>,
}

/// The extension's README and the licence, with all of the workspace's documentation in `manual`.
/// That folder is laid out as the workspace is, so that the links between its pages still work.
pub fn pages(leaf: Leaf) -> Result<Vec<Page>> {
    let root = workspace::root();
    let mut paths = vec!["README.md".to_owned(), "CHANGELOG.md".to_owned()];
    for leaf in Leaf::all() {
        paths.push(format!("{leaf}/README.md"));
    }
    for path in files_below(&root.join("docs"))? {
        paths.push(format!("docs/{}", path.display()));
    }
    let mut pages = vec![
        Page { path: "README.md".into(), content: readme(leaf)?.into_bytes() },
        Page { path: "LICENSE".into(), content: fs::read(root.join("LICENSE"))? },
    ];
    for path in paths {
        pages.push(Page { path: format!("manual/{path}"), content: fs::read(root.join(path))? });
    }
    Ok(pages)
}

/// The extension's README, with its links into the workspace turned to `manual`.
fn readme(leaf: Leaf) -> Result<String> {
    let text = fs::read_to_string(leaf.folder().join("README.md"))?;
    Ok(text.replace("](../", "](manual/"))
}

/// The README of the repository at `url`. Its reader has no clone of the workspace, so the
/// sentence that says how to install from one gives way to the repository's own command.
pub fn published_readme(leaf: Leaf, url: &str) -> Result<String> {
    let mut text = readme(leaf)?;
    let command = format!("`cargo xtask install {leaf}`");
    let missing = || format!("{leaf}/README.md has no sentence with {command}");
    let at = text.find(&command).with_context(missing)?;
    let is_break = |pair: &[u8]| matches!(pair, b". " | b".\n" | b"\n\n");
    let before = text.as_bytes()[..at].windows(2).rposition(is_break);
    let after = text.as_bytes()[at..].windows(2).position(is_break).with_context(missing)?;
    let sentence = before.map_or(0, |found| found + 2)..at + after;
    text.replace_range(sentence, &format!("Install it with `zot ext install {url}`"));
    Ok(text)
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    /// The targets of the links outside code.
    fn links(page: &str) -> Vec<&str> {
        let prose = page.split("```").step_by(2).flat_map(|part| part.split("``").step_by(2));
        let prose = prose.flat_map(|part| part.split('`').step_by(2));
        prose
            .flat_map(|part| part.split("](").skip(1))
            .filter_map(|rest| rest.split(')').next())
            .collect()
    }

    /// The anchors that GitHub makes for the headings.
    fn anchors(page: &str) -> Vec<String> {
        let headings = page.lines().filter(|line| line.starts_with('#'));
        let anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        headings.map(anchor).collect()
    }

    #[test]
    fn a_published_readme_installs_from_its_own_repository() -> Result<()> {
        for &leaf in Leaf::all() {
            let published = published_readme(leaf, "https://example.com/x.git")?;
            let sentence = "Install it with `zot ext install https://example.com/x.git`.";
            let (before, after) = published.split_once(sentence).context("no such sentence")?;
            let original = readme(leaf)?;
            assert!(original.starts_with(before) && original.ends_with(after), "{leaf}");
            assert!(original.len() - before.len() - after.len() < 200, "only one sentence goes");
            assert!(!published.contains("xtask install"), "{leaf}");
            assert!(!published.contains(&format!("zot ext install {leaf}")), "{leaf}");
        }
        Ok(())
    }

    #[test]
    fn every_link_leads_to_a_page_and_heading_that_come_along() -> Result<()> {
        for &leaf in Leaf::all() {
            let sandbox = Sandbox::default();
            let pages = pages(leaf)?;
            for page in &pages {
                sandbox.write(&page.path, &page.content);
            }
            for Page { path: place, content } in &pages {
                let Ok(page) = str::from_utf8(content) else { continue };
                assert!(place != "README.md" || !links(page).is_empty());
                for link in links(page).into_iter().filter(|link| !link.starts_with("https:")) {
                    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
                    let from = sandbox.path(place);
                    let target = if file.is_empty() { from } else { from.with_file_name(file) };
                    assert!(target.is_file(), "{place} links to {link}");
                    assert!(
                        anchor.is_empty()
                            || anchors(&fs::read_to_string(target)?).contains(&anchor.into()),
                        "{place} links to {link}"
                    );
                }
            }
        }
        Ok(())
    }
}
