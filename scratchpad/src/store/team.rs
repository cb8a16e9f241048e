//! The team's notes, which came with the repository or are meant for it.
//!
//! Each Markdown file below `.zot/notes/` is one. So is each row of a *foreign* notes file, which is
//! one that is not the user's own, mostly because git tracks it. git is the history of both. Since a
//! clone can bring anything, no link among them is followed, and no file over 4 MiB is read.

use std::borrow::Cow;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use extension_kit::disk::{self, Access, Draft, FileError};

use super::folders::{self, DOT_ZOT};
use crate::error::Error;
use crate::notes::{Notebook, Row};
use crate::search;

const MAX_SLUG_CHARS: usize = 18;
const HASH_DIGITS: usize = 6;

pub struct TeamNote {
    /// What the user types to name the note, such as `auth/tokens`.
    pub name: String,
    pub row: Row,
    pub file: PathBuf,
}

/// What could be read, and why the rest could not.
#[derive(Default)]
pub struct TeamNotes {
    pub notes: Vec<TeamNote>,
    pub failures: Vec<FileError>,
}

impl TeamNotes {
    /// Adds the open notes of foreign notes files, named `shared-1` and so on. They lose their pins
    /// and their author, which would pass for the user's word.
    pub fn read_foreign_files(&mut self, files: &[PathBuf]) {
        for file in files {
            let notebook = read_notes_file(file).unwrap_or_else(|failure| {
                self.failures.push(failure);
                Notebook::default()
            });
            for note in notebook.notes.into_iter().filter(|note| !note.row().done) {
                let Row { at, text, .. } = note.into_row();
                self.notes.push(TeamNote {
                    name: format!("shared-{}", self.notes.len() + 1),
                    row: Row { at, text, ..Row::default() },
                    file: file.clone(),
                });
            }
        }
    }

    /// Adds the Markdown files, in falling order of their names, since lists begin at the end.
    pub fn read_folder(&mut self, folder: &TeamFolder) {
        if !folders::is_behind_link(&folder.path) {
            self.read_below(&folder.path, "");
        }
    }

    /// `prefix` is what stands before the names of the notes in `folder`, such as `auth/`.
    fn read_below(&mut self, folder: &Path, prefix: &str) {
        let mut entries = folders::list(folder).unwrap_or_else(|failure| {
            self.failures.push(failure);
            Vec::new()
        });
        entries.sort_by_cached_key(DirEntry::file_name);
        for entry in entries.iter().rev() {
            let file_name = entry.file_name().to_string_lossy().into_owned();
            // This is the type of a link itself, and not of its target.
            let Ok(file_type) = entry.file_type() else { continue };
            if file_name.starts_with('.') {
                continue;
            }
            if file_type.is_dir() {
                self.read_below(&entry.path(), &format!("{prefix}{}/", one_word(&file_name)));
            } else if file_type.is_file()
                && let Some((stem, extension)) = file_name.rsplit_once('.')
                && extension.eq_ignore_ascii_case("md")
            {
                self.read_file(entry.path(), format!("{prefix}{}", one_word(stem)));
            }
        }
    }

    fn read_file(&mut self, file: PathBuf, name: String) {
        // A name must not be a number, since `show 7` means the user's own note.
        let name = if name.parse::<u64>().is_ok() { format!("team-{name}") } else { name };
        match read_text(&file) {
            Ok(text) if text.is_empty() => {}
            Ok(text) => {
                self.notes.push(TeamNote { name, row: Row { text, ..Row::default() }, file });
            }
            Err(failure) => self.failures.push(failure),
        }
    }
}

/// `.zot/notes` in one work tree.
pub struct TeamFolder {
    pub path: PathBuf,
}

impl TeamFolder {
    pub fn of(work_tree: &Path) -> Self {
        Self { path: work_tree.join(DOT_ZOT).join("notes") }
    }

    /// The file that `share` makes for `text`, such as `staging-database-3fa2c1.md`. The first words
    /// tell people what it is, and the hash keeps two clones from taking one name for two texts.
    pub fn file_for(&self, text: &str) -> PathBuf {
        let folded = search::fold(text);
        let mut slug = String::new();
        for word in folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if !slug.is_empty() && slug.chars().count() + word.chars().count() > MAX_SLUG_CHARS {
                break;
            }
            slug.extend(word.chars().take(MAX_SLUG_CHARS));
            slug.push('-');
        }
        let slug = if slug.is_empty() { "note-" } else { &slug };
        let hash = disk::short_hash(&[text.as_bytes()]);
        self.path.join(format!("{slug}{}.md", &hash[..HASH_DIGITS]))
    }

    /// Fails if [`Self::write`] would write through a link, or find another file in its way.
    pub fn require_room_for(&self, text: &str) -> Result<(), Error> {
        let file = self.file_for(text);
        if folders::is_behind_link(&self.path) {
            Err(Error::CannotShare(format!("{} lies behind a link", self.path.display())))
        } else if folders::may_exist(&file) {
            Err(Error::CannotShare(format!("{} holds another text", file.display())))
        } else {
            Ok(())
        }
    }

    /// Creates the file for `text`. It is not synced, since the user's own note stays.
    pub fn write(&self, text: &str) -> Result<PathBuf, FileError> {
        folders::create(&self.path)?;
        let file = self.file_for(text);
        let content = format!("{}\n", text.trim());
        Draft::of(&file, Access::Usual)
            .and_then(|draft| draft.fill(content.as_bytes())?.commit_new())
            .map_err(|cause| FileError::new("write", &file, cause))?;
        Ok(file)
    }

    /// Whether the file for `text` is still as [`Self::write`] made it.
    pub fn holds(&self, text: &str) -> bool {
        let file = self.file_for(text);
        !folders::is_behind_link(&self.path)
            && !file.is_symlink()
            && read_text(&file).is_ok_and(|held| held == plain(text))
    }
}

/// The rows of a foreign notes file. One that is missing, or behind a link, has none.
fn read_notes_file(file: &Path) -> Result<Notebook, FileError> {
    if folders::is_behind_link(file) || !folders::may_exist(file) {
        return Ok(Notebook::default());
    }
    Ok(Notebook::parse(&disk::read_small(file)?, 0))
}

/// `text` without what an editor or a checkout may change. Two notes have the same text if this is equal.
pub fn plain(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

fn read_text(file: &Path) -> Result<String, FileError> {
    let bytes = disk::read_small(file)?;
    let text = str::from_utf8(disk::without_bom(&bytes));
    Ok(plain(text.map_err(|_| FileError::new("read", file, "it is not UTF-8"))?).into_owned())
}

/// A file's name with all replaced that could make it pass for a mark, such as `[pinned]`, or for a sentence.
fn one_word(name: &str) -> String {
    let word = name.replace(|c: char| !c.is_alphanumeric() && !"_.".contains(c), "-");
    word.trim_matches('-').into()
}
