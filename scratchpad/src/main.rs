//! Project notes for the user and the model, as a zot extension and a shell tool.
//!
//! `ui` reads what zot or the shell asks for, and `run` opens the `store` for it. `notes`, `search`
//! and `for_model` hold the rules, and read only the clock and the time zone.

mod error;
mod for_model;
mod notes;
mod run;
mod search;
mod settings;
mod store;
mod ui;

fn main() -> std::process::ExitCode {
    if extension_kit::started_by_zot() {
        extension_kit::serve(ui::zot::Scratchpad::new())
    } else {
        ui::shell::main()
    }
}
