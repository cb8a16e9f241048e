//! From a file to its name and head, reading no more of it than that takes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::cli::unquote;

use crate::alias::kebab;
use crate::frontmatter::Document;
use crate::skill::{Head, Kind, Root, Skill, Unloadable};

const FIRST_READ_BYTES: usize = 2 << 10;
/// A frontmatter that has not closed by here counts as never closed.
const MAX_HEAD_BYTES: usize = 256 << 10;
const MAX_SUMMARY_CHARS: usize = 200;

/// A file or folder as it was reached, and with its links resolved.
pub(super) struct Location {
    pub path: PathBuf,
    pub real: PathBuf,
}

/// `is_regular` spares a look at the file; opening a FIFO would block for good.
pub(super) fn load(root: &Arc<Root>, file: Location, is_regular: bool) -> Skill {
    let read = if is_regular {
        read_head(&file.path, root.kind)
    } else {
        Err(io::Error::other("not a regular file"))
    };
    match read {
        Ok((name, head)) => named(root, file, name, Ok(head)),
        Err(cause) => unloadable(root, file, Unloadable::Unreadable(cause.to_string())),
    }
}

pub(super) fn unloadable(root: &Arc<Root>, file: Location, reason: Unloadable) -> Skill {
    named(root, file, String::new(), Err(reason))
}

/// Without a `name`, the path gives one.
fn named(root: &Arc<Root>, file: Location, name: String, head: Result<Head, Unloadable>) -> Skill {
    let (file, real_file, root) = (file.path, file.real, Arc::clone(root));
    let mut skill = Skill { name, file, real_file, root, head, shadowed_by: None };
    let name = Some(std::mem::take(&mut skill.name)).filter(|name| !name.is_empty());
    skill.name = name.map_or_else(|| name_by_path(&skill), |name| with_package(&skill, name));
    skill
}

pub(super) fn name_by_path(skill: &Skill) -> String {
    let name = match skill.kind() {
        Kind::Skill => derived_name(skill),
        Kind::CommandFile => skill.path_name(":"),
    };
    with_package(skill, name)
}

fn with_package(skill: &Skill, name: String) -> String {
    skill
        .root
        .source
        .package()
        .map(|package| [&package.prefix, ":", &name].concat())
        .unwrap_or(name)
}

/// What zot calls a skill whose frontmatter names none.
fn derived_name(skill: &Skill) -> String {
    // zot resolves a root's links before it walks.
    let real_root = (skill.file.parent() == Some(&skill.root.path))
        .then(|| skill.root.path.canonicalize().ok());
    let folders = match real_root.flatten() {
        Some(root) => root.file_name().unwrap_or_default().to_string_lossy().into(),
        None => skill.path_name("-"),
    };
    Some(kebab(&folders)).filter(|name| !name.is_empty()).unwrap_or(folders)
}

/// The name that zot reads in the frontmatter, if any, and the head.
fn read_head(path: &Path, kind: Kind) -> io::Result<(String, Head)> {
    let mut file = File::open(path)?;
    let mut start = vec![0; FIRST_READ_BYTES];
    let mut filled = 0;
    loop {
        let read = file.read(&mut start[filled..])?;
        filled += read;
        let document = Document::decode(&start[..filled]);
        if read == 0 || filled == MAX_HEAD_BYTES || !document.needs_more() {
            return Ok(head(&document, kind));
        }
        start.resize((start.len() * 4).min(MAX_HEAD_BYTES), 0);
    }
}

fn head(document: &Document, kind: Kind) -> (String, Head) {
    let entries = document.frontmatter();
    let (description, argument_hint) = (entries.description.text(), entries.argument_hint.text());
    if kind == Kind::CommandFile {
        let description =
            if description.is_empty() { summary(document.body()) } else { description };
        let (given_name, marker) = (String::new(), entries.marker());
        return (
            String::new(),
            Head { given_name, description, argument_hint, marker, obstacle: None },
        );
    }
    let (given_name, marker, obstacle) =
        (entries.name.text(), document.marker(&entries), document.obstacle);
    let name = if obstacle.is_none() { unquote(entries.name.inline) } else { "" };
    (name.into(), Head { given_name, description, argument_hint, marker, obstacle })
}

/// The first line that says anything.
fn summary(body: &str) -> String {
    let mut lines = body.lines().map(|line| line.trim_start_matches('#').trim());
    lines
        .find(|line| !line.is_empty())
        .unwrap_or_default()
        .chars()
        .take(MAX_SUMMARY_CHARS)
        .collect()
}
