//! The adapter for the shell.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use extension_kit::cli;
use extension_kit::disk::{self, FileError};

use crate::choices;
use crate::conversation::Conversation;
use crate::deliver::{Context, deliver};
use crate::error::Error;
use crate::request::{self, Caller, Destination, Request, UsageError, What};
use crate::select::select;
use crate::session::{SessionFile, locate};

const PROGRAM: &str = "zot-copy";
/// Each flag with its help. All but `--stdin` are also words of `/copy`, and go into the request.
const FLAGS: [(&str, &str); 4] = [
    ("tools", "with `turn` or `all`, add the tool calls"),
    ("force", "replace a file that exists"),
    ("append", "add to a file"),
    ("stdin", "take Markdown from standard input as the answer"),
];
const MAX_INPUT_BYTES: usize = 64 << 20;

pub fn main() -> ExitCode {
    let arguments = command().get_matches();
    let words: Vec<&OsStr> = arguments.get_raw("words").into_iter().flatten().collect();
    if matches!(words[..], [word] if word.to_str().is_some_and(request::is_help)) {
        return cli::finish(PROGRAM, cli::print_text(&command().render_help().to_string()));
    }
    match request(&words, &arguments) {
        Ok(request) => cli::finish(PROGRAM, run(&request, &arguments)),
        Err(usage) => {
            cli::log(format_args!("{PROGRAM}: {usage}"));
            ExitCode::from(2)
        }
    }
}

fn command() -> Command {
    Command::new(PROGRAM)
        .version(env!("CARGO_PKG_VERSION"))
        .about("Copies from $ZOT_SESSION_FILE, else from the newest zot session of this project")
        .override_usage(Caller::Shell.usage())
        .arg(
            Arg::new("words")
                .num_args(1..)
                .action(ArgAction::Append)
                .value_parser(value_parser!(OsString))
                .hide(true),
        )
        .args(
            FLAGS.map(|(name, help)| {
                Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
            }),
        )
        .after_help(format!(
            "{}\n\nA pipe gets what the clipboard gets. `file -` writes to standard output alone.\n\
             Exit status: 0 done, 1 failed, 2 bad usage.",
            request::HELP
        ))
}

fn request(given: &[&OsStr], arguments: &ArgMatches) -> Result<Request, UsageError> {
    let mut halves = given.splitn(2, |word| word.eq_ignore_ascii_case("file"));
    let before = halves.next().unwrap_or_default();
    let after = halves.next();
    let flags = FLAGS.iter().filter(|(name, _)| *name != "stdin" && arguments.get_flag(name));
    let words = before.iter().map(|word| word.to_string_lossy().into());
    let words: Vec<String> = words.chain(flags.map(|(name, _)| format!("--{name}"))).collect();
    // A word of the path that is not UTF-8 cannot be a misplaced keyword, so any other text will do.
    let path_words = after.into_iter().flatten().map(|word| word.to_str().unwrap_or("…"));
    request::refuse_misplaced_words(&path_words.collect::<Vec<_>>())?;
    let path = after.map(|path| PathBuf::from(path.join(OsStr::new(" "))));
    Request::from_words(&words.iter().map(String::as_str).collect::<Vec<_>>(), path, Caller::Shell)
}

fn run(request: &Request, arguments: &ArgMatches) -> Result<(), Error> {
    let project = cli::current_folder()?;
    let state = project.join(disk::state_dir());
    let conversation =
        if arguments.get_flag("stdin") { read_answer()? } else { read_session(&state, &project)? };
    let selection = select(&conversation, request, Caller::Shell)?;
    if !selection.choices.is_empty() {
        let choices = choices::table(&selection.choices, request.nth());
        return match request.what {
            What::Pick => Ok(cli::print_text(&choices)?),
            what => Err(Error::SeveralParts { noun: what.noun(), word: what.word(), choices }),
        };
    }
    let context = Context { caller: Caller::Shell, state, project: Some(project), conversation };
    let receipt = deliver(selection, request, &context)?;
    if request.destination == Destination::StandardOutput {
        for warning in receipt.warnings {
            cli::log(warning);
        }
    } else {
        cli::log(receipt.report(usize::MAX));
    }
    Ok(())
}

fn read_answer() -> Result<Conversation, Error> {
    let too_large = || FileError::new("read", "standard input".as_ref(), "larger than 64 MiB");
    Ok(Conversation::of_answer(cli::read_input(MAX_INPUT_BYTES)?.ok_or_else(too_large)?))
}

fn read_session(state: &Path, project: &Path) -> Result<Conversation, Error> {
    let session = match disk::inherited_session_file() {
        Some(path) => SessionFile::open(path.clone()).ok_or_else(|| {
            FileError::new("read", &path, "ZOT_SESSION_FILE names no zot session")
        })?,
        None => locate::nearest(state, project)
            .inspect(|session| cli::log(format_args!("session: {}", session.path.display())))
            .ok_or_else(|| Error::nothing("this folder has no zot session"))?,
    };
    Ok(Conversation::of_file(session, state)?)
}
