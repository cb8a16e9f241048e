//! The notes file on disk. Nothing is cached: every command sees what other processes wrote.

mod counter;
mod gitignore;
mod undo_log;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use shared_protocol::disk::{self, Access, Draft, FileError, Lock};

use self::counter::Counter;
use self::undo_log::UndoLog;
use crate::change::{Change, Rewrite};
use crate::error::Error;
use crate::notebook::Notebook;
use crate::row::{Author, NoteText, Number, Row};

pub use self::counter::Version;

const FILE_NAME: &str = "scratchpad-notes.jsonl";
/// How messages name the file.
pub const RELATIVE_PATH: &str = ".zot/scratchpad-notes.jsonl";

pub struct Store {
    dot_zot: PathBuf,
    /// The file itself, past any links.
    file: PathBuf,
    /// Holds the lock, the counter and the undo steps. It lies beside the real file, so projects
    /// that link to one file share one lock.
    state: PathBuf,
}

/// What a change did.
pub struct Changed {
    pub summary: String,
    pub undoable: bool,
    /// Lines that are not notes and are still in the file.
    pub strays: usize,
}

impl Store {
    pub fn of(project: &Path) -> Self {
        let dot_zot = project.join(".zot");
        let file = disk::follow_links(&dot_zot.join(FILE_NAME));
        Self { state: file.with_added_extension("state"), dot_zot, file }
    }

    /// Differs after any write to the file.
    pub fn version(&self) -> Option<Version> {
        Version::of(&self.file)
    }

    /// Creates nothing, and works in a read-only folder.
    pub fn read(&self) -> Result<Notebook, Error> {
        // Windows cannot replace a file that is being read. Elsewhere a reader sees the old file
        // or the new, and need only wait for an append that it has caught half done.
        if !cfg!(windows) {
            let notebook = self.read_unlocked()?;
            if !notebook.is_torn() {
                return Ok(notebook);
            }
        }
        let _lock = Lock::acquire(&self.state.join("lock")).ok();
        self.read_unlocked()
    }

    /// Returns once the note is synced.
    pub fn add(&self, text: &NoteText, by: Author) -> Result<Number, Error> {
        let _lock = self.lock()?;
        let number = 1 + match self.counter().highest() {
            Some(highest) => highest,
            None => self.read_unlocked()?.highest_number(),
        };
        let at = format!("{:.3}", jiff::Timestamp::now());
        let row = Row {
            at: Some(&at),
            text: text.as_str().into(),
            number: Some(number),
            pinned: false,
            by,
        };
        self.append(&row.to_line()).map_err(|cause| self.cannot_write(cause))?;
        self.counter().save(number);
        Ok(number)
    }

    pub fn apply(&self, change: &Change) -> Result<Changed, Error> {
        // Without a file there is nothing to change, and no reason to create one.
        let lock = self.file.exists().then(|| self.lock()).transpose()?;
        let notebook = if lock.is_some() { self.read_unlocked()? } else { Notebook::default() };
        let (rewrite, step) = change.apply(&notebook, self.highest(&notebook))?;
        if rewrite.content != notebook.bytes() {
            // The step goes first: a kill between the two leaves a step that undoes nothing.
            let saved = step.as_ref().map(|step| self.undo_log().push(step)).transpose()?;
            self.replace(&rewrite)
                .inspect_err(|_| saved.iter().for_each(undo_log::Entry::discard))?;
        }
        let strays = if *change == Change::Clear { 0 } else { notebook.stray_count() };
        Ok(Changed { summary: rewrite.summary, undoable: step.is_some(), strays })
    }

    pub fn undo(&self) -> Result<Changed, Error> {
        if !self.state.exists() {
            return Err(Error::NothingToUndo);
        }
        let _lock = self.lock()?;
        let notebook = self.read_unlocked()?;
        for entry in self.undo_log().entries()?.iter().rev() {
            if let Some(rewrite) = entry.read()?.undo(&notebook, self.highest(&notebook)) {
                self.replace(&rewrite)?;
                entry.discard();
                return Ok(Changed {
                    summary: rewrite.summary,
                    undoable: false,
                    strays: notebook.stray_count(),
                });
            }
            entry.discard();
        }
        Err(Error::NothingToUndo)
    }

    fn counter(&self) -> Counter<'_> {
        Counter { path: self.state.join("counter"), notes_file: &self.file }
    }

    fn undo_log(&self) -> UndoLog<'_> {
        UndoLog { folder: &self.state }
    }

    fn highest(&self, notebook: &Notebook) -> Number {
        self.counter().highest().unwrap_or(0).max(notebook.highest_number())
    }

    fn read_unlocked(&self) -> Result<Notebook, Error> {
        let mut bytes = Vec::new();
        match disk::open_regular(&self.file).and_then(|mut file| file.read_to_end(&mut bytes)) {
            Err(cause)
                if cause.kind() == ErrorKind::NotFound
                    && self.dot_zot.parent().is_some_and(Path::is_dir) =>
            {
                Ok(Notebook::default())
            }
            Err(cause) => Err(FileError::new("read", &self.file, cause).into()),
            Ok(_) => Ok(Notebook::parse(bytes)),
        }
    }

    /// Readies the folders for a write, and keeps other writers out.
    fn lock(&self) -> Result<Lock, Error> {
        create_folder(&self.dot_zot)?;
        create_folder(&self.state)?;
        let lock =
            Lock::acquire(&self.state.join("lock")).map_err(|cause| self.cannot_write(cause))?;
        gitignore::hide_folder(&self.state)?;
        gitignore::hide_file(&self.dot_zot, FILE_NAME)?;
        Ok(lock)
    }

    fn append(&self, line: &[u8]) -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(&self.file)?;
        let old_size = file.metadata()?.len();
        let mut last_byte = [b'\n'];
        if old_size > 0 {
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last_byte)?;
        }
        // An unfinished last line must not swallow the new one.
        let separator: &[u8] = if last_byte == [b'\n'] { b"" } else { b"\n" };
        file.write_all(&[separator, line, b"\n"].concat())
            .and_then(|()| file.sync_data())
            .inspect_err(|_| {
                // Should this fail too, the torn line that stays is harmless.
                let _ = File::options()
                    .write(true)
                    .open(&self.file)
                    .and_then(|file| file.set_len(old_size));
            })?;
        if old_size == 0 { disk::sync_folder_of(&self.file) } else { Ok(()) }
    }

    fn replace(&self, rewrite: &Rewrite) -> Result<(), Error> {
        self.undo_log().sweep_drafts();
        Draft::within(&self.state, self.file.clone(), Access::Usual)
            .and_then(|draft| draft.fill(&rewrite.content)?.commit().map(drop))
            .map_err(|cause| self.cannot_write(cause))?;
        self.counter().save(rewrite.highest);
        Ok(())
    }

    fn cannot_write(&self, cause: io::Error) -> Error {
        FileError::new("write", &self.file, cause).into()
    }
}

/// Never creates the folders above: a deleted project must not come back.
fn create_folder(path: &Path) -> Result<(), FileError> {
    match fs::create_dir(path) {
        Ok(()) => disk::sync_folder_of(path),
        Err(_) if path.is_dir() => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
            Err(io::Error::other("a file is in its place"))
        }
        Err(cause) => Err(cause),
    }
    .map_err(|cause| FileError::new("create the folder", path, cause))
}
