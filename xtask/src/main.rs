//! Builds, packages and installs the extensions, one at a time.

mod bench;
mod bundle;
mod demo;
mod install;
mod leaf;
mod manual;
mod package;
mod publish;
mod replace;
mod sync;
mod uninstall;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Verb {
    Install(install::Install),
    Uninstall(uninstall::Uninstall),
    Package(package::Package),
    Publish(publish::Publish),
    /// Play a short conversation against the three extensions, in a temporary folder
    Demo,
    Bench(bench::Bench),
    /// Rewrite each extension's launcher and links after a change to the workspace
    Sync,
}

fn main() -> ExitCode {
    let outcome = match Verb::parse() {
        Verb::Install(verb) => verb.run(),
        Verb::Uninstall(verb) => verb.run(),
        Verb::Package(verb) => verb.run(),
        Verb::Publish(verb) => verb.run(),
        Verb::Demo => demo::run(),
        Verb::Bench(verb) => verb.run(),
        Verb::Sync => sync::run(),
    };
    extension_kit::cli::finish("xtask", outcome.map_err(|error| format!("{error:#}")))
}
