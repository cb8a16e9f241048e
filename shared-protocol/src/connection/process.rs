//! Processes by id.

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "it can fail on Windows")]
pub(super) fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(unix)]
pub(super) fn is_running(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(windows)]
pub(super) fn parent_id() -> Option<u32> {
    static PARENT: std::sync::OnceLock<Option<u32>> = std::sync::OnceLock::new();
    *PARENT.get_or_init(|| {
        look_up(std::process::id(), sysinfo::Process::parent)?.map(sysinfo::Pid::as_u32)
    })
}

#[cfg(windows)]
pub(super) fn is_running(id: u32) -> bool {
    look_up(id, |_| ()).is_some()
}

#[cfg(windows)]
fn look_up<T>(id: u32, read: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let (mut system, pid) = (System::new(), Pid::from_u32(id));
    let only = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only, true, ProcessRefreshKind::nothing());
    system.process(pid).map(read)
}
