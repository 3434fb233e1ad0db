//! Shares work among threads that each have their own provider processes.

use parking_lot::Mutex;

use crate::play::{PlayError, Pool, Stage};
use crate::plugin::{Cores, Seat};

/// Evaluation recurses as deep as our limits on nesting allow.
const STACK_BYTES: usize = 64 << 20;

/// Spare workers take over the cores of those whose providers sleep. Each has processes of its
/// own, whose memory grows with the schema, so together they may hold this many types.
const SPARE_TYPES: usize = 6_000;
const LEAST_SPARE_WORKERS: usize = 3;
const MOST_SPARE_WORKERS: usize = 14;
const SPARE_WORKERS_PER_JOB: usize = 7;

/// How many threads there are for `jobs` cores.
pub fn workers(stage: &Stage, jobs: usize) -> usize {
    let types: usize = stage.providers.iter().map(|provider| provider.schema.types.len()).sum();
    let spare = (SPARE_TYPES / types.max(1)).clamp(LEAST_SPARE_WORKERS, MOST_SPARE_WORKERS);
    let spare = spare.min(jobs.saturating_mul(SPARE_WORKERS_PER_JOB));
    // `--jobs` also limits what a server of the user's has to bear.
    if stage.has_real_api { jobs } else { jobs.saturating_add(spare) }
}

/// Gives the results in the items' order. `work` decides for itself when to stop doing any.
pub fn map<T: Send, R: Send>(
    stage: &Stage,
    jobs: usize,
    items: Vec<T>,
    work: impl Fn(&Pool<'_>, T) -> R + Sync,
) -> Result<Vec<R>, PlayError> {
    let (threads, cores) = (workers(stage, jobs).min(items.len()), Cores::new(jobs));
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().next();
    let worker = || -> Result<Vec<(usize, R)>, PlayError> {
        let seat = Seat::new(&cores);
        let Some(first) = next() else { return Ok(Vec::new()) };
        let pool = Pool::with_seat(stage, Some(seat.into()))?;
        let items = std::iter::once(first).chain(std::iter::from_fn(next));
        Ok(items.map(|(index, item)| (index, work(&pool, item))).collect())
    };
    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        for thread in (0..threads).map(spawn).collect::<Vec<_>>() {
            let thread = thread.map_err(|error| PlayError::Io("cannot start a thread", error))?;
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, PlayError>(())
    })?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
