//! Reading many small files, which is mostly waiting for the kernel.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Below this many items, starting the threads takes longer than reading on one.
const MIN_ITEMS_TO_START: usize = 24;
/// The same limit once the threads are running, and only need to wake.
const MIN_ITEMS: usize = 8;
const THREADS: usize = 4;

/// `None` where the system refuses more threads.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(THREADS).build().ok());

/// What `visit` adds for each of `items`, in their order.
pub fn extend<T: Sync, U: Send>(
    found: &mut Vec<U>,
    items: &[T],
    visit: impl Fn(&T, &mut Vec<U>) + Sync,
) {
    let min_items = if LazyLock::get(&POOL).is_some() { MIN_ITEMS } else { MIN_ITEMS_TO_START };
    let pool = if items.len() >= min_items { POOL.as_ref() } else { None };
    let Some(pool) = pool else {
        for item in items {
            visit(item, found);
        }
        return;
    };
    let add = |mut part, item| {
        visit(item, &mut part);
        part
    };
    let parts: Vec<_> = pool.install(|| items.par_iter().fold(Vec::new, add).collect());
    found.reserve(parts.iter().map(Vec::len).sum());
    found.extend(parts.into_iter().flatten());
}
