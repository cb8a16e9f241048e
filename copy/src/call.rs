//! A tool call of the model's, with what became of it.

use extension_kit::screen;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub tool: Tool,
    /// A command, a path, or another tool's name with the path or pattern that it got.
    pub subject: String,
    pub result: CallResult,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Command { language: &'static str },
    Edit,
    Read,
    Write,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallResult {
    /// The tool is still at work, zot was stopped first, or the provider ran the tool.
    Missing,
    /// Also a call that the user or a guard refused.
    Failed,
    Done,
    Diff(String),
    Ran(Run),
}

/// What a command did.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub output: String,
    /// `exit 3` or `stopped`, unless it succeeded.
    pub failure: Option<String>,
    /// Whether zot kept only the start of the output.
    pub is_cut: bool,
    /// Where zot then saved more of it.
    pub log: Option<String>,
    /// A guard replaced a command with blank lines, so its end cannot be told from the output.
    pub is_in_doubt: bool,
}

/// A result as zot stores it.
pub struct ToolOutput {
    pub text: String,
    pub is_error: bool,
}

impl Call {
    pub fn new(tool: &str, arguments: &Value, output: Option<&ToolOutput>) -> Self {
        // Any other argument could hold a file's text or a secret.
        let argument = |name| arguments[name].as_str().unwrap_or("");
        let (kind, subject) = match tool {
            "bash" => (Tool::Command { language: "sh" }, argument("command")),
            "powershell" => (Tool::Command { language: "powershell" }, argument("command")),
            "edit" => (Tool::Edit, argument("path")),
            "read" => (Tool::Read, argument("path")),
            "write" => (Tool::Write, argument("path")),
            "glob" => (Tool::Other, argument("pattern")),
            "skill" => (Tool::Other, argument("name")),
            _ => (Tool::Other, argument("path")),
        };
        let mut subject = match kind {
            Tool::Command { .. } => subject.into(),
            Tool::Other => screen::one_line(format!("{tool} {subject}").trim_end()),
            _ => screen::one_line(subject),
        };
        let result = match (kind, output) {
            (_, None) => CallResult::Missing,
            (Tool::Command { .. }, Some(output))
                if let Some((command, run)) = Run::parse(output, &subject) =>
            {
                subject = command.into();
                CallResult::Ran(run)
            }
            (_, Some(output)) if output.is_error => CallResult::Failed,
            (Tool::Edit, Some(output)) => CallResult::Diff(diff(&output.text, arguments)),
            _ => CallResult::Done,
        };
        Self { tool: kind, subject, result }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.result, CallResult::Failed | CallResult::Ran(Run { failure: Some(_), .. }))
    }

    /// The words before and after the subject.
    pub fn caption(&self) -> (&'static str, String) {
        let (done, tried) = match self.tool {
            Tool::Command { .. } => ("Ran", "Tried to run"),
            Tool::Edit => ("Edited", "Tried to edit"),
            Tool::Read => ("Read", "Tried to read"),
            Tool::Write => ("Wrote", "Tried to write"),
            Tool::Other => ("Called", "Tried to call"),
        };
        match &self.result {
            CallResult::Missing => (tried, " (no result)".into()),
            CallResult::Failed => (tried, " (failed or refused)".into()),
            CallResult::Done | CallResult::Diff(_) => (done, String::new()),
            CallResult::Ran(run) => (done, format!(" ({})", run.status())),
        }
    }
}

impl Run {
    pub fn status(&self) -> &str {
        self.failure.as_deref().unwrap_or("exit 0")
    }

    /// Gives the command too: zot echoes what really ran, which a guard may have changed from what
    /// the model `asked`. `None` unless it ran.
    ///
    /// zot writes `$ COMMAND`, a blank line, any output and a blank line, and `[exit N]  Took …`.
    fn parse<'a>(stored: &'a ToolOutput, asked: &str) -> Option<(&'a str, Self)> {
        let text = stored.text.strip_prefix("$ ").or_else(|| stored.text.strip_prefix("PS> "))?;
        let (body, footer) = text.split_at(text.rfind("\n[exit ")? + 1);
        let (status, rest) = footer.strip_prefix("[exit ")?.split_once(']')?;
        let failure = match status.parse::<i64>().ok()? {
            0 if !stored.is_error => None,
            -1 | 0 => Some("stopped".into()),
            status => Some(format!("exit {status}")),
        };
        let log = rest.strip_prefix(" (full output: ").and_then(|rest| rest.rsplit_once(")  Took"));

        // The echo ends at the first blank line that is not a part of what was asked.
        let first_blank = body.find("\n\n")?;
        let asked_at = body.find(asked).filter(|&start| start <= first_blank);
        let asked_end = asked_at.map_or(0, |start| start + asked.len());
        let end = asked_end + body[asked_end..].find("\n\n")?;

        let mut output = body[end + 2..].strip_suffix("\n\n").unwrap_or(&body[end + 2..]);
        let mut is_cut = false;
        while let Some((before, last)) = output.rsplit_once('\n')
            && last.starts_with("... [truncated at ")
        {
            (output, is_cut) = (before, true);
        }
        let run = Self {
            output: output.into(),
            failure,
            is_cut,
            log: log.map(|(path, _)| path.into()),
            is_in_doubt: asked_at.is_none() && asked.trim().contains("\n\n"),
        };
        Some((body[..end].trim_matches('\n'), run))
    }
}

/// zot's diff of an edit, with one `...` between two hunks.
fn diff(stored: &str, arguments: &Value) -> String {
    let mut lines: Vec<String> = Vec::new();
    if stored.contains("\r\n") {
        // zot takes every line of a CRLF file for changed, so its diff holds the whole file.
        for edit in arguments["edits"].as_array().into_iter().flatten() {
            for (sign, key) in [('-', "oldText"), ('+', "newText")] {
                let text = edit[key].as_str().unwrap_or("");
                lines.extend(text.lines().map(|line| format!("{sign}{line}")));
            }
            lines.push("...".into());
        }
    } else {
        lines.extend(stored.lines().map(String::from));
    }
    lines.dedup_by(|line, before| line == "..." && before == "...");
    while lines.pop_if(|last| last == "..." || last.trim().is_empty()).is_some() {}
    lines.join("\n")
}
