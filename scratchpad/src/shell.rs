//! The adapter for the shell.

mod editor;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use extension_kit::{Failure, cli, disk, screen};
use serde::Serialize;

use self::editor::Editor;
use crate::error::Error;
use crate::listing::{self, Layout};
use crate::note_text::MAX_TEXT_BYTES;
use crate::notebook::{Note, Notebook};
use crate::report::{PromptSupport, Reader, Wording};
use crate::request::{Answer, Request, Scope};
use crate::row::{Author, Number};
use crate::session::Session;
use crate::store::Actor;
use crate::verb::{self, Verb};

/// The notes of the current project, in .zot/scratchpad-notes.jsonl
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 failed or nothing found, 2 bad usage.")]
struct Arguments {
    /// Use the notes for every project
    #[arg(long, global = true)]
    global: bool,
    #[command(subcommand)]
    verb: Verb,
}

struct Shell {
    session: Session,
    state_dir: PathBuf,
    scope: Scope,
}

pub fn main() -> ExitCode {
    cli::finish("zot-scratchpad", carry_out(Arguments::parse()))
}

fn carry_out(Arguments { global, mut verb }: Arguments) -> Result<String, Failure> {
    if let Verb::Add { text } | Verb::Edit { text, .. } = &mut verb
        && *text == ["-"]
    {
        // CRLF and the whitespace around a text do not count towards the limit.
        text[0] = cli::read_input(3 * MAX_TEXT_BYTES)?.ok_or(Error::TooLong)?;
    }
    let as_json = matches!(verb, Verb::List { json: true } | Verb::Find { json: true, .. });
    let scope = if global { Scope::Global } else { Scope::Project(cli::current_folder()?) };
    let state_dir = std::path::absolute(disk::state_dir())?;
    let mut shell = Shell { session: Session::new(Actor::Shell), state_dir, scope };
    match verb.into_request()? {
        Request::Text(number) => shell.edit(number),
        request => shell.run(request).and_then(|answer| shell.print(answer, as_json)),
    }
}

impl Shell {
    fn wording(&self) -> Wording<'_> {
        Wording { reader: Reader::Shell, scope: &self.scope, prompt: PromptSupport::Asks }
    }

    /// Notices go to standard error, so that they never mix with what a script reads.
    fn run(&mut self, request: Request) -> Result<Answer, Failure> {
        let outcome = self.session.run(&self.state_dir, &self.scope, request);
        self.wording().notices(&outcome.notices).into_iter().for_each(cli::log);
        Ok(outcome.answer?)
    }

    fn edit(&mut self, number: Number) -> Result<String, Failure> {
        let Answer::Shown { notebook, note } = self.run(Request::Show(number))? else {
            unreachable!("`Show` is answered with the note")
        };
        let old = notebook.text(&note).into_owned();
        let editor = Editor::open(&old)?;
        let saved = editor.text().and_then(|new| self.run(verb::edit(number, &new, Some(old))?));
        self.print(saved.map_err(|failure| editor.keep_after(&failure))?, false)
    }

    /// Streams a list, and gives any other answer as the text to print.
    fn print(&self, answer: Answer, as_json: bool) -> Result<String, Failure> {
        let text = match answer {
            Answer::Listed { notebook, words } => return list(&notebook, &words, as_json),
            Answer::Shown { notebook, note } => notebook.text(&note).into(),
            Answer::Text(text) => text,
            Answer::Path(path) => path.display().to_string(),
            Answer::Done(done) => self.wording().done(&done),
        };
        Ok(if io::stdout().is_terminal() { screen::inert(&text) } else { text } + "\n")
    }
}

/// Oldest first, since a terminal shows the end of a long list.
fn list(notebook: &Notebook, words: &str, as_json: bool) -> Result<String, Failure> {
    let order = listing::pinned_first(notebook, 0..notebook.notes().len());
    let mut notes = listing::holding(notebook, order, words).peekable();
    if as_json {
        cli::print_json_array(notes.map(|note| JsonNote::of(notebook, note)))?;
    } else if notes.peek().is_some() {
        let layout = Layout::new(notebook, usize::MAX);
        let mut lines = notes.flat_map(|note| layout.lines(note));
        cli::print(|output| lines.try_for_each(|line| writeln!(output, "{line}")))?;
    } else if words.is_empty() {
        return Ok(listing::nothing_found(words) + "\n");
    } else {
        return Err(listing::nothing_found(words).into());
    }
    Ok(String::new())
}

#[derive(Serialize)]
struct JsonNote<'a> {
    number: Number,
    at: Option<&'a str>,
    text: std::borrow::Cow<'a, str>,
    pinned: bool,
    by: Author,
}

impl<'a> JsonNote<'a> {
    fn of(notebook: &'a Notebook, note: &Note) -> Self {
        let row = notebook.row(note);
        Self { number: note.number, at: row.at, text: row.text, pinned: note.pinned, by: row.by }
    }
}
