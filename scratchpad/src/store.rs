//! One notes file on disk, with its backup. Every call sees what other processes wrote.

mod archive;
mod backup;
mod cache;
mod counter;
mod folders;
mod git;
mod location;
mod notes_file;
mod steps;
mod transaction;
mod work_folder;

use std::path::Path;
use std::rc::Rc;

use self::archive::Archive;
pub use self::backup::Purged;
use self::backup::{Backup, News};
pub use self::cache::Cache;
pub use self::git::Shared;
pub use self::location::Location;
pub use self::steps::Actor;
use self::steps::StepFile;
use self::transaction::{Files, Transaction};
use crate::change::{Change, Rewrite, StepKind};
use crate::error::Error;
use crate::note_text::NoteText;
use crate::notebook::Notebook;
use crate::notice::Notice;
use crate::row::{Author, Number, Row};
use crate::{restore, search};

pub struct Store<'a> {
    files: Files<'a>,
    actor: Actor,
}

pub enum Added {
    New(Number),
    /// This note has the text already.
    Known(Number),
}

/// What a change did.
pub struct Changed {
    pub summary: String,
    pub is_undoable: bool,
    pub affects_pins: bool,
    /// For an undo of somebody else's change, who that was.
    pub made_by: Option<Actor>,
    /// The notes afterwards.
    pub notebook: Rc<Notebook>,
}

impl<'a> Store<'a> {
    /// `home` is scratchpad's folder within zot's state folder.
    pub fn new(location: Location, home: &Path, actor: Actor, cache: &'a mut Cache) -> Self {
        let archive = Archive::of(home, &location);
        Self { files: Files { location, archive, cache, notices: Vec::new() }, actor }
    }

    pub fn location(&self) -> &Location {
        &self.files.location
    }

    pub fn read(&mut self) -> Result<Rc<Notebook>, Error> {
        self.files.read()
    }

    /// Returns once the note is synced. The model cannot add a text that is there already.
    pub fn add(&mut self, text: &NoteText, by: Author) -> Result<Added, Error> {
        let mut transaction = self.files.begin()?;
        if by == Author::Model
            && let Some(known) = same_notes(&*transaction.notebook()?, text).next()
        {
            return Ok(Added::Known(known));
        }
        let number = transaction.highest() + 1;
        let at = format!("{:.3}", jiff::Timestamp::now());
        let text = text.as_str().into();
        let row = Row { at: Some(&at), text, number: Some(number), pinned: false, by };
        transaction.append(&row.to_line())?;
        Ok(Added::New(number))
    }

    pub fn apply(&mut self, change: &Change) -> Result<Changed, Error> {
        if !self.location().version()?.exists() {
            // Without a file there is nothing to change, and no reason to create one.
            self.read()?;
            let empty = Rc::<Notebook>::default();
            return Ok(Changed::nothing(change.apply(&empty, 0)?.0, empty));
        }
        let mut transaction = self.files.begin()?;
        let old = transaction.notebook()?;
        let (rewrite, step) = change.apply(&old, transaction.highest())?;
        if rewrite.notebook.bytes() == old.bytes() {
            return Ok(Changed::nothing(rewrite, old));
        }
        if *change == Change::Clear {
            transaction.name_folder();
        }
        // The step goes first: a kill between the two leaves a step that undoes nothing.
        let steps = transaction.backup.steps();
        let mut saved = step.map(|step| steps.push(&step, self.actor, true)).transpose()?;
        let changed = commit(&mut transaction, rewrite)
            .inspect_err(|_| saved.iter().for_each(StepFile::discard))?;
        if let Some(saved) = &mut saved {
            saved.set_pending(false);
            transaction.backup.steps().trim();
        }
        Ok(Changed { is_undoable: saved.is_some(), ..changed })
    }

    /// A window takes back its own changes first. Otherwise the newest comes first.
    pub fn undo(&mut self) -> Result<Changed, Error> {
        let actor = self.actor;
        let mut transaction = self.begin_if_used()?.ok_or(Error::NothingToUndo)?;
        let old = transaction.notebook()?;
        let mut files = transaction.backup.steps().list()?;
        files.retain(|file| file.kind != StepKind::Loss);
        if actor != Actor::Shell {
            files.sort_by_key(|file| file.actor == actor);
        }
        for mut file in files.into_iter().rev() {
            let Some(rewrite) = restore::undo(file.read()?, &old, transaction.highest()) else {
                file.discard();
                continue;
            };
            file.set_pending(true);
            let changed =
                commit(&mut transaction, rewrite).inspect_err(|_| file.set_pending(false))?;
            if transaction.is_safe() {
                file.discard();
            }
            let made_by = Some(file.actor).filter(|&maker| maker != actor);
            return Ok(Changed { made_by, ..changed });
        }
        Err(Error::NothingToUndo)
    }

