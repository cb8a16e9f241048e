//! Notes in repositories that real git works on.

use fake_zot::Sandbox;

use crate::{NOTES, say, say_in, summary};

/// Runs commands that `;` separates, and gives the output of the last.
fn git(sandbox: &Sandbox, folder: &str, lines: &str) -> String {
    let run = |line: &str| {
        let mut git = sandbox.command("git");
        git.env("PATH", env!("PATH")).current_dir(sandbox.path(folder));
        let output = git.args(line.split_whitespace()).output().expect("git runs");
        assert!(output.status.success(), "git {line}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    lines.split(';').map(run).fold(String::new(), |_, output| output)
}

/// `project` with one commit, which has the folder `pkg/api`.
fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    let config = "[user]\nname = Test\nemail = test@example.com\n[pull]\nrebase = false\n\
                  [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n";
    sandbox.write("home/.gitconfig", config);
    sandbox.write("project/pkg/api/code", "");
    git(&sandbox, "project", "init; add -A; commit -m start");
    sandbox
}

/// `project` and its clone `clone`, with three shared notes.
fn two_clones() -> Sandbox {
    let sandbox = repository();
    for line in ["add one", "add two", "add three", "share"] {
        say(&sandbox, line);
    }
    git(&sandbox, "project", "commit -m share; clone . ../clone");
    sandbox
}

fn merge(sandbox: &Sandbox) {
    git(sandbox, "clone", "commit -am theirs");
    git(sandbox, "project", "commit -am ours; pull --no-edit ../clone main");
}

#[test]
#[ignore = "needs git"]
fn a_removed_note_that_a_merge_brings_back_is_named_once() {
    let sandbox = two_clones();
    say(&sandbox, "rm 3");
    say_in(&sandbox, "clone", "add four");
    merge(&sandbox);
    let back =
        "another program, such as git, has brought back #3, which you had removed or replaced";
    assert_eq!(say(&sandbox, "show 4"), format!("{back}\nfour"));
    sandbox.write(NOTES, sandbox.read(NOTES) + "{\"text\":\"five\"}\n");
    assert_eq!(say(&sandbox, "show 3"), "three");
}

#[test]
#[ignore = "needs git"]
fn a_subfolder_uses_the_nearest_notes_or_else_the_roots() {
    let sandbox = repository();
    let in_api = |line| say_in(&sandbox, "project/pkg/api", line);
    assert_eq!(in_api("add a"), "in the scratchpad of $ROOT/project\nnoted (#1)");
    assert_eq!(in_api("add b"), "noted (#2)");
    assert_eq!(summary(&sandbox), ["1 a", "2 b"]);
    assert!(in_api("clear").starts_with("in the scratchpad of $ROOT/project\nscratchpad cleared"));
    sandbox.write("project/pkg/.zot/scratchpad-notes.jsonl", "{\"text\":\"nearer\"}\n");
    assert_eq!(in_api("where"), "$ROOT/project/pkg/.zot/scratchpad-notes.jsonl");
    assert_eq!(in_api("show 1"), "nearer");
}

#[test]
#[ignore = "needs git"]
fn a_note_outlives_the_worktree_it_was_taken_in() {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    say_in(&sandbox, "tree/pkg", "add a");
    git(&sandbox, "project", "worktree remove ../tree");
    assert_eq!(summary(&sandbox), ["1 a"]);
}

#[test]
#[ignore = "needs git"]
fn bare_repositories_submodules_and_the_home_folder_have_their_own_place() {
    let sandbox = repository();
    git(&sandbox, "project", "clone --bare . ../bare.git; submodule add ../bare.git module");
    git(&sandbox, "bare.git", "worktree add ../tree");
    git(&sandbox, "home", "init");
    sandbox.write("home/code/file", "");
    for (folder, owner) in [
        ("tree/pkg", "bare.git"),
        ("project/module/pkg", "project/module"),
        ("home/code", "home/code"),
    ] {
        say_in(&sandbox, folder, "add a");
        assert!(sandbox.path(&format!("{owner}/.zot/scratchpad-notes.jsonl")).exists(), "{folder}");
    }
    assert!(say_in(&sandbox, "tree", "share").contains("is in no work tree"));
}

#[test]
#[ignore = "needs git"]
fn notes_and_undo_steps_survive_git_clean() {
    let sandbox = repository();
    for line in ["add a", "add b", "rm 2"] {
        say(&sandbox, line);
    }
    git(&sandbox, "project", "clean -fdX");
    assert!(say(&sandbox, "list").starts_with("1 note is gone"));
    assert_eq!(say(&sandbox, "recover"), "recovered 1 note");
    assert_eq!(say(&sandbox, "undo"), "restored #2");
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
}

#[test]
#[ignore = "needs git"]
fn a_subfolders_or_a_worktrees_own_file_is_recovered_into_the_repositorys() {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    for folder in ["project/pkg", "tree"] {
        sandbox.write(&format!("{folder}/.zot/scratchpad-notes.jsonl"), "");
        say_in(&sandbox, folder, &format!("add in {folder}"));
    }
    assert_eq!(say(&sandbox, "list"), "(scratchpad is empty)");
    git(&sandbox, "project", "clean -fdX; worktree remove ../tree");
    assert!(say_in(&sandbox, "project/pkg", "list").starts_with("2 notes are gone"));
    say(&sandbox, "recover");
    let mut texts: Vec<_> = summary(&sandbox).iter().map(|note| note[2..].to_owned()).collect();
    texts.sort();
    assert_eq!(texts, ["in project/pkg", "in tree"]);
}

#[test]
#[ignore = "needs git"]
fn a_pull_that_overwrites_private_notes_loses_none_and_shares_none_unasked() {
    let sandbox = repository();
    git(&sandbox, "project", "clone . ../clone");
    say(&sandbox, "add mine");
    say_in(&sandbox, "clone", "add theirs");
    git(&sandbox, "clone", "add -f .zot/scratchpad-notes.jsonl; commit -m share");
    git(&sandbox, "project", "pull ../clone main");
    assert!(say(&sandbox, "list").starts_with("1 note is gone"));
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
    say(&sandbox, "recover");
    assert_eq!(summary(&sandbox), ["1 theirs", "2 mine"]);
    git(&sandbox, "project", "checkout .");
    assert!(say(&sandbox, "list").starts_with("1 note is gone"));
}

#[test]
#[ignore = "needs git"]
fn git_stages_skills_but_no_notes_until_the_user_shares_them() {
    let sandbox = repository();
    sandbox.write("project/.zot/skills/a/SKILL.md", "a");
    say(&sandbox, "add staging is flaky");
    say(&sandbox, "edit 1 staging is fine");
    assert_eq!(
        git(&sandbox, "project", "add -A; status --porcelain"),
        "A  .zot/skills/a/SKILL.md\n"
    );
    let rules = sandbox.read("project/.zot/.gitignore").replace("\n/scratchpad", "\n!/scratchpad");
    sandbox.write("project/.zot/.gitignore", rules);
    say(&sandbox, "add shared");
    assert_eq!(
        git(&sandbox, "project", "add -A; status --porcelain"),
        "A  .zot/scratchpad-notes.jsonl\nA  .zot/skills/a/SKILL.md\n"
    );
}

#[test]
#[ignore = "needs git"]
fn share_stages_the_notes_though_the_project_ignores_the_folder() {
    let sandbox = repository();
    sandbox.write("project/.git/info/exclude", ".zot/\n");
    sandbox.write("project/.zot/.gitattributes", "*.md text");
    sandbox.write(NOTES, "{\"text\":\"a\"}");
    let reply = say(&sandbox, "share");
    assert!(
        reply.contains("commit these staged files in $ROOT/project")
            && reply.contains("visible to everyone")
    );
    assert_eq!(say(&sandbox, "share"), reply);
    assert_eq!(
        git(&sandbox, "project", "status --porcelain"),
        "A  .zot/.gitattributes\nA  .zot/.gitignore\nA  .zot/scratchpad-notes.jsonl\n"
    );
    let attributes = sandbox.read("project/.zot/.gitattributes");
    assert_eq!(attributes, "*.md text\n/scratchpad-notes.jsonl merge=union\n");
    assert_eq!(sandbox.read(NOTES), "{\"text\":\"a\",\"number\":1}\n");
}

#[test]
#[ignore = "needs git"]
fn notes_added_on_two_branches_merge_and_the_moved_one_is_named_once() {
    let sandbox = two_clones();
    say(&sandbox, "add ours");
    say_in(&sandbox, "clone", "add theirs");
    merge(&sandbox);
    let notice = "two notes had one number: the second #4 is now #5";
    assert_eq!(say(&sandbox, "show 5"), format!("{notice}\ntheirs"));
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
    sandbox.write(NOTES, sandbox.read(NOTES) + "\n");
    assert_eq!(say(&sandbox, "add next"), "noted (#6)");
    assert_eq!(summary(&sandbox)[3..], ["4 ours", "5 theirs", "6 next"]);
    git(&sandbox, "clone", "pull ../project main");
    assert_eq!(say_in(&sandbox, "clone", "show 5"), format!("{notice}\ntheirs"));
}

#[test]
#[ignore = "needs git"]
fn both_edits_of_one_note_are_kept() {
    let sandbox = two_clones();
    say(&sandbox, "edit 2 ours");
    say_in(&sandbox, "clone", "edit 2 theirs");
    merge(&sandbox);
    assert!(say(&sandbox, "list").starts_with("two notes had one number: the second #2 is now #4"));
    assert_eq!(summary(&sandbox), ["1 one", "2 ours", "4 theirs", "3 three"]);
}

#[test]
#[ignore = "needs git"]
fn a_pin_beside_a_new_note_merges_without_a_twin() {
    let sandbox = two_clones();
    say(&sandbox, "add ours");
    say_in(&sandbox, "clone", "pin 3");
    merge(&sandbox);
    assert_eq!(summary(&sandbox), ["3 three", "1 one", "2 two", "4 ours"]);
}
