//! The notes that belong to the current folder, opened for one request: the user's own, and the
//! team's beside them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use extension_kit::disk::{FileError, Repository};

use super::folders::{self, FILE_NAME};
use super::import::cut_off;
use super::import::work_trees::{self, Joined};
use super::location::{self, Location, notes_in};
use super::notice::{Audience, Notice};
use super::opening::{self, IfUnused};
use super::own::{Actor, Store};
use super::team::{self, TeamFolder, TeamNote, TeamNotes};
use crate::error::Error;
use crate::notes::{
    Author, Change, Changed, Entry, Name, NoteText, Notebook, Number, Outcome, Scope,
};

pub struct Project {
    scope: Scope,
    /// The current folder, from which messages name files. It is empty for the global notes.
    start: PathBuf,
    /// scratchpad's folder within zot's state folder.
    pub(super) home: PathBuf,
    pub(super) repository: Option<Repository>,
    pub(super) own: Store,
    team_folder: Option<TeamFolder>,
    /// The notes files from here up to the root that are not the user's, and so count as the team's.
    foreign_files: Vec<PathBuf>,
    pub(super) notices: Vec<Notice>,
    /// Why the notes of a worktree could not join the user's.
    pub(super) join_failure: Option<Error>,
}

impl Project {
    /// The user's notes for every project.
    pub fn global(state_dir: &Path, if_unused: IfUnused) -> Result<Self, Error> {
        let home = folders::real_path(&state_dir.join("scratchpad"));
        if if_unused == IfUnused::Create {
            folders::create_private(&home)?;
        }
        let file = folders::real_path(&home.join("global-notes.jsonl"));
        let own = opening::open(Location::within(file, None), &home, if_unused);
        Ok(Self { scope: Scope::Global, ..Self::new(own, PathBuf::new(), home) })
    }

    pub fn around(folder: &Path, state_dir: &Path, if_unused: IfUnused) -> Result<Self, Error> {
        let start = dunce::canonicalize(folder)
            .map_err(|cause| FileError::new("open the project", folder, cause))?;
        let home = state_dir.join("scratchpad");
        if let Some(repository) = Repository::around(&start) {
            Self::in_repository(repository, home, if_unused)
        } else if let Some(work_tree) = Repository::cut_off_work_tree(&start) {
            Self::in_cut_off_work_tree(work_tree, start, home, if_unused)
        } else {
            Self::in_plain_folder(start, home, if_unused)
        }
    }

    fn new(own: Store, start: PathBuf, home: PathBuf) -> Self {
        Self {
            scope: Scope::Project,
            start,
            home,
            repository: None,
            own,
            team_folder: None,
            foreign_files: Vec::new(),
            notices: Vec::new(),
            join_failure: None,
        }
    }

    fn in_plain_folder(start: PathBuf, home: PathBuf, if_unused: IfUnused) -> Result<Self, Error> {
        let own = opening::open(Location::of_folder(&start, None)?, &home, if_unused);
        Ok(Self { team_folder: Some(TeamFolder::of(&start)), ..Self::new(own, start, home) })
    }

