//! Reading many small files, which is mostly waiting for the kernel.

use std::sync::Mutex;
use std::thread;

/// Starting a thread takes about as long as reading this many items.
const ITEMS_PER_THREAD: usize = 24;
const MAX_HELPERS: usize = 3;

/// Held while helper threads run, so that they start no further ones.
static HELPERS: Mutex<()> = Mutex::new(());

/// What `visit` adds for each of `items`, in their order.
pub fn extend<T: Sync, U: Send>(
    found: &mut Vec<U>,
    items: &[T],
    visit: impl Fn(&T, &mut Vec<U>) + Sync,
) {
    let helpers = (items.len() / ITEMS_PER_THREAD).min(MAX_HELPERS);
    let Some(Ok(_held)) = (helpers > 0).then(|| HELPERS.try_lock()) else {
        for item in items {
            visit(item, found);
        }
        return;
    };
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
