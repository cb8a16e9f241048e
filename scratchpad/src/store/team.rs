//! The team's notes: a Markdown file each, in `.zot/notes/`. git is their history.
//! They came with the repository, so no link among them is followed.

use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Access, Draft, FileError};

use super::location::{DOT_ZOT, is_behind_link};
use super::{Notice, folders};
use crate::error::Error;
use crate::notes::{Entry, Name, Note, Notebook, Row, Scope};
use crate::search;

const MAX_SLUG_CHARS: usize = 18;
const HASH_DIGITS: usize = 6;

pub struct Team {
    pub folder: PathBuf,
}

impl Team {
    pub fn of(work_tree: &Path) -> Self {
        Self { folder: work_tree.join(DOT_ZOT).join("notes") }
    }

    /// In falling order of their names, since lists begin at the end. Files are named from `start`.
    pub fn read(&self, start: &Path, notices: &mut Vec<Notice>) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut report =
            |error: FileError| notices.push(Notice::LeftOut("team notes", error.to_string()));
        if is_behind_link(&self.folder) {
            return entries;
        }
        let mut files = folders::list(&self.folder).map_err(&mut report).unwrap_or_default();
        files.sort_by_cached_key(std::fs::DirEntry::file_name);
        for file in files.iter().rev() {
            let path = file.path();
            let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            if !is_markdown
                || stem.starts_with('.')
                || !file.file_type().is_ok_and(|it| it.is_file())
            {
                continue;
            }
            match read_text(&path) {
                Ok(text) if text.is_empty() => {}
                Ok(text) => {
                    // A name is one word, and cannot pass for a mark.
                    let name =
                        stem.replace(|c: char| !c.is_alphanumeric() && !"_.".contains(c), "-");
                    let row = Row { text: text.into(), ..Row::default() };
                    entries.push(entry(name.trim_matches('-').into(), row, &path, start));
                }
                Err(error) => report(error),
            }
        }
        entries
    }

    /// Writes a file for each text, and gives their paths. It replaces nothing.
    pub fn write(&self, texts: &[&str]) -> Result<Vec<PathBuf>, Error> {
        if is_behind_link(&self.folder) {
            let folder = self.folder.display();
            return Err(Error::CannotShare(format!("{folder} lies behind a link")));
        }
        let paths: Vec<_> = texts.iter().map(|text| self.path_for(text)).collect();
        for (path, text) in paths.iter().zip(texts) {
            if folders::may_exist(path) && !holds(path, text) {
                return Err(Error::CannotShare(format!("{} holds another text", path.display())));
            }
        }
        folders::create(&self.folder)?;
        for (path, text) in paths.iter().zip(texts).filter(|(path, _)| !path.exists()) {
            // It is not synced, since the undo step that follows has the text too.
            Draft::of(path, Access::Usual)
                .and_then(|draft| draft.fill(format!("{}\n", text.trim()).as_bytes())?.commit_new())
                .map_err(|cause| FileError::new("write", path, cause))?;
        }
        Ok(paths)
    }

    /// Removes the file that [`Self::write`] made for `text`, and gives whether it was still as then.
    pub fn withdraw(&self, text: &str) -> Result<bool, FileError> {
        let path = self.path_for(text);
        let is_unchanged = !is_behind_link(&self.folder) && holds(&path, text);
        if is_unchanged {
            folders::remove_file(&path)?;
        }
        Ok(is_unchanged)
    }

    /// The first words tell people what it is. The hash keeps two clones from taking one name.
    fn path_for(&self, text: &str) -> PathBuf {
        let (folded, mut slug) = (search::fold(text), String::new());
        for word in folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if !slug.is_empty() && slug.chars().count() + word.chars().count() > MAX_SLUG_CHARS {
                break;
            }
            slug.extend(word.chars().take(MAX_SLUG_CHARS).chain(['-']));
        }
        let slug = if slug.is_empty() { "note-" } else { &slug };
        self.folder
            .join(format!("{slug}{}.md", &disk::short_hash(&[text.as_bytes()])[..HASH_DIGITS]))
    }
}

fn holds(path: &Path, text: &str) -> bool {
    !path.is_symlink() && read_text(path).is_ok_and(|held| held == plain(text))
}

fn read_text(path: &Path) -> Result<String, FileError> {
    let bytes = disk::read_small(path)?;
    let text = str::from_utf8(disk::without_bom(&bytes));
    Ok(plain(text.map_err(|_| FileError::new("read", path, "it is not UTF-8"))?))
}

fn plain(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

/// The open notes of a notes file that is not the user's, less those that they have as their `own`.
pub fn read_tracked(file: &Path, own: &Notebook) -> Result<Vec<Row>, FileError> {
    if is_behind_link(file) {
        return Ok(Vec::new());
    }
    let mut notebook = Notebook::parse(disk::read_or_empty(file)?, 0);
    notebook.subtract(own);
    let rows = notebook.notes.into_iter().map(Note::into_row).filter(|row| !row.done);
    Ok(rows.map(|Row { at, text, .. }| Row { at, text, ..Row::default() }).collect())
}

pub fn entry(name: String, row: Row, file: &Path, start: &Path) -> Entry {
    // `show 7` means the user's own note.
    let name = if name.parse::<u64>().is_ok() { format!("team-{name}") } else { name };
    let file = folders::relative(file, start).into();
    Entry { name: Name::Team(name.into()), scope: Scope::Project, row, file }
}
