//! Selects a turn or a whole conversation, which we call an *export*.
//!
//! Nobody proofreads a long export, so every entry passes through a [`Redactor`] as it is read. That
//! is before anything is converted or shortened. A secret therefore reaches no format, title or
//! receipt, where it might be cut or escaped so that we could no longer recognise it.

use std::num::NonZeroUsize;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::rc::Rc;

use extension_kit::screen::count;

use super::Search;
use crate::call::{Call, CallResult, Tool};
use crate::document::Part;
use crate::error::Error;
use crate::format::{Format, PageHeader};
use crate::request::{Destination, What};
use crate::secrets::Hider;
use crate::session::{Calls, Ending, Entry, ModelText, prompt};

impl Search<'_> {
    pub(super) fn turn(&mut self) -> Result<(), Error> {
        for entry in self.exchanges(1)? {
            self.push(entry);
        }
        if self.selection.parts.is_empty() {
            return Err(Error::nothing("the model has said nothing since the last prompt"));
        }
        self.selection.label = "the last turn".into();
        Ok(())
    }

    pub(super) fn all(&mut self) -> Result<(), Error> {
        let mut prompts = 0;
        let mut answers = 0;
        let mut calls = 0;
        // The work that leads to an answer stands under the same heading as the answer.
        let mut is_at_work = false;
        for entry in self.exchanges(self.request.count.map_or(usize::MAX, NonZeroUsize::get))? {
            match &entry {
                Entry::Prompt(_) => prompts += 1,
                Entry::ModelText(text) => answers += usize::from(text.ending.is_answer()),
                Entry::Call(_) => calls += 1,
            }
            if matches!(entry, Entry::Prompt(_)) {
                self.selection.parts.push(Part::Heading("User"));
            } else if !is_at_work {
                self.selection.parts.push(Part::Heading("Assistant"));
            }
            is_at_work = matches!(
                entry,
                Entry::Call(_) | Entry::ModelText(ModelText { ending: Ending::Narration, .. })
            );
            self.push(entry);
        }
        if self.selection.parts.is_empty() {
            return Err(self.none_yet("answer"));
        }
        let prompts = count(prompts, "prompt");
        let answers = count(answers, "answer");
        self.selection.label = match calls {
            0 => format!("{prompts} and {answers}"),
            _ => format!("{prompts}, {answers} and {}", count(calls, "tool call")),
        };
        Ok(())
    }

    /// Reads back to the `wanted`th prompt from the end. Gives those entries from there on that the
    /// request asks for, redacted and in their order, and fills in the header if there is a page.
    fn exchanges(&mut self, wanted: usize) -> Result<Vec<Entry>, Error> {
        let mut redactor = Redactor::new(self.conversation.project());
        let mut header = PageHeader::default();
        let mut entries = Vec::new();
        let mut prompts = 0;
        let mut is_empty = true;
        while prompts < wanted
            && let Some(mut entry) = self.entries.older()?
        {
            is_empty = false;
            if let Entry::Prompt(text) = &entry {
                prompts += 1;
                prompt::without_pinned_skills(text).clone_into(&mut header.title);
            }
            if self.includes(&entry) {
                if matches!(entry, Entry::Prompt(_)) {
                    header.prompt_times.push(self.entries.time().into());
                }
                redactor.redact(&mut entry);
                entries.push(entry);
            } else if matches!(entry, Entry::Prompt(_))
                && self.request.what == What::All
                && self.conversation.lacks_file()
            {
                self.warn("there is no session file, so prompts are missing");
            }
        }
        if is_empty {
            return Err(self.none_yet("answer"));
        }
        entries.reverse();
        header.prompt_times.reverse();

        if self.request.format == Format::Html && self.request.destination != Destination::Clipboard
        {
            let (title, models) = self.entries.title_and_models()?;
            header.title = title.unwrap_or(header.title);
            redactor.hider.hide(&mut header.title);
            header.models = models;
            header.time = self.entries.time().into();
            header.project = self.conversation.project().map(Into::into);
            self.selection.header = Some(header);
        }
        if redactor.hider.count() > 0 {
            self.warn(format!("hid {}", count(redactor.hider.count(), "secret")));
        }
        Ok(entries)
    }

    /// `turn` has all that the model wrote. `all` has the prompts and answers, and has narration
    /// only if it has the calls that the narration speaks of.
    fn includes(&self, entry: &Entry) -> bool {
        let is_turn = self.request.what == What::Turn;
        match entry {
            Entry::Prompt(text) => !is_turn && !text.trim().is_empty(),
            Entry::ModelText(text) => match text.ending {
                Ending::Finished | Ending::Length => true,
                Ending::Narration => is_turn || self.request.calls != Calls::Skip,
                Ending::Interrupted => is_turn,
            },
            Entry::Call(_) => true,
        }
    }
}

/// Takes out of an entry what its reader should not get.
struct Redactor<'a> {
    hider: Hider,
    project: Option<&'a Path>,
    home: Option<PathBuf>,
}

impl<'a> Redactor<'a> {
    fn new(project: Option<&'a Path>) -> Self {
        Self { hider: Hider::default(), project, home: std::env::home_dir() }
    }

