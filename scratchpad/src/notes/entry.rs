//! A note as lists show it, whether it is the project's, a global one or the team's.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use super::row::{Author, Number, Row};
use super::selection::parse_number;

/// Whose notes a request is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Project,
    /// The user's notes for every project.
    Global,
}

impl Scope {
    /// What stands before the number of such a note.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Project => "",
            Self::Global => "global ",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Number(Number),
    /// A team note goes by the name of its file, such as `auth/tokens`.
    Team(Rc<str>),
}

impl From<&str> for Name {
    fn from(word: &str) -> Self {
        let team = |_| Self::Team(word.strip_suffix(".md").unwrap_or(word).into());
        parse_number(word).map_or_else(team, Self::Number)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "#{number}"),
            Self::Team(name) => formatter.write_str(name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: Name,
    pub scope: Scope,
    pub row: Row,
    /// How messages name the file that holds it.
    pub file: Rc<str>,
}

/// The parts of a list, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Pinned,
    Open,
    Team,
    Done,
}

impl Entry {
    pub fn number(&self) -> Option<Number> {
        match self.name {
            Name::Number(number) => Some(number),
            Name::Team(_) => None,
        }
    }

    pub fn group(&self) -> Group {
        match self.name {
            Name::Team(_) => Group::Team,
            Name::Number(_) if self.row.done => Group::Done,
            Name::Number(_) if self.row.pinned => Group::Pinned,
            Name::Number(_) => Group::Open,
        }
    }

    /// `#7`, `global #7`, or a team note's name. The global notes count from 1 as the project's do,
    /// so a bare number would invite a change to the wrong note.
    pub fn label(&self) -> String {
        format!("{}{}", self.scope.prefix(), self.name)
    }

    /// What marks the note in every list, for the user and for the model.
    pub fn marks(&self) -> &'static str {
        match (self.group(), self.row.by) {
            (Group::Team, _) => "[team] ",
            (Group::Done, Author::Model) => "[done] [model] ",
            (Group::Done, Author::User) => "[done] ",
            (Group::Pinned, Author::Model) => "[pinned] [model] ",
            (Group::Pinned, Author::User) => "[pinned] ",
            (Group::Open, Author::Model) => "[model] ",
            (Group::Open, Author::User) => "",
        }
    }

    /// The text as it follows the marks in a list: in quotes, if it could pass for a further mark.
    pub fn listed_text(&self) -> Cow<'_, str> {
        let text = self.row.text.as_str();
        let is_filler = |c: char| c != '[' && !c.is_alphanumeric();
        // The empty box of a task, as in `- [ ] ask Priya`, looks like no mark.
        let start = text.trim_start_matches(is_filler);
        let start = start.strip_prefix("[ ]").unwrap_or(start).trim_start_matches(is_filler);
        if start.starts_with('[') { format!("\"{text}\"").into() } else { text.into() }
    }
}
