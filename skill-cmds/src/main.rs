//! SKILL.md skills as short slash commands, as a zot extension and a shell tool.

mod alias;
mod catalog;
mod config;
mod discovery;
mod frontmatter;
mod prompt;
mod report;
mod request;
mod shell;
mod zot;

fn main() -> std::process::ExitCode {
    if shared_protocol::started_by_zot() {
        shared_protocol::serve(zot::SkillCmds::default())
    } else {
        shell::run()
    }
}
