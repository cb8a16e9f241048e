//! The notes that belong to a folder: which file holds the user's, and the team's beside them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use extension_kit::disk::{FileError, Repository};

use super::git::{self, Tracked};
use super::history::History;
use super::location::{self, DOT_ZOT, Location, notes_in};
use super::own::Store;
use super::steps::Actor;
use super::team::{self, Team};
use super::{Notice, folders, upgrade};
use crate::error::Error;
use crate::notes::{Change, Changed, Entry, Name, Note, Scope, Selection, StepKind};

pub struct Project {
    pub(super) kind: Kind,
    /// The current folder.
    start: PathBuf,
    /// scratchpad's folder within zot's state folder.
    pub(super) home: PathBuf,
}

pub(super) enum Kind {
    Global,
    /// A folder outside any repository.
    Folder,
    Repository(Repository),
    /// The root of a work tree whose git folder is gone.
    CutOff(PathBuf),
}

impl Project {
    pub fn global(state_dir: &Path) -> Self {
        let home = location::real_path(&state_dir.join("scratchpad"));
        Self { kind: Kind::Global, start: PathBuf::new(), home }
    }

    pub fn around(folder: &Path, state_dir: &Path) -> Result<Self, Error> {
        let start = dunce::canonicalize(folder)
            .map_err(|cause| FileError::new("open the project", folder, cause))?;
        let kind = match Repository::around(&start) {
            Some(repository) => Kind::Repository(repository),
            None => Repository::cut_off_work_tree(&start).map_or(Kind::Folder, Kind::CutOff),
        };
        Ok(Self { kind, start, home: state_dir.join("scratchpad") })
    }

    /// The user's own notes. Unless it `creates`, nothing is made where no note was ever kept.
    pub fn open(&self, creates: bool) -> Result<Store, Error> {
        match &self.kind {
            Kind::Global => {
                if creates {
                    folders::create_private(&self.home)?;
                }
                let file = location::real_path(&self.home.join("global-notes.jsonl"));
                Ok(self.open_at(Location::within(file, None), creates))
            }
            Kind::Folder => Ok(self.open_at(Location::of_folder(&self.start, None)?, creates)),
            Kind::Repository(repository) => self.open_in(repository, creates),
            Kind::CutOff(work_tree) => self.open_cut_off(work_tree, creates),
        }
    }

    pub(super) fn open_at(&self, location: Location, creates: bool) -> Store {
        Store::open(location, &self.home, &self.start, creates)
    }

    /// The nearest notes up to the root of the work tree, or else those that all work trees share.
    fn open_in(&self, repository: &Repository, creates: bool) -> Result<Store, Error> {
        let mut team_files = Vec::new();
        for folder in repository.folders().take_while(|folder| *folder != repository.main) {
            let mut store = self.open_at(Location::of_folder(folder, Some(repository))?, false);
            if store.has_moved() {
                team_files.push(store.location.file.clone());
            }
            // A tracked file is in every work tree, and must not give each its own notes.
            if store.is_in_use() {
                store.team_files = team_files;
                return Ok(store);
            }
        }
        let mut store = self.open_main(repository, creates)?;
        if store.has_moved() && repository.main == repository.work_tree {
            team_files.push(store.location.file.clone());
        }
        store.team_files = team_files;
        Ok(store)
    }

    /// The notes that all work trees share. Those that wait in a repaired worktree join them.
    pub(super) fn open_main(&self, repository: &Repository, creates: bool) -> Result<Store, Error> {
        let waiting = cut_off_notes(repository);
        let mut store = self.open_at(main_location(repository)?, creates || !waiting.is_empty());
        for history in waiting {
            if let Err(error) = join(&mut store, &history) {
                store.notices.push(Notice::LeftOut("a worktree's notes", error.to_string()));
            }
        }
        Ok(store)
    }

    /// New notes wait in a folder of their own, unless format 2 has kept the user's in a file here.
    fn open_cut_off(&self, work_tree: &Path, creates: bool) -> Result<Store, Error> {
        let name = location::cut_off_name(work_tree);
        let folders = self.start.ancestors().take_while(|it| it.starts_with(work_tree));
        let mut files: Vec<_> = folders.map(notes_in).collect();
        let written = files.iter().map(|file| Location::within(file.clone(), None)).find(|it| {
            (it.history.has(&name) || !upgrade::backups_at(&self.home, &it.file).is_empty())
                && git::has_rule_beside(&it.file)
                && !location::is_behind_link(&it.file)
        });
        let mut store;
        if let Some(location) = written {
            store = self.open_at(location, creates);
            // Opening has taken the backup away. If this mark fails, the file is read as the team's.
            let _ = store.history().write(&name, b"");
        } else {
            let folder = work_tree.join(DOT_ZOT).join(name);
            if location::is_behind_link(&folder) {
                return Err(Error::ForeignLink { link: folder, reason: location::UNCHECKED });
            }
            store = self.open_at(Location::inside(History { folder }), creates);
            // After a copy of the work tree, the user's earlier notes are among these.
            files.extend(location::cut_off_histories(work_tree).map(|it| it.notes_file()));
            store.team_files = files;
        }
        store.notices.push(Notice::CutOff(work_tree.into()));
        Ok(store)
    }

    fn team(&self) -> Option<Team> {
        match &self.kind {
            Kind::Global => None,
            Kind::Folder => Some(Team::of(&self.start)),
            Kind::Repository(Repository { work_tree, .. }) | Kind::CutOff(work_tree) => {
                Some(Team::of(work_tree))
            }
        }
    }

