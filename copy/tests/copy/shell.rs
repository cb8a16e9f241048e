use std::fs::File;
use std::process::Command;
use std::time::SystemTime;

use fake_zot::Sandbox;

use crate::PROGRAM;
use crate::session::{folder_name, text, write_session};

/// Status, output and remarks.
fn run(command: &mut Command, words: &str) -> (i32, String, String) {
    let output = command.args(words.split(' ')).output().expect("the binary runs");
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
    (output.status.code().unwrap_or(-1), text(output.stdout), text(output.stderr))
}

fn piped(input: impl AsRef<[u8]>, words: &str) -> (i32, String, String) {
    let sandbox = Sandbox::default();
    run(
        sandbox
            .command(PROGRAM)
            .stdin(File::open(sandbox.write("input", input)).expect("the input")),
        words,
    )
}

#[test]
fn standard_input_converts_to_standard_output() {
    assert_eq!(
        piped("\u{feff}# A\r\n\r\n*b*\r\n", "jira --stdin file -"),
        (0, "h1. A\n\n_b_".into(), String::new())
    );
    assert_eq!(piped("```\na\n```\n```\nb\n```", "--stdin code 2 file -").1, "b");
    assert!(
        piped("```\na\n```\n```\nb\n```", "--stdin code file -")
            .2
            .contains("say which with `code K`\nanswer")
    );
    assert!(
        matches!(piped(b"\xff", "--stdin file -"), (1, _, error) if error.contains("invalid utf-8"))
    );
    assert_eq!([piped("", "pdf").0, piped("", "help").0], [2, 0]);
}

#[test]
fn the_source_is_the_named_session_or_the_newest_with_a_message() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    assert_eq!(
        run(&mut sandbox.command(PROGRAM), "file -").2,
        "zot-copy: nothing to copy: this folder has no zot session\n"
    );
    let old = write_session(&sandbox, "#/z.jsonl", "z", &[text("assistant", "Old.")]);
    File::options().append(true).open(&old)?.set_modified(SystemTime::UNIX_EPOCH)?;
    write_session(&sandbox, "#/new.jsonl", "new", &[text("assistant", "New.")]);
    write_session(&sandbox, "#/unused.jsonl", "unused", &[]);
    let (_, answer, remark) = run(&mut sandbox.command(PROGRAM), "file -");
    assert!(answer == "New." && remark.ends_with("new.jsonl\n"), "{remark}");
    assert_eq!(run(sandbox.command(PROGRAM).env("ZOT_SESSION_FILE", old), "file -").1, "Old.");
    assert_eq!(run(sandbox.command(PROGRAM).env("ZOT_SESSION_FILE", "missing"), "file -").0, 1);
    Ok(())
}

#[test]
fn a_subfolder_finds_the_session_up_to_the_root_of_its_repository() {
    let sandbox = Sandbox::default();
    write_session(&sandbox, "#/a.jsonl", "a", &[text("assistant", "Found.")]);
    sandbox.write("project/src/deep/a.rs", "");
    let from_below =
        |words| run(sandbox.command(PROGRAM).current_dir(sandbox.path("project/src/deep")), words);
    assert_eq!(from_below("file -").0, 1, "there is no repository");
    sandbox.write("project/.git/HEAD", "");
    assert_eq!(from_below("file -").1, "Found.");
    from_below("all file a.html");
    assert!(sandbox.read("project/src/deep/a.html").contains("<p>project · "));
    sandbox.write("project/src/.git/HEAD", "");
    assert_eq!(from_below("file -").0, 1, "the session lies above this repository");
}

#[cfg(unix)]
#[test]
fn a_subfolder_finds_a_session_that_was_started_through_a_link() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/src/a.rs", "");
    let link = sandbox.path("link");
    std::os::unix::fs::symlink(sandbox.path("project"), &link)?;
    write_session(
        &sandbox,
        &format!("{}/a.jsonl", folder_name(&link)),
        "a",
        &[text("assistant", "A.")],
    );
    let below = link.join("src");
    assert_eq!(
        run(sandbox.command(PROGRAM).current_dir(&below).env("PWD", &below), "file -").1,
        "A."
    );
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_utf_8() -> std::io::Result<()> {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::default();
    write_session(&sandbox, "#/a.jsonl", "a", &[text("assistant", "A.")]);
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.md");
    assert!(sandbox.command(PROGRAM).arg("file").arg(name).output()?.status.success());
    assert_eq!(std::fs::read(sandbox.path("project").join(name))?, b"A.");
    Ok(())
}

#[test]
fn the_shell_speaks_of_zot_copy() {
    let (status, help, _) = piped("", "help");
    insta::assert_snapshot!(help);
    assert_eq!((status, piped("", "--help").1), (0, help));
    let (status, _, usage) = piped("", "pdf");
    assert!(status == 2 && usage.contains("zot-copy help lists the words"), "{usage}");
    assert_eq!(piped("", "file out.md jira").0, 2);
    // Other systems have a clipboard that no sandbox hides.
    #[cfg(target_os = "linux")]
    assert!(piped("hi", "--stdin").2.ends_with("Use zot-copy file\n"));
}

#[test]
fn only_windows_finds_a_session_under_another_letter_case() {
    let sandbox = Sandbox::default();
    let project = sandbox.path("PROJECT");
    let meta = serde_json::json!({"type": "meta", "meta": {"id": "a", "cwd": project}});
    let relative = format!("state/sessions/{}/a.jsonl", folder_name(&project));
    sandbox.write(&relative, format!("{meta}\n{}\n", text("assistant", "Found.")));
    assert_eq!(run(&mut sandbox.command(PROGRAM), "file -").1 == "Found.", cfg!(windows));
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_gets_the_text_and_never_the_receipt() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    write_session(&sandbox, "#/a.jsonl", "a", &[text("assistant", "# A\n\n# B\n\nText.")]);
    let section = |words| run(sandbox.command(PROGRAM).env("TMUX", "none"), words);
    let (status, piped, remarks) = section("section 2");
    assert!(status == 1 && piped == "# B\n\nText." && remarks.contains("no clipboard took it"));

    sandbox.write("bin/tmux.script", "/bin/cat >\"$HOME/input\"");
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/copy/stand-in");
    std::os::unix::fs::symlink(stand_in, sandbox.path("bin/tmux"))?;
    let (status, piped, remarks) = section("section 2");
    assert_eq!((status, &*piped, &*sandbox.read("home/input")), (0, "# B\n\nText.", &*piped));
    assert!(remarks.contains("copied section 2 (10 bytes) with tmux"), "{remarks}");
    assert_eq!(section("section 2 file out").1, "");
    Ok(())
}
