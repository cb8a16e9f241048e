//! What each verb does, for zot, the panel and the shell alike.

use extension_kit::Failure;

use crate::catalog::Catalog;
use crate::verb::{Switch, Verb};
use crate::{choose, config, prompt, report, words};

/// Gives the reply, and leaves `catalog` as it is under the new settings.
pub fn run(verb: Verb, catalog: &mut Catalog, session_id: Option<&str>) -> Result<String, Failure> {
    let changes = match verb {
        Verb::Enable(text) => choose::enable(catalog, &text.words.join(" "))?,
        Verb::Disable(text) => choose::disable(catalog, &text.words.join(" "))?,
        Verb::Reset(text) => choose::reset(catalog, &text.words.join(" "))?,
        Verb::Unmarked(Switch { on }) => {
            catalog.apply(config::save_switch(&catalog.places.state, "unmarked", on)?);
            return Ok(report::switched(catalog, "unmarked", on));
        }
        Verb::Namespace(Switch { on }) => {
            catalog.apply(config::save_switch(&catalog.places.state, "namespace_cmds", on)?);
            return Ok(report::switched(catalog, "namespace", on));
        }
        Verb::Show => return Ok(report::summary(catalog)),
        Verb::List { words, .. } => return Ok(report::list(catalog, &words.join(" "))),
        Verb::Reload => return Ok(format!("reloaded: {}", report::commands(catalog))),
        Verb::Why(name) => {
            let entries = choose::all_named(catalog, &name.words.join(" "))?;
            return Ok(entries.into_iter().map(report::why).collect::<Vec<_>>().join("\n"));
        }
        Verb::Prompt(text) => {
            let text = text.words.join(" ");
            let is_name = !catalog.named(&text).is_empty();
            let (name, typed) = if is_name { (text.clone(), "") } else { words::first(&text) };
            let entry = choose::one_named(catalog, &name, |entry| entry.command.is_ok())?;
            return Ok(prompt::build(catalog, entry, typed, session_id)?);
        }
    };
    catalog.apply(config::save_choices(&catalog.places.state, &changes)?);
    Ok(changes.iter().map(|change| report::chosen(catalog, change)).collect::<Vec<_>>().join("\n"))
}
