//! The notes on disk. Nothing is cached, so every request sees what other processes wrote.
//!
//! A request opens a [`Project`], works on it, and closes it. Four parts do the work, and each can
//! be read alone:
//!
//! | Module | Answers |
//! |---|---|
//! | `location`, `place` | Which paths belong to a folder's notes, and may the notes stay in the work tree? |
//! | `own` | How is one notes file read and changed, together with its history? |
//! | `team` | What do the files hold that came with the repository? |
//! | `import` | Which notes and histories lie elsewhere, and how are they brought in? |
//!
//! `opening` puts those together for one location, and `project` chooses the location for the
//! current folder. [`sharing`] and [`recovery`] are the verbs that reach beyond one notes file.
//! `git`, `ignore_rules`, `packagers`, `stamp` and `folders` are helpers that keep no state.

mod folders;
mod git;
mod ignore_rules;
mod import;
mod location;
mod notice;
mod opening;
mod own;
mod packagers;
mod place;
mod project;
pub mod recovery;
pub mod sharing;
mod stamp;
mod team;

pub use self::notice::{Audience, Notice, listed};
pub use self::opening::IfUnused;
pub use self::own::Actor;
pub use self::project::Project;
