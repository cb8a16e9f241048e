//! Project notes for the user and the model, as a zot extension and a shell tool.

mod browser;
mod change;
mod error;
mod for_model;
mod listing;
mod notebook;
mod request;
mod row;
mod search;
mod shell;
mod store;
mod zot;

fn main() -> std::process::ExitCode {
    if shared_protocol::started_by_zot() {
        shared_protocol::serve(zot::Scratchpad::default())
    } else {
        shell::run()
    }
}
