//! Decides where the user's own notes lie. It takes facts, gives a value, and touches no file.
//!
//! The notes stay in `.zot` for as long as nothing would carry them off from there. Once something
//! would, they move into the git folder for good, so that they do not come and go with each branch.

/// What is known of a notes file in a folder.
#[derive(Clone, Copy)]
pub struct Facts {
    /// The notes have already moved into the git folder.
    pub has_moved: bool,
    /// The file exists, but scratchpad has no history of it. It may have come with a clone.
    pub is_unknown_file: bool,
    pub git: GitSays,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GitSays {
    /// There is no repository, or nothing has changed since git last gave an answer.
    NotAsked,
    /// git is missing, or failed.
    NoAnswer {
        /// git's index shows signs of tracking the file, which a pull may then have replaced.
        index_may_name_it: bool,
    },
    Hidden,
    Exposed(Exposure),
}

/// What would take the notes file to other people.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// git tracks the file, or does not ignore it.
    Git,
    Hatchling,
    Npm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// In the folder's own notes file.
    Folder,
    /// In the git folder. Whatever the folder's file holds counts as the team's.
    GitFolder,
    /// As [`Self::GitFolder`], but they have yet to be moved there.
    MoveToGitFolder(Exposure),
    /// Only git could tell whose the file is. Until it does, the file counts as the team's, and
    /// nothing is changed or recorded.
    Undecided,
}

pub fn decide(facts: Facts) -> Place {
    match facts.git {
        _ if facts.has_moved => Place::GitFolder,
        GitSays::Exposed(cause) => Place::MoveToGitFolder(cause),
        GitSays::NoAnswer { index_may_name_it } if index_may_name_it || facts.is_unknown_file => {
            Place::Undecided
        }
        // A file with a history was the user's when scratchpad last looked, so it stays theirs.
        GitSays::NoAnswer { .. } | GitSays::NotAsked | GitSays::Hidden => Place::Folder,
    }
}