    /// Brings back the notes that other programs removed or changed.
    pub fn recover(&mut self) -> Result<Changed, Error> {
        let mut transaction = self.begin_if_used()?.ok_or(Error::NothingToRecover)?;
        let (old, backup) = (transaction.notebook()?, transaction.backup.clone());
        if !transaction.is_copied {
            // Better the cause of that failure than "nothing to recover".
            backup.catch_up(&old, &[])?;
        }
        let rewrite = restore::recover(&backup.losses(&old)?, &old, transaction.highest());
        let changed = commit(&mut transaction, rewrite.ok_or(Error::NothingToRecover)?)?;
        // A loss that stays has nothing left to bring back.
        let _ =
            if transaction.is_safe() { backup.forget_losses() } else { backup.forget_loss_news() };
        Ok(changed)
    }

    /// Erases every text that is not in the notes file. It fails rather than leave any.
    pub fn purge(&mut self) -> Result<Purged, Error> {
        let Files { location, archive, .. } = &self.files;
        // These are empty by then, unless a failure kept us from using them or taking them over.
        let mut others = archive.orphans(location);
        others.push(Backup { folder: location.work_folder() });
        others.extend(archive.exists().then(|| archive.backup.clone()));
        let Some(mut transaction) = self.begin_if_used()? else { return Ok(Purged::default()) };
        let notebook = transaction.notebook()?;
        let purged = transaction.backup.purge(&notebook)?;
        others.iter().filter(|other| **other != transaction.backup).try_for_each(Backup::erase)?;
        Ok(purged)
    }

    pub fn share(&mut self) -> Result<Shared, Error> {
        let project = git::shareable(self.location())?.to_owned();
        let mut transaction = self.files.begin()?;
        // If each clone wrote the numbers in by itself, every line would differ in a merge.
        let numbered = Notebook::of(transaction.notebook()?.entries());
        let highest = transaction.highest();
        transaction.replace(numbered, highest)?;
        Ok(git::share(&project)?)
    }

    /// How many notes `recover` would bring back.
    pub fn lost_count(&mut self) -> Result<usize, Error> {
        self.read()?;
        Ok(self.files.archive.backup.lost_count())
    }

    /// What the calls had to report, after what other programs have done. The user is told that
    /// only once, but what the model reads may never reach them.
    pub fn into_notices(self, is_for_user: bool) -> Vec<Notice> {
        let backup = &self.files.archive.backup;
        let News { lost, moves, returned } = backup.news();
        let mut notices = Vec::new();
        notices.extend((lost > 0).then_some(Notice::Lost(lost)));
        notices.extend((!moves.is_empty()).then_some(Notice::Moved(moves)));
        notices.extend((!returned.is_empty()).then_some(Notice::Returned(returned)));
        if is_for_user && !notices.is_empty() {
            // At worst it is told again.
            let _ = backup.set_news(&News::default());
        }
        notices.extend(self.files.notices);
        notices
    }

    /// Creates nothing where no note was ever kept.
    fn begin_if_used(&mut self) -> Result<Option<Transaction<'_, 'a>>, Error> {
        let Files { location, archive, .. } = &self.files;
        let is_used =
            location.version()?.exists() || archive.exists() || location.work_folder().exists();
        is_used.then(|| self.files.begin()).transpose()
    }
}

impl Changed {
    fn nothing(Rewrite { summary, affects_pins, .. }: Rewrite, notebook: Rc<Notebook>) -> Self {
        Self { summary, is_undoable: false, affects_pins, made_by: None, notebook }
    }
}

fn commit(
    transaction: &mut Transaction,
    Rewrite { notebook, highest, summary, affects_pins }: Rewrite,
) -> Result<Changed, Error> {
    let notebook = transaction.replace(notebook, highest)?;
    Ok(Changed { summary, is_undoable: false, affects_pins, made_by: None, notebook })
}

/// The notes that have `text`, whatever its spacing and letter case.
pub fn same_notes(notebook: &Notebook, text: &NoteText) -> impl Iterator<Item = Number> {
    let notes = notebook.notes().iter();
    let same = notes.filter(|note| search::same_text(&notebook.text(note), text.as_str()));
    same.map(|note| note.number)
}
