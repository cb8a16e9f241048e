//! zot's state folder, which zot does not tell an extension.

use std::env;
use std::path::PathBuf;

/// Where zot keeps sessions, settings, skills and extensions.
pub fn state_dir() -> PathBuf {
    locate(env::consts::OS, |name| {
        env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    })
}

fn locate(os: &str, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
    let platform = || match os {
        "macos" => Some(variable("HOME")?.join("Library").join("Application Support")),
        "windows" => variable("LOCALAPPDATA"),
        _ => Some(variable("HOME")?.join(".local").join("state")),
    };
    variable("ZOT_HOME")
        .or_else(|| Some(variable("XDG_STATE_HOME").or_else(platform)?.join("zot")))
        .unwrap_or_else(|| ".zot".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_folder_and_variables_win_on_all() {
        let cases: [(&str, &[&str], &str); 6] = [
            ("linux", &["HOME"], "HOME/.local/state/zot"),
            ("macos", &["HOME"], "HOME/Library/Application Support/zot"),
            ("windows", &["HOME", "LOCALAPPDATA"], "LOCALAPPDATA/zot"),
            ("macos", &["HOME", "XDG_STATE_HOME"], "XDG_STATE_HOME/zot"),
            ("windows", &["XDG_STATE_HOME", "ZOT_HOME"], "ZOT_HOME"),
            ("linux", &[], ".zot"),
        ];
        for (os, set, expected) in cases {
            assert_eq!(
                locate(os, |name| set.contains(&name).then(|| name.into())),
                PathBuf::from(expected)
            );
        }
    }
}
