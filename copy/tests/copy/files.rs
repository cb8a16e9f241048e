use std::fs;
use std::process::Stdio;

use fake_zot::Sandbox;
use serde_json::json;

use crate::session::{Session, text, write_session};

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
fn writers_at_the_same_moment_each_get_a_default_name_of_their_own() -> std::io::Result<()> {
    const WRITERS: usize = 12;
    let sandbox = Sandbox::default();
    let answer = sandbox.write("home/answer.md", "word ".repeat(800_000));
    let mut writers = Vec::new();
    for _ in 0..WRITERS {
        let mut command = sandbox.command(crate::PROGRAM);
        command.args(["--stdin", "--force", "file", "out/"]).stdin(fs::File::open(&answer)?);
        writers.push(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?);
    }
    for writer in writers {
        let output = writer.wait_with_output()?;
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(fs::read_dir(sandbox.path("project/out"))?.count(), WRITERS);
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_broken_link_in_place_of_the_folder_is_not_taken_for_the_file() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    std::os::unix::fs::symlink("missing", sandbox.path("project/out"))?;
    for line in ["/copy file out/a.md", "/copy file out/"] {
        let reply = session.zot.command(line).text();
        assert!(reply.starts_with("error: cannot write"), "{reply}");
    }
    Ok(())
}

/// After `/new`, zot's events have the new session's id and the earlier session's alias.
#[test]
fn the_default_name_has_the_alias_of_the_sessions_file() {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    write_session(&sandbox, "#/named-shy-owl.jsonl", "shy-owl", &[text("assistant", "New.")]);
    session.zot.send(&json!({"type": "event", "event": "session_start", "session_id": "shy-owl", "session_alias": "calm-fox"}));
    let reply = session.zot.command("/copy file").text();
    assert!(reply.contains(" to shy-owl-"), "{reply}");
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
            .ends_with("a.md exists; add --force to replace it, or --append")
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
    assert!(reply.ends_with("end.md") && reply.chars().count() == 73, "{reply}");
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

#[test]
fn a_paths_ending_gives_the_format_and_a_word_after_the_path_is_asked_about() {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    for words in ["file a.html", "file a.jira", "md file b.html", "file \"out.md jira\""] {
        session.zot.command(&format!("/copy {words}"));
    }
    assert!(sandbox.read("project/a.html").contains("<strong>Hi</strong>"));
    let read = |name| sandbox.read(&format!("project/{name}"));
    assert_eq!(["a.jira", "b.html", "out.md jira"].map(read), ["*Hi*", "**Hi**", "**Hi**"]);
    assert_eq!(
        session.zot.command("/copy file new.md jira").text(),
        "error: \"jira\" goes before `file`; for a file named \"new.md jira\", write it in quotes"
    );
    assert!(!sandbox.path("project/new.md jira").exists());
}

#[test]
fn appending_leaves_one_blank_line() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("hi", "A\nB");
    session.zot.command("/copy --append file new.md");
    assert_eq!(sandbox.read("project/new.md"), "A\nB");
    for (old, added) in [
        ("", "A\nB"),
        ("\u{feff}", "A\nB"),
        ("x", "\n\nA\nB"),
        ("x\n", "\nA\nB"),
        ("x\n\n", "A\nB"),
        ("x\r\n", "\r\nA\r\nB"),
    ] {
        sandbox.write("project/log.md", old);
        let reply = session.zot.command("/copy file log.md --append").text();
        assert!(reply.starts_with("appended the last answer (3 bytes) to"), "{reply}");
        assert_eq!(sandbox.read("project/log.md"), [old, added].concat());
    }
    sandbox.write("project/utf-16.md", b"\xff\xfex\0");
    assert!(
        session
            .zot
            .command("/copy --append file utf-16.md")
            .text()
            .ends_with("it is not UTF-8 text")
    );
}

#[test]
fn a_replaced_file_keeps_its_hard_links() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut session = answered(&sandbox);
    fs::hard_link(sandbox.write("project/a.md", ""), sandbox.path("project/b.md"))?;
    for old in ["old", "something longer"] {
        sandbox.write("project/a.md", old);
        session.zot.command("/copy --force file a.md");
        assert_eq!([sandbox.read("project/a.md"), sandbox.read("project/b.md")], ["**Hi**"; 2]);
    }
    Ok(())
}

#[cfg(unix)]
#[test]
fn only_a_plain_file_is_replaced() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let answer = sandbox.write("answer", "new");
    let log = sandbox.write("project/log", "old");
    std::os::unix::fs::symlink("/dev/stdout", sandbox.path("project/output"))?;
    std::os::unix::fs::symlink("log", sandbox.path("project/link"))?;
    assert!(
        std::process::Command::new("mkfifo").arg(sandbox.path("project/pipe")).status()?.success()
    );
    let force = |path: &str| -> std::io::Result<String> {
        let mut command = sandbox.command(crate::PROGRAM);
        command
            .stdin(fs::File::open(&answer)?)
            .stdout(fs::File::options().append(true).open(&log)?);
        let output = command.args(["--stdin", "--force", "file", path]).output()?;
        Ok(String::from_utf8_lossy(&output.stderr).into())
    };
    for path in ["/dev/stdout", "/dev/fd/1", "output", "pipe"] {
        assert!(force(path)?.ends_with("it is not a plain file\n"), "{path}");
        assert_eq!(sandbox.read("project/log"), "old");
    }
    assert_eq!(force("link")?, "wrote the last answer (3 bytes) to link: \"new\"\n");
    assert_eq!(sandbox.read("project/log"), "new");
    assert!(sandbox.path("project/link").is_symlink());
    Ok(())
}

#[test]
fn the_draft_of_a_killed_writer_goes_with_the_next_write_in_its_folder() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut child =
        sandbox.command(crate::PROGRAM).arg("--version").stdout(Stdio::null()).spawn()?;
    child.wait()?;
    let [dead, living] =
        [child.id(), std::process::id()].map(|id| format!(".draft-zot-{id}-AbCdEf"));
    drop(child);
    let files =
        [&dead, &living, ".draft-readme"].map(|name| sandbox.write(&format!("project/{name}"), ""));
    answered(&sandbox).zot.command("/copy file a.md");
    assert_eq!(files.map(|file| file.exists()), [false, true, true]);
    Ok(())
}
