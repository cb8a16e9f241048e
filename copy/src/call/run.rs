//! Takes apart the text that zot stores for a command that ran:
//!
//! ```text
//! $ COMMAND
//!
//! OUTPUT
//! ... [truncated at 2000 lines]
//!
//! [exit 3] (full output: /tmp/zot-bash-1.log)  Took 0.1s
//! ```
//!
//! We call the first part the *echo* and the last line the *footer*. A command that printed nothing
//! has one blank line between those two.

use super::{Shell, ToolOutput};

/// What a command did.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// What it printed, with any escape sequences.
    pub output: String,
    /// `exit 3` or `stopped`, unless it succeeded.
    pub failure: Option<String>,
    /// Whether zot kept only the start of the output.
    pub is_cut: bool,
    /// The file in which zot then saved more of the output.
    pub log: Option<String>,
    /// Whether we cannot tell where the echo ends. That is so if the model asked for a command with
    /// blank lines, and another extension replaced it.
    pub is_in_doubt: bool,
}

impl Run {
    pub fn status(&self) -> &str {
        self.failure.as_deref().unwrap_or("exit 0")
    }

    /// Gives the command that really ran, and what it did. Another extension may have changed the
    /// command from what the model `asked`. Gives `None` if nothing ran.
    pub(super) fn parse<'a>(stored: &'a ToolOutput, asked: &str) -> Option<(&'a str, Self)> {
        let text = [Shell::Bash, Shell::PowerShell]
            .iter()
            .find_map(|shell| stored.text.strip_prefix(shell.echo_prefix()))?;
        let (body, footer) = text.split_at(text.rfind("\n[exit ")? + 1);
        let (status, rest) = footer.strip_prefix("[exit ")?.split_once(']')?;
        let failure = match status.parse::<i64>().ok()? {
            0 if !stored.is_error => None,
            // A command that was killed has -1. One that was cancelled just as it ended has 0.
            -1 | 0 => Some("stopped".into()),
            status => Some(format!("exit {status}")),
        };
        let log = rest.strip_prefix(" (full output: ").and_then(|rest| rest.rsplit_once(")  Took"));

        // The echo ends at the first blank line that is not a part of what was asked.
        let first_blank = body.find("\n\n")?;
        let asked_at = body.find(asked).filter(|&start| start <= first_blank);
        let asked_end = asked_at.map_or(0, |start| start + asked.len());
        let (echo, after_echo) = body.split_at(asked_end + body[asked_end..].find("\n\n")?);

        let mut output = after_echo.strip_prefix("\n\n")?;
        output = output.strip_suffix("\n\n").unwrap_or(output);
        let mut is_cut = false;
        while let Some((before, last)) = output.rsplit_once('\n')
            && last.starts_with("... [truncated at ")
        {
            output = before;
            is_cut = true;
        }
        let run = Self {
            output: output.into(),
            failure,
            is_cut,
            log: log.map(|(path, _)| path.into()),
            is_in_doubt: asked_at.is_none() && asked.trim().contains("\n\n"),
        };
        Some((echo.trim_matches('\n'), run))
    }
}
