//! The pages that go with an extension wherever it is taken out of this repository.

use std::fs;

use anyhow::Result;

use crate::leaf::Leaf;
use crate::workspace::{self, files_below};

/// Each file's place in the extension's folder, and its content. The README links to pages that
/// link to others, so all are laid out in `manual` as they are here.
pub fn files(leaf: Leaf) -> Result<Vec<(String, Vec<u8>)>> {
    let root = workspace::root();
    let mut pages = vec!["README.md".to_owned(), "CHANGELOG.md".to_owned()];
    for leaf in Leaf::all() {
        pages.push(format!("{leaf}/README.md"));
    }
    for page in files_below(&root.join("docs"))? {
        pages.push(format!("docs/{}", page.display()));
    }
    let readme = fs::read_to_string(leaf.folder().join("README.md"))?;
    let mut files = vec![
        ("README.md".into(), readme.replace("](../", "](manual/").into_bytes()),
        ("LICENSE".into(), fs::read(root.join("LICENSE"))?),
    ];
    for page in pages {
        files.push((format!("manual/{page}"), fs::read(root.join(page))?));
    }
    Ok(files)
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

    /// As GitHub makes them.
    fn anchors(page: &str) -> Vec<String> {
        let headings = page.lines().filter(|line| line.starts_with('#'));
        let anchor = |heading: &str| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        headings.map(anchor).collect()
    }

    #[test]
    fn every_link_leads_to_a_page_and_heading_that_come_along() -> Result<()> {
        for &leaf in Leaf::all() {
            let (sandbox, files) = (Sandbox::default(), files(leaf)?);
            for (place, content) in &files {
                sandbox.write(place, content);
            }
            for (place, content) in &files {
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
