//! Shares work among threads that each have their own provider processes.

use parking_lot::Mutex;

use crate::play::{PlayError, Pool, Stage};

/// Evaluation recurses as deep as our limits on nesting allow.
const STACK_BYTES: usize = 64 << 20;

/// Gives the results in the items' order. `work` decides for itself when to stop doing any.
pub fn map<T: Send, R: Send>(
    stage: &Stage,
    jobs: usize,
    items: Vec<T>,
    work: impl Fn(&Pool<'_>, T) -> R + Sync,
) -> Result<Vec<R>, PlayError> {
    let jobs = jobs.min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().next();
    let worker = || -> Result<Vec<(usize, R)>, PlayError> {
        let pool = Pool::new(stage)?;
        Ok(std::iter::from_fn(next).map(|(index, item)| (index, work(&pool, item))).collect())
    };
    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        for thread in (0..jobs).map(spawn).collect::<Vec<_>>() {
            let thread = thread.map_err(|error| PlayError::Io("cannot start a thread", error))?;
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, PlayError>(())
    })?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
