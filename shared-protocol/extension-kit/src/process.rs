//! Finds zot's process, which is our parent, and tells whether a process still runs.

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "it can fail on Windows")]
pub(crate) fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(unix)]
pub(crate) fn is_running(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    // This sends no signal. It also fails for another user's process, but with a different error.
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(windows)]
pub(crate) fn parent_id() -> Option<u32> {
    // Windows tells this only in a list of all processes, so ask once.
    static PARENT: std::sync::OnceLock<Option<u32>> = std::sync::OnceLock::new();
    *PARENT.get_or_init(|| parent_of(std::process::id()))
}

#[cfg(windows)]
pub(crate) fn is_running(id: u32) -> bool {
    parent_of(id).is_some()
}

#[cfg(windows)]
fn parent_of(id: u32) -> Option<u32> {
    use winsafe::{HPROCESSLIST, co::TH32CS};
    let mut snapshot = HPROCESSLIST::CreateToolhelp32Snapshot(TH32CS::SNAPPROCESS, None).ok()?;
    let mut processes = snapshot.iter_processes().map_while(Result::ok);
    processes
        .find_map(|process| (process.th32ProcessID == id).then_some(process.th32ParentProcessID))
}
