//! Makes the kernel fail system calls, as a bad disk would.

use std::thread;

pub use libc::{
    EINVAL, EIO, ENOSPC, EOPNOTSUPP, EPERM, SYS_fchmod, SYS_fchown, SYS_fdatasync, SYS_fsync,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

/// The calls that wait for the disk.
pub const SYNCS: &[i64] = &[SYS_fsync, SYS_fdatasync];

/// Runs `action` while `calls` fail with `errno`, in it and in every process that it starts.
/// Calls on the file descriptor `spared` still work.
pub fn failing<T: Send>(
    calls: &[i64],
    errno: i32,
    spared: Option<i32>,
    action: impl FnOnce() -> T + Send,
) -> T {
    // A rule makes a call fail only if its first argument is not `fd`. A call that has no rule
    // always fails.
    let other_than = |fd: i32| {
        let fd = fd.unsigned_abs().into();
        let condition = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, fd);
        SeccompRule::new(vec![condition.expect("a valid condition")]).expect("a valid rule")
    };
    let rules = calls.iter().map(|&call| (call, spared.map(other_than).into_iter().collect()));
    let fail = SeccompAction::Errno(errno.unsigned_abs());
    let filter =
        SeccompFilter::new(rules.collect(), SeccompAction::Allow, fail, TargetArch::x86_64);
    let program = filter.and_then(BpfProgram::try_from).expect("a valid filter");
    // A filter stays for the life of its thread, so it gets a thread of its own.
    thread::scope(|scope| {
        let worker = scope.spawn(|| {
            seccompiler::apply_filter(&program).expect("the kernel takes seccomp filters");
            action()
        });
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
