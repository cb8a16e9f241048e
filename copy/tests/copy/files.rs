use std::fs;

use fake_zot::Sandbox;
use serde_json::json;

use crate::session::Session;

fn answered(sandbox: &Sandbox) -> Session<'_> {
    let mut session = Session::start(sandbox);
    session.exchange("hi", "**Hi**");
    session
}

#[test]
fn default_names_hold_alias_time_and_format_and_never_collide() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    for words in ["file", "--force file", "file", "J file", "html file", "text file"] {
        session.zot.command(&format!("/copy {words}"));
    }
    let names: Vec<_> = fs::read_dir(sandbox.path("project"))?
        .flatten()
        .map(|entry| entry.file_name().display().to_string())
        .collect();
    let mut extensions: Vec<_> = names.iter().filter_map(|name| name.rsplit('.').next()).collect();
    extensions.sort_unstable();
    assert_eq!(extensions, ["html", "jira", "md", "md", "md", "txt"]);
    for name in &names {
        assert!(
            jiff::civil::DateTime::strptime("calm-fox-%d-%b-%Y-%H-%M-%S", &name[..29]).is_ok(),
            "{name}"
        );
    }
    Ok(())
}

#[test]
fn a_file_is_replaced_only_by_force() {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    sandbox.write("project/a.md", "mine");
    assert!(
        session
            .zot
            .command("/copy file a.md")
            .text()
            .ends_with("a.md exists; add --force to replace it")
    );
    assert_eq!(sandbox.read("project/a.md"), "mine");
    assert!(
        session
            .zot
            .command("/copy jira file a.md --force")
            .text()
            .starts_with("wrote the last answer as Jira (4 bytes) to")
    );
    assert_eq!(sandbox.read("project/a.md"), "*Hi*");
}

#[test]
fn home_quotes_spaces_new_folders_and_cd_all_work() {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    session.zot.command("/copy file \"~/new folder/a  b.md\"");
    assert_eq!(sandbox.read("home/new folder/a  b.md"), "**Hi**");
    assert!(session.zot.command("/copy file out/").text().contains("calm-fox-"));
    session.event("unknown", json!({"cwd": sandbox.path("home")}));
    let reply = session.zot.command(&format!("/copy file {}/end.md", "deep/".repeat(20))).text();
    assert!(
        reply.ends_with("end.md") && reply.lines().all(|line| line.chars().count() <= 73),
        "{reply}"
    );
    assert!(sandbox.path("home/deep").is_dir());
}

#[test]
fn a_failed_write_names_its_cause_and_a_deleted_project_stays_deleted() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    sandbox.write("project/file", "");
    assert!(
        session.zot.command("/copy file file/below.md").text().starts_with("error: cannot write")
    );
    fs::remove_dir_all(sandbox.path("project"))?;
    assert!(session.zot.command("/copy file").text().ends_with("the folder no longer exists"));
    assert!(!sandbox.path("project").exists());
    Ok(())
}