    /// The team's notes, and then the user's own from the oldest.
    pub fn entries(&self, store: &mut Store) -> Result<Vec<Entry>, Error> {
        let notebook = store.read()?;
        store.report_strays(&notebook);
        let mut entries = Vec::new();
        for file in &store.team_files {
            let rows = team::read_tracked(file, &notebook).unwrap_or_else(|error| {
                store.notices.push(Notice::LeftOut("team notes", error.to_string()));
                Vec::new()
            });
            for row in rows {
                let name = format!("shared-{}", entries.len() + 1);
                entries.push(team::entry(name, row, file, &self.start));
            }
        }
        if let Some(team) = self.team() {
            entries.extend(team.read(&self.start, &mut store.notices));
        }
        let mut numbers =
            notebook.notes.iter().filter_map(|it| Some((it.written_number?, it.number)));
        if let Some((from, to)) = numbers.find(|(written, number)| written != number) {
            store.notices.push(Notice::Renumbered { from, to });
        }
        let scope = if matches!(self.kind, Kind::Global) { Scope::Global } else { Scope::Project };
        let file = Rc::<str>::from(folders::relative(&store.file, &self.start));
        let entry = |note: Note| {
            let name = Name::Number(note.number);
            Entry { name, scope, row: note.into_row(), file: file.clone() }
        };
        // Collecting reuses the notes' memory, which a large file's first read would otherwise wait for.
        let mut all: Vec<_> = notebook.notes.into_iter().map(entry).collect();
        all.splice(..0, entries);
        Ok(all)
    }

    /// Moves notes to the team's folder. Gives a pathspec that names their files to git.
    pub fn share(
        &self,
        store: &mut Store,
        selection: Option<Selection>,
        actor: Actor,
    ) -> Result<(Changed, String), Error> {
        let refuse = |reason: &str| Err(Error::CannotShare(reason.into()));
        let work_tree = match &self.kind {
            Kind::Global => return refuse("global notes belong to no repository"),
            Kind::Repository(repository) => &repository.work_tree,
            _ => return refuse("this folder is not in a git repository"),
        };
        store.begin()?;
        store.require_history()?;
        let mut notes = store.read()?;
        if let Some(selection) = selection {
            let numbers = selection.numbers_in(&notes)?;
            notes.notes.retain(|note| numbers.contains(&note.number));
            // A range can span a done note, which the list does not show.
            if let Some(done) = notes.notes.iter().find(|note| note.row().done) {
                return Err(Error::DoneNote(done.number));
            }
        } else {
            notes.notes.retain(|note| !note.row().done);
        }
        if notes.notes.is_empty() {
            return refuse("you have no open notes here");
        }
        let team = Team::of(work_tree);
        let texts: Vec<_> = notes.notes.iter().map(|note| note.row().text.as_str()).collect();
        let paths = team.write(&texts)?;
        let selection = notes.notes.iter().map(|note| Selection::one(note.number)).collect();
        let changed = store.apply(&Change::Share(selection), actor)?;
        // `:/` stands for the root of the work tree.
        let root = if self.start == *work_tree { "" } else { ":/" };
        let pathspec = match &paths[..] {
            [path] => format!("{root}{}", folders::relative(path, work_tree)),
            _ => format!("\"{root}{}/*.md\"", folders::relative(&team.folder, work_tree)),
        };
        Ok((changed, pathspec))
    }

    /// Gives who had made the change. Taking back a `share` removes the files that it wrote.
    pub fn undo(&self, store: &mut Store, actor: Actor) -> Result<(Changed, Actor), Error> {
        let (mut changed, maker, step) = store.undo_step(actor)?;
        if let Some(team) = self.team().filter(|_| step.kind == StepKind::Share) {
            let mut has_withdrawn_all = true;
            for note in &step.rows.notes {
                has_withdrawn_all &= team.withdraw(&note.row().text)?;
            }
            changed.summary += if has_withdrawn_all {
                " and removed the team's copy; git keeps what was committed"
            } else {
                "; the team's copy has changed or is not here, and was left alone"
            };
        }
        Ok((changed, maker))
    }
}

/// A bare repository's folder is in no work tree.
pub(super) fn main_location(repository: &Repository) -> Result<Location, Error> {
    if repository.main == repository.work_tree {
        return Location::of_folder(&repository.main, Some(repository));
    }
    Location::of_folder(&repository.main, Repository::around(&repository.main).as_ref())
}

/// The roots of the current work tree and the linked ones.
pub(super) fn work_trees(repository: &Repository) -> impl Iterator<Item = PathBuf> {
    let others = repository.linked_work_trees().filter(|root| *root != repository.work_tree);
    others.chain([repository.work_tree.clone()])
}

/// `None` if `work_tree` does not belong to `repository`, as when that is a copy of another.
pub(super) fn part_of(repository: &Repository, work_tree: &Path) -> Option<Repository> {
    Repository::around(work_tree).filter(|found| found.common_dir == repository.common_dir)
}

/// The notes that were taken while a work tree was cut off, in those that git has repaired since.
fn cut_off_notes(repository: &Repository) -> Vec<History> {
    let mut waiting = Vec::new();
    for work_tree in work_trees(repository) {
        for history in location::cut_off_histories(&work_tree) {
            let repaired = part_of(repository, &work_tree);
            if repaired.and_then(|it| git::tracked(&it, &history.folder)) == Some(Tracked::Nothing)
            {
                waiting.push(history);
            }
        }
    }
    waiting
}

fn join(store: &mut Store, history: &History) -> Result<(), Error> {
    let _lock = folders::lock(&history.folder)?;
    let notes = history.all_notes()?;
    let count = notes.notes.len();
    if store.bring_in(notes)?.is_some() {
        store.notices.push(Notice::Joined(count));
    }
    Ok(history.erase()?)
}
