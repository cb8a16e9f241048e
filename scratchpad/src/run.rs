//! Runs requests on the store. The slash commands, the panel, the model's tools and the shell all
//! come through a [`Caller`].

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::notes::{Change, Changed, Entry, Name, Scope};
use crate::store::{Actor, Audience, IfUnused, Notice, Project};

/// Who asks, for which notes, and what they have yet to be told.
pub struct Caller {
    pub actor: Actor,
    pub scope: Scope,
    /// The current folder. The global notes need none.
    pub folder: Option<PathBuf>,
    /// zot's state folder.
    pub state_dir: PathBuf,
    pub prompt: PromptSupport,
    pub audience: Audience,
    /// A request that fails has notices too: "no such note" is often explained by a loss.
    pub notices: Vec<Notice>,
}

/// Whether this zot lets extensions add to the system prompt, as far as it has shown.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptSupport {
    Unknown,
    /// zot has asked for the system prompt.
    Asks,
    NeverAsks,
}

impl Caller {
    pub fn new(actor: Actor, scope: Scope, folder: Option<PathBuf>, state_dir: PathBuf) -> Self {
        Self {
            actor,
            scope,
            folder,
            state_dir,
            prompt: PromptSupport::Asks,
            audience: Audience::User,
            notices: Vec::new(),
        }
    }

    /// The same caller, without notices, for the notes of `scope`.
    pub fn in_scope(&self, scope: Scope) -> Self {
        Self {
            scope,
            folder: self.folder.clone(),
            state_dir: self.state_dir.clone(),
            notices: Vec::new(),
            ..*self
        }
    }

    /// As [`Self::in_scope`], for a request whose notices the user may never see.
    pub fn unseen(&self, scope: Scope) -> Self {
        Self { audience: Audience::Other, ..self.in_scope(scope) }
    }

    /// Holds the notes, and their lock, for the length of `work`.
    pub fn open<T>(
        &mut self,
        if_unused: IfUnused,
        work: impl FnOnce(&mut Project) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let folder = self.folder.as_deref().unwrap_or(Path::new(""));
        let mut project = match self.scope {
            Scope::Global => Project::global(&self.state_dir, if_unused)?,
            Scope::Project => Project::around(folder, &self.state_dir, if_unused)?,
        };
        let result = work(&mut project);
        self.notices.extend(project.close(self.audience));
        result
    }

    /// As [`Self::open`], for `work` that adds no note.
    pub fn run<T>(
        &mut self,
        work: impl FnOnce(&mut Project) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.open(IfUnused::LeaveAlone, work)
    }

    pub fn entries(&mut self) -> Result<Vec<Entry>, Error> {
        self.run(Project::entries)
    }

    pub fn entry(&mut self, name: Name) -> Result<Entry, Error> {
        self.entries()?.into_iter().find(|entry| entry.name == name).ok_or(match name {
            Name::Number(number) => Error::NoSuchNote(number),
            Name::Team(name) => Error::NoSuchTeamNote(name.to_string()),
        })
    }

    pub fn apply(&mut self, change: &Change) -> Result<Changed, Error> {
        let actor = self.actor;
        self.run(|project| project.apply(change, actor))
    }

    /// The team's notes, then the global ones, then the project's. Lists begin at the end, and the
    /// ranker prefers the later of two equal matches, so this order puts the project's first.
    pub fn entries_with_global(&mut self) -> Result<Vec<Entry>, Error> {
        if self.scope == Scope::Global {
            return self.entries();
        }
        let mut entries = if self.folder.is_some() { self.entries()? } else { Vec::new() };
        // Trouble with the global notes must not hide the others.
        match self.unseen(Scope::Global).entries() {
            Ok(global) => {
                let after_team = entries.partition_point(|entry| entry.number().is_none());
                entries.splice(after_team..after_team, global);
            }
            Err(error) => self.notices.push(Notice::GlobalLeftOut(error.to_string())),
        }
        Ok(entries)
    }

    /// Rewrites the notices for the model. A file that came with the repository can have any name,
    /// such as an instruction, so no notice may quote one.
    pub fn hide_foreign_names(&mut self) {
        self.notices.retain(|notice| !matches!(notice, Notice::StillShared(_)));
        for notice in &mut self.notices {
            if let Notice::LeftOut { cause, .. } = notice {
                *cause = "/notes tells the user why".into();
            }
        }
        self.notices.dedup();
    }
}
