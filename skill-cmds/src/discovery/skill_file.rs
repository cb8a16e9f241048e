//! From a SKILL.md to its name and head, reading no more of it than that takes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shared_protocol::cli::unquote;
use shared_protocol::disk::without_bom;

use super::roots::Root;
use super::{Head, Skill, Unloadable};
use crate::alias::kebab;
use crate::frontmatter::{self, Frontmatter, Split, Value};

const FIRST_READ: usize = 2 << 10;
/// A frontmatter that has not closed by here counts as none.
const HEAD_LIMIT: usize = 256 << 10;

/// `is_regular` spares a look at the file; opening a FIFO would block for good.
pub(super) fn load(root: &Root, file: PathBuf, is_regular: bool) -> Skill {
    let start =
        if is_regular { read_start(&file) } else { Err(io::Error::other("not a regular file")) };
    let start = match start {
        Ok(start) => start,
        Err(cause) => return unloadable(root, file, Unloadable::Unreadable(cause.to_string())),
    };
    let content = without_bom(&start);
    let text = match frontmatter::split(content) {
        Split::Closed { head, .. } => String::from_utf8_lossy(head),
        Split::Absent | Split::Unclosed => "".into(),
    };
    let entries = Frontmatter::parse(&text);
    // After a BOM zot sees no frontmatter.
    let name = if content.len() == start.len() { unquote(entries.name.inline) } else { "" };
    let head = Head {
        given_name: entries.name.text(),
        description: entries.description.text(),
        argument_hint: entries.argument_hint.text(),
        arguments: entries.arguments.map(Value::names),
        user_invocable: entries.user_invocable.flag(),
    };
    skill(root, file, name, Ok(head))
}

pub(super) fn unloadable(root: &Root, file: PathBuf, reason: Unloadable) -> Skill {
    skill(root, file, "", Err(reason))
}

fn skill(root: &Root, file: PathBuf, name: &str, head: Result<Head, Unloadable>) -> Skill {
    let mut name = if name.is_empty() { derived_name(&root.path, &file) } else { name.into() };
    if let Some(extension) = &root.extension {
        name = format!("{}:{name}", extension.prefix);
    }
    Skill { name, file, extension: root.extension.clone(), head }
}

fn derived_name(root: &Path, file: &Path) -> String {
    let folder = file.parent().unwrap_or(file);
    let name =
        folder.strip_prefix(root).map(|below| kebab(&below.to_string_lossy())).unwrap_or_default();
    if !name.is_empty() {
        return name;
    }
    // zot resolves a root's links before it walks.
    let folder =
        if folder == root { folder.canonicalize().unwrap_or_default() } else { folder.into() };
    kebab(&folder.file_name().unwrap_or_default().to_string_lossy())
}

fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut start = vec![0; FIRST_READ];
    let mut filled = 0;
    loop {
        let read = file.read(&mut start[filled..])?;
        filled += read;
        if read == 0
            || filled == HEAD_LIMIT
            || frontmatter::split(without_bom(&start[..filled])) != Split::Unclosed
        {
            start.truncate(filled);
            return Ok(start);
        }
        start.resize((start.len() * 4).min(HEAD_LIMIT), 0);
    }
}
