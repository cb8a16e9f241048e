//! Selects a shell command, its output or both. The user's own `!` commands count like the model's.

use extension_kit::screen;

use super::Search;
use crate::call::{Call, CallResult, Run, Shell, Tool};
use crate::choices::Choice;
use crate::document::{Code, Part};
use crate::error::Error;
use crate::escapes;
use crate::request::What;
use crate::session::{Calls, Entry};

/// A command that really ran.
struct RanCommand {
    shell: Shell,
    text: String,
    run: Run,
}

impl RanCommand {
    fn of(call: Call) -> Option<Self> {
        match call {
            Call { tool: Tool::Shell(shell), subject, result: CallResult::Ran(run) } => {
                Some(Self { shell, text: subject, run })
            }
            _ => None,
        }
    }

    fn as_code(&self) -> Part {
        Part::Code(Code { language: self.shell.language().into(), body: self.text.clone() })
    }

    /// The command and its `output` as a terminal shows them, and how it failed if it did.
    fn with_output(&self, output: &str) -> String {
        let mut lines = [self.shell.echo_prefix(), &self.text].concat();
        if !output.is_empty() {
            lines.extend(["\n", output]);
        }
        if let Some(failure) = &self.run.failure {
            lines.extend(["\n[", failure, "]"]);
        }
        lines
    }
}

impl Search<'_> {
    pub(super) fn command(&mut self) -> Result<(), Error> {
        if self.conversation.lacks_file() {
            return Err(self.nothing("there is no session file, which alone has the commands"));
        }
        let mut has_skipped = false;
        let command = self.nth("command", |entry| {
            let Entry::Call(call @ Call { tool: Tool::Shell(_), .. }) = entry else { return None };
            let command = RanCommand::of(call);
            has_skipped |= command.is_none();
            command
        })?;
        if has_skipped && self.request.nth() == 1 {
            self.selection.hint = Some("a newer command did not run, or has not ended".into());
        }
        let run = &command.run;
        if let Some(failure) = &run.failure {
            self.warn(format!("the command failed ({failure})"));
        }
        if run.is_in_doubt {
            self.warn("another extension rewrote it, so where the command ends is uncertain");
        }
        if self.request.what == What::Command {
            self.selection.parts.push(command.as_code());
            return Ok(());
        }

        if run.is_cut {
            let more = run.log.as_ref().map(|log| format!(", and saved more in {log}"));
            self.warn(format!("zot cut the output{}", more.unwrap_or_default()));
        }
        let output = escapes::plain_output(&run.output);
        let body = if self.request.what == What::CommandAndOutput {
            self.selection.label += " with its output";
            command.with_output(&output)
        } else if output.is_empty() {
            let start = screen::fit(&command.text, 30);
            return Err(Error::nothing(format!("`{start}` printed nothing ({})", run.status())));
        } else {
            self.selection.label.insert_str(0, "the output of ");
            output
        };
        self.selection.parts.push(Part::Code(Code { language: String::new(), body }));
        Ok(())
    }

    /// Adds the commands that led to the answer to the choices. Each has the number that `cmd N`
    /// would ask for, so the commands after the answer must be counted too.
    pub(super) fn offer_commands(&mut self) -> Result<(), Error> {
        let mut entries = self.conversation.entries(Calls::OfModelAndUser);
        let mut answers = 0;
        let mut commands = 0;
        while let Some(entry) = entries.older()? {
            let is_before_answer = answers >= self.request.nth();
            match entry {
                Entry::Prompt(_) if is_before_answer => break,
                Entry::ModelText(text) if text.ending.is_answer() => answers += 1,
                Entry::Call(call) => {
                    let Some(command) = RanCommand::of(call) else { continue };
                    commands += 1;
                    if is_before_answer {
                        self.selection.choices.push(Choice {
                            what: What::Command,
                            number: commands.to_string(),
                            part: command.as_code(),
                            title: command.run.failure.unwrap_or_default(),
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
