//! A tool call, with what became of it.

mod diff;
mod run;

use serde_json::Value;

pub use self::diff::StoredDiff;
pub use self::run::Run;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool: Tool,
    /// The one argument that we keep: a command, a path, `glob`'s pattern or a skill's name. Any
    /// other argument could hold a file's text or a secret.
    pub subject: String,
    pub result: CallResult,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Shell(Shell),
    Edit,
    Read,
    Write,
    Other { name: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Bash,
    PowerShell,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallResult {
    /// The tool is still at work, zot was stopped first, or the provider ran the tool.
    Missing,
    /// The tool reported an error, or the user or another extension refused the call.
    Failed,
    Done,
    /// An edit as it was read. No format writes this, and an export turns it into `Changed`.
    Edited(StoredDiff),
    /// The lines that an edit changed, as an export may show them.
    Changed(String),
    /// A command ran, whatever its exit status.
    Ran(Run),
}

/// A tool's result as zot stores it.
pub struct ToolOutput {
    pub text: String,
    pub is_error: bool,
}

impl Shell {
    /// The language for a code block with one of this shell's commands.
    pub fn language(self) -> &'static str {
        match self {
            Self::Bash => "sh",
            Self::PowerShell => "powershell",
        }
    }

    /// What zot writes before a command when it echoes it.
    pub fn echo_prefix(self) -> &'static str {
        match self {
            Self::Bash => "$ ",
            Self::PowerShell => "PS> ",
        }
    }
}

impl Call {
    /// A call of the model's to the tool `name`.
    pub fn new(name: &str, arguments: &Value, output: Option<&ToolOutput>) -> Self {
        let (tool, subject_key) = match name {
            "bash" => (Tool::Shell(Shell::Bash), "command"),
            "powershell" => (Tool::Shell(Shell::PowerShell), "command"),
            "edit" => (Tool::Edit, "path"),
            "read" => (Tool::Read, "path"),
            "write" => (Tool::Write, "path"),
            "glob" => (Tool::Other { name: name.into() }, "pattern"),
            "skill" => (Tool::Other { name: name.into() }, "name"),
            _ => (Tool::Other { name: name.into() }, "path"),
        };
        let mut subject = arguments[subject_key].as_str().unwrap_or("");
        let result = match (&tool, output) {
            (_, None) => CallResult::Missing,
            (Tool::Shell(_), Some(output))
                if let Some((command, run)) = Run::parse(output, subject) =>
            {
                subject = command;
                CallResult::Ran(run)
            }
            (_, Some(output)) if output.is_error => CallResult::Failed,
            (Tool::Edit, Some(output)) => {
                CallResult::Edited(StoredDiff::new(&output.text, arguments))
            }
            _ => CallResult::Done,
        };
        Self { tool, subject: subject.into(), result }
    }

    /// A command that the user ran with `!`, from the `text` of its row. That has the form of the
    /// `bash` tool's result, with a last line of its own if the user cancelled the command.
    pub fn of_user(text: String) -> Self {
        let output = ToolOutput { is_error: text.ends_with("\n[cancelled]"), text };
        Self::new("bash", &Value::Null, Some(&output))
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.result, CallResult::Failed | CallResult::Ran(Run { failure: Some(_), .. }))
    }

    /// What an export says before the subject.
    pub fn verb(&self) -> &'static str {
        let (done, tried) = match self.tool {
            Tool::Shell(_) => ("Ran", "Tried to run"),
            Tool::Edit => ("Edited", "Tried to edit"),
            Tool::Read => ("Read", "Tried to read"),
            Tool::Write => ("Wrote", "Tried to write"),
            Tool::Other { .. } => ("Called", "Tried to call"),
        };
        if matches!(self.result, CallResult::Missing | CallResult::Failed) { tried } else { done }
    }

    /// What an export says after the subject, if there is something to say.
    pub fn status(&self) -> Option<&str> {
        match &self.result {
            CallResult::Missing => Some("no result"),
            CallResult::Failed => Some("failed or refused"),
            CallResult::Done | CallResult::Edited(_) | CallResult::Changed(_) => None,
            CallResult::Ran(run) => Some(run.status()),
        }
    }
}
