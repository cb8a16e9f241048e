//! From a file to its name and head, reading no more of it than that takes.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use extension_kit::cli::unquote;

use crate::alias::kebab;
use crate::frontmatter::Document;
use crate::skill::{Agent, Head, Kind, Root, Skill, Tier, Unloadable};

const FIRST_READ_BYTES: usize = 2 << 10;
/// A frontmatter that has not closed by here counts as never closed.
const MAX_HEAD_BYTES: usize = 256 << 10;
const MAX_SUMMARY_CHARS: usize = 200;

/// A file or folder as it was reached, and with its links resolved.
#[derive(Clone)]
pub(super) struct Location {
    pub path: PathBuf,
    pub real: PathBuf,
    pub tier: Tier,
}

/// Makes the skill for `file`. If the walk has `checked` it and found a fault, it is not opened,
/// and that fault takes the place of its head.
pub(super) fn load(root: &Arc<Root>, file: Location, checked: Result<(), Unloadable>) -> Skill {
    // Only Markdown is read, because a clone can link to a secret in its own checkout, such as
    // `.env`.
    let head = if has_ending(file.real.as_os_str(), ".md") {
        let unreadable = |cause: io::Error| Unloadable::Unreadable(cause.to_string());
        checked.and_then(|()| read_head(&file.real, root).map_err(unreadable))
    } else {
        Err(Unloadable::NotMarkdown(file.real.clone()))
    };
    let mut skill = Skill {
        name: String::new(),
        contested_name: None,
        file: file.path,
        real_file: file.real,
        root: Arc::clone(root),
        head,
        tier: file.tier,
        shadowed_by: None,
        copy_of: None,
        switched_off_by: None,
        plugin_around: None,
        is_only_in_plugin: false,
        custom_agent: None,
    };
    skill.name = match &skill.head {
        Ok(head) if !head.name_in_zot.is_empty() => with_package(&skill, &head.name_in_zot),
        _ => name_by_path(&skill),
    };
    skill
}

/// Whether `name` ends with `ending` in any letter case.
pub(super) fn has_ending(name: &OsStr, ending: &str) -> bool {
    let name = name.as_encoded_bytes();
    name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
}

/// The name that the skill's path gives it, whatever its frontmatter says.
pub(super) fn name_by_path(skill: &Skill) -> String {
    let name = match skill.kind() {
        Kind::SkillFolder => derived_name(skill),
        Kind::CommandFile => skill.path_name(":"),
    };
    with_package(skill, &name)
}

fn with_package(skill: &Skill, name: &str) -> String {
    match skill.package() {
        Some(package) => [&package.prefix, ":", name].concat(),
        None => name.into(),
    }
}

/// What zot calls a skill whose frontmatter names none.
fn derived_name(skill: &Skill) -> String {
    // A SKILL.md directly in a root is named after that root. zot resolves the root's links first,
    // so it is the real folder's name that counts.
    let real_root = (skill.file.parent() == Some(&skill.root.path))
        .then(|| skill.root.path.canonicalize().ok());
    let folders = match real_root.flatten() {
        Some(root) => root.file_name().unwrap_or_default().to_string_lossy().into(),
        None => skill.path_name("-"),
    };
    let name = kebab(&folders);
    if name.is_empty() { folders } else { name }
}

fn read_head(path: &Path, root: &Root) -> io::Result<Head> {
    let mut file = File::open(path)?;
    let mut start = vec![0; FIRST_READ_BYTES];
    let mut filled = 0;
    loop {
        let read = file.read(&mut start[filled..])?;
        filled += read;
        let document = Document::decode(&start[..filled]);
        let is_last_read = read == 0 || filled == MAX_HEAD_BYTES;
        if is_last_read || !document.needs_more() {
            let head = head(&document, root);
            // Instructions may follow a long comment, so a full buffer without any is not the end.
            let may_have_more = head.lacks_instructions && filled == start.len();
            if is_last_read || !may_have_more {
                return Ok(head);
            }
        }
        start.resize((start.len() * 4).min(MAX_HEAD_BYTES), 0);
    }
}

fn head(document: &Document, root: &Root) -> Head {
    let frontmatter = document.frontmatter();
    let mut head = Head {
        name_in_zot: String::new(),
        given_name: String::new(),
        description: frontmatter.description.text(),
        argument_hint: frontmatter.argument_hint.text(),
        marker: frontmatter.marker(),
        // zot itself keeps the model from the skills that it loads, so those need no look.
        is_for_user_only: !root.is_searched_by_zot && document.is_for_user_only(&frontmatter),
        agent_name: None,
        lacks_instructions: false,
        obstacle: document.obstacle.filter(|_| root.is_searched_by_zot),
    };
    if root.kind == Kind::SkillFolder {
        head.given_name = frontmatter.name.text();
        head.marker = document.marker(&frontmatter);
        if document.obstacle.is_none() {
            head.name_in_zot = unquote(frontmatter.name.inline).into();
        }
        return head;
    }
    let instructions = document.instructions().unwrap_or_default();
    head.lacks_instructions = instructions.is_empty();
    // Only Copilot and opencode give `name` and `agent` in a command file a meaning that we follow.
    if matches!(root.agent, Agent::Copilot | Agent::Opencode) {
        head.given_name = frontmatter.name.text();
        head.agent_name = Some(frontmatter.agent.text()).filter(|name| !name.is_empty());
    }
    if head.description.is_empty() {
        head.description = summary(instructions);
    }
    head
}

/// A line that stands in for a command's missing description.
fn summary(instructions: &str) -> String {
    let mut lines = instructions.lines().map(|line| line.trim_start_matches('#').trim());
    // A first line of one word is mostly a heading that repeats the command's name.
    let first = lines.find(|line| line.contains(' ') || !line.is_ascii()).unwrap_or_default();
    first.chars().take(MAX_SUMMARY_CHARS).collect()
}