    /// The user's notes are the nearest ones on the way up to the root, or else the main ones.
    fn in_repository(
        repository: Repository,
        home: PathBuf,
        if_unused: IfUnused,
    ) -> Result<Self, Error> {
        let mut foreign_files = Vec::new();
        let mut unchecked_file = None;
        let mut nearest = None;
        for folder in repository.folders().take_while(|folder| *folder != repository.main) {
            if work_trees::is_copy_place(&repository, &notes_in(folder)) {
                // A file that is still there once the main notes are open is not the user's.
                foreign_files.push(notes_in(folder));
                continue;
            }
            let location = Location::of_folder(folder, Some(&repository))?;
            let is_main = |main: Location| main.file == location.file;
            if location.file != notes_in(folder)
                && Location::of_main(&repository).is_ok_and(is_main)
            {
                // This folder links to the main notes. They are opened below instead, since only
                // there do the notes of worktrees join them.
                break;
            }
            let store = opening::open(location, &home, IfUnused::LeaveAlone);
            foreign_files.extend(foreign_file_of(&store));
            unchecked_file = unchecked_file.or(store.unchecked_file().map(Path::to_owned));
            if store.is_in_use() {
                nearest = Some(store);
                break;
            }
        }
        let (mut own, joined) = if let Some(store) = nearest {
            (store, Joined::default())
        } else {
            // No note will be added while a file on the way is unchecked.
            let if_unused = if unchecked_file.is_some() { IfUnused::LeaveAlone } else { if_unused };
            let (main, joined) = open_main(&repository, &home, if_unused)?;
            // From a linked worktree, the main checkout's file belongs to another branch.
            if repository.main == repository.work_tree {
                foreign_files.extend(foreign_file_of(&main));
            }
            (main, joined)
        };
        if let Some(file) = unchecked_file {
            own.refuse_changes(file);
        }
        Ok(Self {
            team_folder: Some(TeamFolder::of(&repository.work_tree)),
            foreign_files,
            notices: joined.notices,
            join_failure: joined.failure,
            repository: Some(repository.clone()),
            ..Self::new(own, repository.start, home)
        })
    }

    fn in_cut_off_work_tree(
        work_tree: PathBuf,
        start: PathBuf,
        home: PathBuf,
        if_unused: IfUnused,
    ) -> Result<Self, Error> {
        let shelter = cut_off::shelter(&work_tree, &start, &home)?;
        let own = opening::open(shelter.location, &home, if_unused);
        Ok(Self {
            team_folder: Some(TeamFolder::of(&work_tree)),
            foreign_files: shelter.foreign_files,
            notices: vec![Notice::CutOff(work_tree)],
            ..Self::new(own, start, home)
        })
    }

    pub fn scope(&self) -> Scope {
        self.scope
    }

    pub fn own_notes(&self) -> Result<&Notebook, Error> {
        self.own.notebook()
    }

    /// The team's notes, and then the user's own from the oldest. A team note is left out while one
    /// of the user's has its text, so that a note which they have shared is listed once.
    pub fn entries(&mut self) -> Result<Vec<Entry>, Error> {
        self.report_oddities()?;
        let team = self.team_notes();
        for failure in &team.failures {
            self.notices.push(Notice::left_out("team notes", failure));
        }
        let own_notes = &self.own.notebook()?.notes;
        let mut entries = Vec::with_capacity(team.notes.len() + own_notes.len());
        if !team.notes.is_empty() {
            let own_texts: HashSet<_> =
                own_notes.iter().map(|note| team::plain(&note.row().text)).collect();
            for TeamNote { name, row, file } in team.notes {
                if !own_texts.contains(&team::plain(&row.text)) {
                    let file = self.name_of(&file).into();
                    entries.push(Entry {
                        name: Name::Team(name.into()),
                        scope: self.scope,
                        row,
                        file,
                    });
                }
            }
        }
        let file = Rc::<str>::from(self.name_of(self.own.file()));
        entries.extend(own_notes.iter().map(|note| Entry {
            name: Name::Number(note.number),
            scope: self.scope,
            row: note.row().clone(),
            file: file.clone(),
        }));
        Ok(entries)
    }

    pub fn add(&mut self, text: &NoteText, by: Author) -> Result<Number, Error> {
        let number = self.own.add(text, by)?;
        if number == 1 {
            self.report_folder();
        }
        Ok(number)
    }

    pub fn apply(&mut self, change: &Change, actor: Actor) -> Result<Changed, Error> {
        let changed = self.own.apply(change, actor)?;
        self.report_strays()?;
        if changed.is_undoable {
            match changed.outcome {
                Outcome::Edited | Outcome::Removed => self.report_team_copies(&changed),
                Outcome::Cleared { .. } => {
                    self.report_folder();
                    self.report_team_copies(&changed);
                }
                _ => {}
            }
        }
        Ok(changed)
    }