    fn redact(&mut self, entry: &mut Entry) {
        match entry {
            Entry::Prompt(text) => self.hider.hide(text),
            Entry::ModelText(text) => self.hider.hide(Rc::make_mut(&mut text.markdown)),
            Entry::Call(call) => self.redact_call(call),
        }
    }

    fn redact_call(&mut self, call: &mut Call) {
        if !matches!(call.tool, Tool::Shell(_)) {
            call.subject = self.with_short_paths(&call.subject);
        }
        self.hider.hide(&mut call.subject);
        match &mut call.result {
            // Most secrets are in output. No format writes it, and this keeps it so.
            CallResult::Ran(run) => run.output = String::new(),
            CallResult::Edited(diff) => {
                call.result = CallResult::Changed(diff.changed_lines(&mut self.hider));
            }
            CallResult::Missing
            | CallResult::Failed
            | CallResult::Done
            | CallResult::Changed(_) => {}
        }
    }

    /// Shortens a `subject` that is a path, or each path in a pattern such as `{/a,/b}/*.rs`.
    fn with_short_paths(&self, subject: &str) -> String {
        if !subject.starts_with('{') {
            return self.shortened(subject);
        }
        let mut short = String::new();
        // A path can start after each opening brace and each comma, and ends at the next of those
        // or at a closing brace.
        for piece in subject.split_inclusive(['{', ',']) {
            let (spaced, rest) = piece.split_at(piece.find(['{', ',', '}']).unwrap_or(piece.len()));
            let path = spaced.trim_start();
            short += &spaced[..spaced.len() - path.len()];
            short += &self.shortened(path);
            // Shortening drops a slash at the end, which inner braces need.
            if path.ends_with('/') && !short.ends_with('/') {
                short.push('/');
            }
            short += rest;
        }
        short
    }

    /// Gives `path` relative to the project, or with `~` for the home folder, whose name is usually
    /// the user's. A path that lies in neither stays as it is.
    fn shortened(&self, path: &str) -> String {
        let in_url = path.strip_prefix("file://localhost").or(path.strip_prefix("file://"));
        let local = Path::new(in_url.unwrap_or(path));
        let below = |folder: Option<&Path>| local.strip_prefix(folder?).ok()?.to_str();
        let in_home = below(self.home.as_deref());
        // A project above the home folder, such as `/`, would leave that name in the path.
        let in_project = below(self.project)
            .filter(|in_project| in_home.is_none_or(|in_home| in_project.len() <= in_home.len()));
        match (in_project, in_home) {
            (Some(""), _) => ".".into(),
            (Some(relative), _) => relative.into(),
            (None, Some("")) => "~".into(),
            (None, Some(relative)) => format!("~{MAIN_SEPARATOR}{relative}"),
            (None, None) => path.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_format_is_even_handed_a_commands_output() {
        let mut call = Call::of_user("$ env\n\nSECRET\n\n[exit 0]  Took 0.0s".into());
        assert!(format!("{call:?}").contains("SECRET"));
        Redactor::new(None).redact_call(&mut call);
        assert!(!format!("{call:?}").contains("SECRET"));
    }

    #[test]
    fn a_path_starts_at_the_nearer_of_the_project_and_home() {
        for (project, path, expected) in [
            ("/home/ann/shop", "/home/ann/shop/src/a.rs", "src/a.rs"),
            ("/home/ann/shop", "/home/ann/shop/", "."),
            ("/home/ann/shop", "/home/ann/shop2/a", "~/shop2/a"),
            ("/home/ann/shop", "/home/ann", "~"),
            ("/home/ann/shop", "/home/anna/a", "/home/anna/a"),
            ("/home/ann/shop", "/backup/home/ann/a", "/backup/home/ann/a"),
            ("/home/ann/shop", "src/a.rs", "src/a.rs"),
            ("/home/ann", "/home/ann/a", "a"),
            ("/", "/home/ann/a", "~/a"),
            ("/home/ann/shop", "file:///home/ann/shop/a.rs", "a.rs"),
            ("/home/ann/shop", "file:///etc/hosts", "file:///etc/hosts"),
            ("/home/ann/shop", "/home/ann/shop/{a,b}/*.rs", "{a,b}/*.rs"),
            ("/home/ann/shop", "{/home/ann/shop/a,/home/ann/b}/*.rs", "{a,~/b}/*.rs"),
            ("/home/ann/shop", "{/home/ann/shop/src/{a,b}, /home/ann}/*", "{src/{a,b}, ~}/*"),
            ("/home/ann/shop", "{/home/ann/{a,b},/home/ann/shop/{c}}", "{~/{a,b},./{c}}"),
            ("/", "{/a,/b}/c", "{a,b}/c"),
            ("/home/ann/shop", "file://localhost/home/ann/a", "~/a"),
        ] {
            let home = Some("/home/ann".into());
            let mut redactor = Redactor { home, ..Redactor::new(Some(Path::new(project))) };
            let mut call = Call::new("glob", &serde_json::json!({ "pattern": path }), None);
            redactor.redact_call(&mut call);
            assert_eq!(call.subject.replace('\\', "/"), expected, "{path} in {project}");
        }
    }
}
