//! Skills, Claude Code's plugins and other agents' commands as slash commands: a zot extension
//! and a shell tool.

mod alias;
mod catalog;
mod choose;
mod config;
mod discovery;
mod frontmatter;
mod model;
mod parallel;
mod places;
mod prompt;
mod report;
mod shell;
mod skill;
mod verb;
mod words;
mod zot;

fn main() -> std::process::ExitCode {
    if extension_kit::started_by_zot() {
        extension_kit::serve(zot::SkillCmds::default())
    } else {
        shell::main()
    }
}
