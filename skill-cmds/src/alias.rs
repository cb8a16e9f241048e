//! What a command may be called.

/// zot runs these itself. `mcp` it would hand over to us, and `skill-cmds` is our own.
const RESERVED: &[&str] = &[
    "btw",
    "cd",
    "clear",
    "compact",
    "exit",
    "help",
    "jail",
    "jump",
    "llama",
    "login",
    "logout",
    "mcp",
    "model",
    "new",
    "reasoning",
    "reload-ext",
    "session",
    "sessions",
    "settings",
    "skill-cmds",
    "skills",
    "study",
    "swarm",
    "telegram",
    "tg",
    "unjail",
    "wip",
];

const MOST_CHARS: usize = 128;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("no typeable name: a command is 1 to {MOST_CHARS} ASCII letters, digits, - and _")]
    Untypeable,
    #[error("/{0} is built-in")]
    BuiltIn(String),
}

/// `alias` in the one letter case that we register, since zot ignores case.
pub fn usable(alias: &str) -> Result<String, Unusable> {
    let typeable = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if !(1..=MOST_CHARS).contains(&alias.len()) || !alias.bytes().all(typeable) {
        return Err(Unusable::Untypeable);
    }
    let alias = alias.to_ascii_lowercase();
    if RESERVED.contains(&alias.as_str()) { Err(Unusable::BuiltIn(alias)) } else { Ok(alias) }
}

/// zot's rule for names that it derives.
pub fn kebab(text: &str) -> String {
    // Go lowers each character to exactly one.
    let lower = text.chars().filter_map(|c| c.to_lowercase().next());
    let mut name = String::with_capacity(text.len());
    for c in lower {
        if c.is_ascii_alphanumeric() {
            name.push(c);
        } else if !name.is_empty() && !name.ends_with('-') {
            name.push('-');
        }
    }
    name.truncate(name.trim_end_matches('-').len());
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kebab_follows_zot() {
        assert_eq!(kebab("  Über_Code  Review! "), "ber-code-review");
        assert_eq!(kebab("İstanbul"), "istanbul");
        assert_eq!(kebab("雪"), "");
    }
}
