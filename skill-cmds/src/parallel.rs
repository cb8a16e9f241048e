//! Spreads the reading of many small files over a few threads. zot's start waits for that reading,
//! and most of its time is spent in system calls, which run well side by side.

use std::sync::Mutex;
use std::thread;

/// Starting a thread takes about as long as reading this many items.
const ITEMS_PER_THREAD: usize = 24;
const MAX_HELPERS: usize = 3;

/// This lock is held while helper threads run. `visit` may call [`extend`] again for a subfolder,
/// and that call must not start further threads.
static HELPERS: Mutex<()> = Mutex::new(());

/// Calls `visit` for each of `items`. What it adds ends up in `found` in the order of `items`.
pub fn extend<T: Sync, U: Send>(
    found: &mut Vec<U>,
    items: &[T],
    visit: impl Fn(&T, &mut Vec<U>) + Sync,
) {
    let helpers = (items.len() / ITEMS_PER_THREAD).min(MAX_HELPERS);
    let lock = if helpers > 0 { HELPERS.try_lock().ok() } else { None };
    if lock.is_none() {
        for item in items {
            visit(item, found);
        }
        return;
    }
    // Each item has a list of its own, so that the order does not depend on the threads' timing.
    let mut parts: Vec<_> = items.iter().map(|_| Vec::with_capacity(1)).collect();
    let queue = Mutex::new(items.iter().zip(&mut parts));
    let next = || queue.lock().ok()?.next();
    let work = || {
        while let Some((item, part)) = next() {
            visit(item, part);
        }
    };
    thread::scope(|scope| {
        for _ in 0..helpers {
            // Where the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    found.reserve(items.len());
    found.extend(parts.into_iter().flatten());
}