    /// Releases the locks, and gives what the request has to report.
    pub fn close(mut self, audience: Audience) -> Vec<Notice> {
        let history = self.own.history();
        let untold_losses = history.untold_losses();
        if untold_losses > 0 {
            self.notices.retain(|notice| !matches!(notice, Notice::Lost(_)));
            self.notices.insert(0, Notice::Lost(untold_losses));
        }
        let untold_move = history.untold_move();
        if let Some(cause) = untold_move {
            self.notices
                .push(Notice::Moved { file: self.name_of(&self.own.location().file), cause });
        }
        if let Some(failure) = &self.join_failure {
            self.notices.push(Notice::left_out("a worktree's notes", failure));
        }
        self.notices.extend(self.own.copy_failure().map(|it| Notice::NoSafetyCopy(it.into())));
        self.notices.extend(self.own.sync_failure().map(|it| Notice::NotSynced(it.into())));
        let had_news = untold_losses > 0 || untold_move.is_some();
        if had_news && audience == Audience::User && self.own.is_locked() {
            history.mark_losses_told();
            history.mark_move_told();
        }
        self.notices
    }

    /// How messages name `file`.
    pub(super) fn name_of(&self, file: &Path) -> String {
        folders::relative(file, &self.start)
    }

    fn team_notes(&self) -> TeamNotes {
        let mut team = TeamNotes::default();
        team.read_foreign_files(&self.foreign_files);
        if let Some(folder) = &self.team_folder {
            team.read_folder(folder);
        }
        team
    }

    /// Reports what someone who looks at the list could not otherwise explain.
    fn report_oddities(&mut self) -> Result<(), Error> {
        if let Some(file) = self.own.unchecked_file() {
            self.notices.push(Notice::Unchecked(self.name_of(file)));
        }
        self.report_strays()?;
        for note in &self.own.notebook()?.notes {
            if let Some(written) = note.written_number.filter(|&written| written != note.number) {
                self.notices.push(Notice::Renumbered { from: written, to: note.number });
                break;
            }
        }
        Ok(())
    }

    fn report_strays(&mut self) -> Result<(), Error> {
        let strays = &self.own.notebook()?.strays;
        if let Some(first) = strays.first() {
            let file = self.name_of(self.own.file());
            let line = first.line_number;
            self.notices.push(match strays.len() {
                1 => Notice::Stray { file, line },
                count => Notice::Strays { file, line, count },
            });
        }
        Ok(())
    }

    /// Names the folder of the notes, if that is not the current one.
    fn report_folder(&mut self) {
        let file = &self.own.location().file;
        let owner = location::owner_of(file);
        if owner != self.start && file.ends_with(FILE_NAME) {
            self.notices.push(Notice::Elsewhere(owner.into()));
        }
    }

    /// Names the team's files that still hold a text which the user has just removed or replaced.
    fn report_team_copies(&mut self, changed: &Changed) {
        let old_texts: HashSet<_> =
            changed.notes.iter().map(|note| team::plain(&note.row().text)).collect();
        let mut files = Vec::new();
        for note in self.team_notes().notes.iter().rev() {
            if old_texts.contains(&team::plain(&note.row.text)) {
                files.push(self.name_of(&note.file));
            }
        }
        // A foreign notes file can hold several of the texts.
        files.dedup();
        if !files.is_empty() {
            self.notices.push(Notice::StillShared(files));
        }
    }
}

/// The folder's notes file, unless it holds the user's own notes.
fn foreign_file_of(store: &Store) -> Option<PathBuf> {
    let is_foreign = store.has_moved() || store.unchecked_file().is_some();
    is_foreign.then(|| store.location().file.clone())
}

/// Opens the main notes, and has those join them that lie in a worktree.
pub(super) fn open_main(
    repository: &Repository,
    home: &Path,
    if_unused: IfUnused,
) -> Result<(Store, Joined), Error> {
    let work_trees = work_trees::with_notes(repository);
    let if_unused = if work_trees.is_empty() { if_unused } else { IfUnused::Create };
    let mut main = opening::open(Location::of_main(repository)?, home, if_unused);
    let open = |location| opening::open(location, home, IfUnused::LeaveAlone);
    let joined = work_trees::join(&mut main, &work_trees, home, open);
    Ok((main, joined))
}
