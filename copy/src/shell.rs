//! The adapter for the shell.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use shared_protocol::disk::{inherited_session_file, state_dir};
use shared_protocol::{Failure, cli, screen};

use crate::conversation::Conversation;
use crate::deliver::Context;
use crate::error::Error;
use crate::request::{self, Request, What};
use crate::select::{self, Selected};
use crate::session::locate::{self, SessionFile};

const INPUT_LIMIT: usize = 64 << 20;

/// Copies from $ZOT_SESSION_FILE, else from the newest zot session of the current folder
#[derive(Parser)]
#[command(version, after_help = after_help())]
#[expect(clippy::doc_markdown, reason = "clap prints the comment")]
struct Arguments {
    /// As after /copy; `file -` writes to standard output
    words: Vec<OsString>,
    /// Take Markdown from standard input as the answer
    #[arg(long)]
    stdin: bool,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

fn after_help() -> String {
    format!("{}\n\nExit status: 0 done, 1 failed, 2 bad usage.", request::HELP)
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    if matches!(&arguments.words[..], [word] if word.eq_ignore_ascii_case("help")) {
        return cli::finish(
            "zot-copy",
            Ok::<_, Error>(Arguments::command().render_help().to_string()),
        );
    }
    match arguments.request() {
        Ok(request) => cli::finish("zot-copy", carry_out(&request, arguments.stdin)),
        Err(usage) => {
            cli::log(format_args!("zot-copy: {usage}"));
            ExitCode::from(2)
        }
    }
}

impl Arguments {
    fn request(&self) -> Result<Request, Error> {
        let mut halves = self.words.splitn(2, |word| word.eq_ignore_ascii_case("file"));
        let words: Vec<_> =
            halves.next().unwrap_or_default().iter().map(|word| word.to_string_lossy()).collect();
        let words: Vec<_> =
            words.iter().map(AsRef::as_ref).chain(self.force.then_some("--force")).collect();
        let path = halves.next().map(|path| PathBuf::from(path.join(OsStr::new(" "))));
        path.iter().try_for_each(|path| request::refuse_misplaced_word(&path.to_string_lossy()))?;
        Request::from_words(&words, path)
    }
}

fn carry_out(request: &Request, from_stdin: bool) -> Result<String, Failure> {
    let project = cli::current_folder()?;
    let state = project.join(state_dir());
    let conversation = if from_stdin {
        let text = cli::read_input(INPUT_LIMIT)?;
        Conversation::of_text(text.ok_or("standard input is larger than 64 MiB")?)
    } else {
        Conversation::of_file(&session(&state, &project)?, &state)?
    };
    let mut selection = match select::select(&conversation, request.what)? {
        Selected::Ready(selection) => selection,
        Selected::Choice(answer) => {
            let choices = select::choices(&answer, &answer.code_blocks(), 80).join("\n");
            if matches!(request.what, What::Pick(_)) {
                return Ok(choices + "\n");
            }
            return Err(format!(
                "there are several code blocks; say which with `code K`\n{choices}"
            )
            .into());
        }
    };
    if request.destination.is_standard_output() {
        let text = selection.render(request.format).into_owned();
        selection.warnings.iter().for_each(cli::log);
        return Ok(if io::stdout().is_terminal() { screen::inert(&text) + "\n" } else { text });
    }
    let context =
        Context { state: &state, project: &project, alias: conversation.alias.as_deref() };
    Ok(selection.deliver(request.format, &request.destination, &context)?.report(usize::MAX) + "\n")
}

fn session(state: &Path, project: &Path) -> Result<SessionFile, Failure> {
    if let Some(path) = inherited_session_file() {
        let unreadable =
            format!("ZOT_SESSION_FILE is not a readable zot session: {}", path.display());
        return Ok(SessionFile::at(path).ok_or(unreadable)?);
    }
    // zot hashes the path as the shell spelt it, links and all.
    let as_typed = env::var_os("PWD")
        .map(PathBuf::from)
        .filter(|typed| typed.canonicalize().is_ok_and(|real| real == project));
    let spellings: Vec<_> = as_typed.into_iter().chain([project.into()]).collect();
    let session = locate::newest(state, &spellings)
        .ok_or(Error::Nothing("this folder has no zot session"))?;
    cli::log(format_args!("session: {}", session.path.display()));
    Ok(session)
}
