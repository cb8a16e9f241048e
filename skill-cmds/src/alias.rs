//! What a command may be called.

use std::borrow::Cow;

const MAX_CHARS: usize = 128;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("no typeable name: a command is 1 to {MAX_CHARS} ASCII letters, digits, - and _")]
    Untypeable,
    #[error("/{0} is built-in")]
    BuiltIn(String),
    #[error("/{0} belongs to the {1} extension")]
    OfExtension(String, &'static str),
}

pub fn is_typeable(alias: &str) -> bool {
    let typeable = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    (1..=MAX_CHARS).contains(&alias.len()) && alias.bytes().all(typeable)
}

/// Checks that `alias` can be a command, and gives it in lower case, since zot ignores case.
/// `extensions` names the installed extensions of zot.
pub fn usable(mut alias: String, extensions: &[String]) -> Result<String, Unusable> {
    alias.make_ascii_lowercase();
    // If two extensions register one command, zot gives it to whichever starts first. We avoid that
    // race by leaving the commands of scratchpad and copy alone.
    let owner = match alias.as_str() {
        "note" | "notes" | "clear-notes" => "scratchpad",
        "copy" => "copy",
        _ if !is_typeable(&alias) => return Err(Unusable::Untypeable),
        // zot runs most of these itself and would never pass them on. It would let us take `mcp`,
        // which the user would then lose. `skill-cmds` is our own command.
        "btw" | "cd" | "clear" | "compact" | "exit" | "help" | "jail" | "jump" | "llama"
        | "login" | "logout" | "mcp" | "model" | "new" | "reasoning" | "reload-ext" | "session"
        | "sessions" | "settings" | "skill-cmds" | "skills" | "study" | "swarm" | "telegram"
        | "tg" | "unjail" | "wip" => return Err(Unusable::BuiltIn(alias)),
        _ => return Ok(alias),
    };
    let is_installed = extensions.iter().any(|name| name == owner);
    if is_installed { Err(Unusable::OfExtension(alias, owner)) } else { Ok(alias) }
}

/// Turns `résumé` into `resume`. Other scripts stay as they are.
pub fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // The ranges hold accented Latin letters, combining accents, and full-width forms.
    let is_latin = |c| matches!(c, 'À'..='ɏ' | '\u{300}'..='\u{36f}' | 'Ḁ'..='ỿ' | '！'..='～');
    let plain = |c| {
        deunicode::deunicode_char(c).filter(|_| is_latin(c)).map_or(c.to_string(), String::from)
    };
    text.chars().map(plain).collect::<String>().into()
}

/// `text` for comparing without regard to accents and letter case.
pub fn folded(text: &str) -> String {
    without_accents(text).to_lowercase()
}

/// The command for a name. It is empty if the name has no Latin letter or digit.
pub fn slug(name: &str) -> String {
    kebab(&without_accents(name))
}

/// As [`slug`], but spells other scripts in Latin letters.
pub fn romanised(name: &str) -> String {
    kebab(&deunicode::deunicode(name))
}

/// Turns `Code Review` into `code-review`, exactly as zot does when it names a skill by its path.
pub fn kebab(text: &str) -> String {
    let mut kebab = String::with_capacity(text.len());
    // zot is written in Go, which lowers each character to exactly one. Rust lowers `İ` to two.
    for c in text.chars().filter_map(|c| c.to_lowercase().next()) {
        if c.is_ascii_alphanumeric() {
            kebab.push(c);
        } else if !kebab.ends_with('-') {
            kebab.push('-');
        }
    }
    kebab.trim_matches('-').into()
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

    #[test]
    fn accents_fall_away_however_they_are_encoded() {
        for (name, command) in [
            ("résumé", "resume"),
            ("re\u{301}sume\u{301}", "resume"),
            ("Größe Łódź", "grosse-lodz"),
            ("kiểm tra", "kiem-tra"),
            ("雪", ""),
        ] {
            assert_eq!(slug(name), command);
        }
    }
}
