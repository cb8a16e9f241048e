//! Several commands on one line. In `/tdd /review fix the cart`, zot runs `/tdd` and hands us the
//! rest. As in Claude Code, `/review` is a second skill to follow, and not an argument.

use extension_kit::cli::first_word;

use crate::catalog::{Catalog, Entry};

pub(super) struct Chain<'a> {
    /// The commands that directly follow the first.
    pub followers: Vec<Entry<'a>>,
    /// What was typed after them.
    pub arguments: &'a str,
}

impl<'a> Chain<'a> {
    /// Reads what was `typed` after the first command. The first word that is no command ends the
    /// chain, so a path such as `/tmp` stays an argument, and so does every word after it.
    pub fn read(catalog: &'a Catalog, typed: &'a str) -> Self {
        let mut chain = Self { followers: Vec::new(), arguments: typed };
        loop {
            let (word, rest) = first_word(chain.arguments);
            let Some(entry) = word.strip_prefix('/').and_then(|name| find(catalog, name)) else {
                return chain;
            };
            chain.followers.push(entry);
            chain.arguments = rest;
        }
    }
}

/// The entry that `/name` runs. In this place Claude Code's spelling `/plugin:name` works too.
fn find<'a>(catalog: &'a Catalog, name: &str) -> Option<Entry<'a>> {
    let is_called_so =
        |entry: &Entry| name.contains(':') && entry.skill.name == name && entry.command.is_ok();
    catalog.with_command(name).or_else(|| catalog.entries().find(is_called_so))
}
