//! Runs the parser where it can do no harm: on threads with a deep stack, behind `catch_unwind`,
//! and against a deadline.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, PoisonError, mpsc};
use std::thread;
use std::time::Instant;

const THREAD_NAME: &str = "markdown";
/// Holds the deepest tree that a piece within the size limit can give.
const STACK_BYTES: usize = 32 << 20;
const JOBS_PER_THREAD: usize = 8;
const MOST_THREADS: usize = 4;

/// The result of `work` for each job; `None` where it panicked or was not done in time.
pub fn run<J, T>(
    jobs: Vec<J>,
    deadline: Instant,
    work: impl Fn(&J) -> Option<T> + Send + Sync + 'static,
) -> Vec<Option<T>>
where
    J: Send + Sync + 'static,
    T: Send + 'static,
{
    silence_parser_panics();
    let threads = jobs.len().div_ceil(JOBS_PER_THREAD).min(MOST_THREADS);
    let results = Arc::new(Mutex::new(jobs.iter().map(|_| None).collect::<Vec<_>>()));
    let shared = Arc::new((jobs, work, AtomicUsize::new(0)));
    // Nothing is sent: the channel closes when the last worker is done.
    let (working, done) = mpsc::channel::<()>();
    for _ in 0..threads {
        let (shared, results, working) =
            (Arc::clone(&shared), Arc::clone(&results), working.clone());
        let worker = move || {
            let (jobs, work, next) = &*shared;
            while Instant::now() < deadline {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(index) else { break };
                let result = panic::catch_unwind(AssertUnwindSafe(|| work(job))).ok().flatten();
                if let Some(slot) =
                    results.lock().unwrap_or_else(PoisonError::into_inner).get_mut(index)
                {
                    *slot = result;
                }
            }
            drop(working);
        };
        // The other workers take on the share of one that cannot start.
        let _ =
            thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES).spawn(worker);
    }
    drop(working);
    let _ = done.recv_timeout(deadline.saturating_duration_since(Instant::now()));
    std::mem::take(&mut *results.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The reply reports them, so they need not clutter a terminal.
fn silence_parser_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(THREAD_NAME) {
                report(panic);
            }
        }));
    });
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_panic_costs_one_job_and_a_passed_deadline_all() {
        let work = |&job: &u8| if job == 1 { panic!("as the parser may") } else { Some(job) };
        assert_eq!(
            run(vec![0, 1, 2], Instant::now() + Duration::from_mins(10), work),
            [Some(0), None, Some(2)]
        );
        assert_eq!(run(vec![0, 2], Instant::now(), work), [None, None]);
    }
}
