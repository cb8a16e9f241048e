//! Carries out requests. The slash commands, the panel, the model's tools and the shell all come
//! through [`Session::run`].

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::change::{Change, Edit};
use crate::error::Error;
use crate::for_model::{self, Notes, Source};
use crate::note_text::NoteText;
use crate::notebook::Notebook;
use crate::notice::Notice;
use crate::request::{Answer, Done, Outcome, Request, Scope};
use crate::row::{Author, Number};
use crate::store::{self, Actor, Added, Cache, Location, Store};

/// One zot window, or one run from the shell.
pub struct Session {
    actor: Actor,
    cache: Cache,
}

/// One request in progress.
struct Run<'a> {
    store: Store<'a>,
    /// scratchpad's folder within zot's state folder.
    home: PathBuf,
    notices: Vec<Notice>,
}

impl Session {
    pub fn new(actor: Actor) -> Self {
        Self { actor, cache: Cache::default() }
    }

    /// `state_dir` is zot's state folder.
    pub fn run(&mut self, state_dir: &Path, scope: &Scope, request: Request) -> Outcome {
        let home = state_dir.join("scratchpad");
        let location = match scope {
            Scope::Project(folder) => Location::of_project(folder),
            Scope::Global => Location::global(&home),
        };
        let store = match location {
            Ok(location) => Store::new(location, &home, self.actor, &mut self.cache),
            Err(error) => return Outcome { answer: Err(error), notices: Vec::new() },
        };
        let is_for_user = !matches!(
            request,
            Request::Text(_)
                | Request::ReadNotes(_)
                | Request::WriteNote { .. }
                | Request::PinnedSection
        );
        let mut run = Run { store, home, notices: Vec::new() };
        let answer = run.answer(request);
        let mut notices = run.store.into_notices(is_for_user);
        run.notices.retain(|notice| !notices.contains(notice));
        notices.append(&mut run.notices);
        Outcome { answer, notices }
    }
}

impl Run<'_> {
    fn answer(&mut self, request: Request) -> Result<Answer, Error> {
        let done = match request {
            Request::List(words) => return Ok(Answer::Listed { notebook: self.read()?, words }),
            Request::Show(number) => {
                let notebook = self.read()?;
                return Ok(Answer::Shown { note: notebook.note(number)?.clone(), notebook });
            }
            Request::Text(number) => {
                let notebook = self.store.read()?;
                return Ok(Answer::Text(notebook.text(notebook.note(number)?).into()));
            }
            Request::Where => {
                // The path is of most use when the file cannot be read.
                let lost = self.store.lost_count().unwrap_or(0);
                self.notices.extend((lost > 0).then_some(Notice::Lost(lost)));
                return Ok(Answer::Path(self.store.location().path.clone()));
            }
            Request::ReadNotes(page) => {
                return Ok(Answer::Text(for_model::read(&self.read_for_model()?, &page)));
            }
            Request::PinnedSection => {
                return Ok(Answer::Text(for_model::pinned_section(&self.read_for_model()?)));
            }
            Request::Add(text) => self.add(text, Author::User)?,
            Request::WriteNote { text, replaces: None } => self.add(text, Author::Model)?,
            Request::WriteNote { text, replaces: Some(number) } => self.replace(number, text)?,
            Request::Change(change) => Done::Changed(self.store.apply(&change)?),
            Request::Undo => Done::Changed(self.store.undo()?),
            Request::Recover => Done::Changed(self.store.recover()?),
            Request::Purge => Done::Purged(self.store.purge()?),
            Request::Share => Done::Shared(self.store.share()?),
        };
        if let Done::Changed(changed) = &done {
            self.notices.extend(strays(&changed.notebook, self.store.location()));
        }
        Ok(Answer::Done(done))
    }

    fn read(&mut self) -> Result<Rc<Notebook>, Error> {
        let notebook = self.store.read()?;
        self.notices.extend(strays(&notebook, self.store.location()));
        Ok(notebook)
    }

    /// Trouble with the global notes must not cost the model the project's.
    fn read_for_model(&mut self) -> Result<Notes, Error> {
        let project = Source { notebook: self.read()?, file: self.store.location().name() };
        let global = Location::global(&self.home).and_then(|location| {
            let (file, mut cache) = (location.name(), Cache::default());
            let notebook = Store::new(location, &self.home, Actor::Unknown, &mut cache).read()?;
            Ok(Source { notebook, file })
        });
        let report = |error: &Error| self.notices.push(Notice::Unreadable(error.to_string()));
        Ok(Notes { project, global: global.inspect_err(report).unwrap_or_default() })
    }

    fn add(&mut self, text: NoteText, by: Author) -> Result<Done, Error> {
        Ok(match self.store.add(&text, by)? {
            Added::New(number) => Done::Noted { number, text },
            Added::Known(number) => Done::AlreadyNoted(number),
        })
    }

    fn replace(&mut self, number: Number, text: NoteText) -> Result<Done, Error> {
        // Holding the notebook spares the change from reading it again.
        let notebook = self.store.read()?;
        if let Some(other) = store::same_notes(&notebook, &text).find(|&same| same != number) {
            return Ok(Done::AlreadyNoted(other));
        }
        let edit = Edit { number, text, by: Author::Model, expected: None };
        Ok(Done::Changed(self.store.apply(&Change::Edit(edit))?))
    }
}

fn strays(notebook: &Notebook, location: &Location) -> Option<Notice> {
    let first_line = notebook.first_stray_line()?;
    Some(Notice::Strays { file: location.name(), count: notebook.stray_count(), first_line })
}
