//! Project notes for the user and the model, as a zot extension and a shell tool.
//!
//! `zot` and `shell` turn what they are given into a `request`, which `session` carries out on the
//! `store`. `notebook`, `change` and `restore` hold the logic, as plain values.

mod buffer;
mod change;
mod error;
mod for_model;
mod listing;
mod note_text;
mod notebook;
mod notice;
mod report;
mod request;
mod restore;
mod row;
mod search;
mod selection;
mod session;
mod shell;
mod store;
mod verb;
mod zot;

fn main() -> std::process::ExitCode {
    if extension_kit::started_by_zot() {
        extension_kit::serve(zot::Scratchpad::new())
    } else {
        shell::main()
    }
}
