//! Runs requests on the store. The slash commands, the panel, the model's tools and the shell all
//! come through a [`Caller`].

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::notes::{Change, Changed, Entry, Name, Scope};
use crate::store::{Actor, Notice, Project, Store};

/// Who asks, for which notes, and what they have yet to be told.
pub struct Caller {
    pub actor: Actor,
    pub scope: Scope,
    /// The current folder. The global notes need none.
    pub folder: Option<PathBuf>,
    /// zot's state folder.
    pub state_dir: PathBuf,
    pub prompt: PromptSupport,
    /// Whether the user is sure to see the notices. They are told of a loss only once.
    pub tells_user: bool,
    /// A request that fails has them too: "no such note" is often explained by a loss.
    pub notices: Vec<Notice>,
}

/// What this zot has shown of how pinned notes reach the model.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptSupport {
    Unknown,
    /// zot has asked for the system prompt.
    Asks,
    NeverAsks,
}

impl Caller {
    pub fn new(actor: Actor, scope: Scope, folder: Option<PathBuf>, state_dir: PathBuf) -> Self {
        let prompt = PromptSupport::Asks;
        Self { actor, scope, folder, state_dir, prompt, tells_user: true, notices: Vec::new() }
    }

    /// Holds the store for the length of `work`. Unless it `creates`, nothing is made where no note
    /// was ever kept.
    pub fn run<T>(
        &mut self,
        creates: bool,
        work: impl FnOnce(&Project, &mut Store) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let folder = self.folder.as_deref().unwrap_or(Path::new(""));
        let project = match self.scope {
            Scope::Global => Project::global(&self.state_dir),
            Scope::Project => Project::around(folder, &self.state_dir)?,
        };
        let mut store = project.open(creates)?;
        let result = work(&project, &mut store);
        self.notices.extend(store.into_notices(self.tells_user));
        result
    }

    pub fn entries(&mut self) -> Result<Vec<Entry>, Error> {
        self.run(false, Project::entries)
    }

    pub fn entry(&mut self, name: Name) -> Result<Entry, Error> {
        self.entries()?.into_iter().find(|entry| entry.name == name).ok_or(match name {
            Name::Number(number) => Error::NoSuchNote(number),
            Name::Team(name) => Error::NoSuchTeamNote(name.to_string()),
        })
    }

    pub fn apply(&mut self, change: &Change) -> Result<Changed, Error> {
        let actor = self.actor;
        self.run(false, |_, store| store.apply(change, actor))
    }

    pub fn undo(&mut self) -> Result<Changed, Error> {
        let actor = self.actor;
        let (mut changed, maker) = self.run(false, |project, store| project.undo(store, actor))?;
        changed.summary += match maker {
            _ if maker == actor => "",
            Actor::Shell => " (a change made in the shell)",
            Actor::Window(_) => " (a change made in another window or an earlier zot)",
        };
        Ok(changed)
    }

    /// The same caller, for a request whose notices the user may never see.
    pub fn unseen(&self, scope: Scope) -> Self {
        let (folder, state_dir) = (self.folder.clone(), self.state_dir.clone());
        Self { tells_user: false, ..Self::new(self.actor, scope, folder, state_dir) }
    }

    /// The team's notes, the global ones, and the project's: the later, the nearer to the user.
    /// Trouble with the global notes must not cost the model the others.
    pub fn entries_for_model(&mut self) -> Result<Vec<Entry>, Error> {
        let mut entries = if self.folder.is_some() { self.entries()? } else { Vec::new() };
        for notice in &mut self.notices {
            // A cause can name a file that came with the repository, and that name can say anything.
            if let Notice::LeftOut(_, cause) = notice {
                *cause = "/notes tells the user why".into();
            }
        }
        self.notices.dedup();
        match self.unseen(Scope::Global).entries() {
            Ok(global) => {
                let team = entries.partition_point(|entry| entry.number().is_none());
                entries.splice(team..team, global);
            }
            Err(error) => self.notices.push(Notice::LeftOut("the global notes", error.to_string())),
        }
        Ok(entries)
    }
}
