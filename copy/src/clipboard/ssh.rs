//! Whether the user sits at another machine.

use std::process::Command;
use std::{env, fs};

use super::process;

const VARIABLES: [&str; 3] = ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"];

/// In tmux our own environment only says where zot was started. The user may have attached from
/// somewhere else since, so there the client that was last typed in decides.
pub(super) fn is_in_use() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("TMUX")
        && let Ok(Some(environment)) = process::with_timeout(|| Ok(tmux_client_environment()))
    {
        let mut entries = environment.split(['\0', ' ']).filter_map(|entry| entry.split_once('='));
        return entries.any(|(name, value)| VARIABLES.contains(&name) && !value.is_empty());
    }
    VARIABLES.into_iter().any(is_set)
}

/// `None` where no client is attached.
fn tmux_client_environment() -> Option<String> {
    let output = |program, args: &[&str]| {
        let output = Command::new(program).args(args).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let id: u32 =
        output("tmux", &["display-message", "-p", "#{client_pid}"])?.trim().parse().ok()?;
    if cfg!(target_os = "macos") {
        return output("ps", &["-Eww", "-o", "command=", "-p", &id.to_string()]);
    }
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{id}/environ")).ok()?).into_owned())
}
