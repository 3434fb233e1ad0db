//! `--time`: goes on exploring, most of all the types that have the most lines left to reach.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::options::Options;
use super::schedule;
use super::worker::Worker;
use crate::explore::{Explorer, Tally, portable_name};
use crate::gate::CorpusFile;
use crate::model::Redactor;
use crate::play::{PlayError, Pool, Stage};
use crate::synth::stock_private_key;

/// How long a worker stays with one type before it turns to the next.
const TIME_SLICE: Duration = Duration::from_millis(250);

/// Past `--time`, for an input that was found just before.
const TIME_TO_MINIMIZE: Duration = Duration::from_secs(10);

/// Lines that have been reached may still crash, so no type counts as having fewer left.
const LEAST_UNREACHED: usize = 20;

struct Waiting<'p> {
    index: usize,
    explorer: Explorer<'p>,
    /// The one with the least is next.
    due: f64,
    /// Turns in a row that reached no new line. Much of what is left can't be reached at all.
    idle_turns: u32,
}

impl Waiting<'_> {
    fn charge(&mut self, time: Duration, stage: &Stage) {
        let unreached =
            stage.meter.as_ref().map_or(0, |meter| self.explorer.lines_unreached(meter));
        let promise = LEAST_UNREACHED as f64 + unreached as f64 / f64::from(1 + self.idle_turns);
        self.due += time.as_secs_f64() / promise;
    }
}

pub struct Overtime<'a> {
    options: &'a Options,
    stage: &'a Stage,
    worker: &'a Worker<'a>,
    started: Instant,
    added: AtomicUsize,
    withheld: AtomicUsize,
}

impl<'a> Overtime<'a> {
    pub fn new(options: &'a Options, stage: &'a Stage, worker: &'a Worker<'a>) -> Self {
        Self {
            options,
            stage,
            worker,
            started: Instant::now(),
            added: 0.into(),
            withheld: 0.into(),
        }
    }

    fn has_time(&self, extra: Duration) -> bool {
        self.started.elapsed().saturating_sub(extra) < self.options.time.unwrap_or_default()
            && !self.worker.must_stop()
    }

    pub fn explore<'p>(self, explorers: Vec<Explorer<'p>>) -> Result<Vec<Explorer<'p>>, PlayError> {
        let Self { options, stage, .. } = self;
        let queued = |(index, explorer)| Waiting { index, explorer, due: 0.0, idle_turns: 0 };
        let mut all = Vec::from_iter(explorers.into_iter().enumerate().map(queued));
        all.iter_mut().for_each(|it| it.charge(TIME_SLICE, stage));
        let workers = vec![(); schedule::workers(stage, options.jobs).min(all.len())];
        let queue = Mutex::new(all);
        let next = || {
            let mut queue = queue.lock();
            let first = (0..queue.len()).min_by(|a, b| queue[*a].due.total_cmp(&queue[*b].due))?;
            Some(queue.swap_remove(first))
        };
        let finished = schedule::map(stage, options.jobs, workers, |pool, ()| {
            let mut finished = Vec::new();
            while let Some(mut waiting) = next() {
                match self.turn(pool, &mut waiting) {
                    true => queue.lock().push(waiting),
                    false => finished.push(waiting),
                }
            }
            finished
        })?;
        self.note_additions();
        let mut finished = Vec::from_iter(finished.into_iter().flatten());
        finished.sort_by_key(|it| it.index);
        Ok(finished.into_iter().map(|it| it.explorer).collect())
    }

    /// Gives whether the type is to have another.
    fn turn(&self, pool: &Pool<'_>, waiting: &mut Waiting<'_>) -> bool {
        let (began, reached) = (Instant::now(), waiting.explorer.lines_reached());
        while began.elapsed() < TIME_SLICE {
            if !(self.has_time(Duration::ZERO) && self.go_on(pool, &mut waiting.explorer)) {
                return false;
            }
        }
        let is_idle = waiting.explorer.lines_reached() == reached;
        waiting.idle_turns = if is_idle { waiting.idle_turns + 1 } else { 0 };
        waiting.charge(began.elapsed(), self.stage);
        true
    }

    /// Gives whether there was a further case.
    fn go_on(&self, pool: &Pool<'_>, explorer: &mut Explorer<'_>) -> bool {
        let failed = |error| self.worker.finish(&Tally::default(), Some(error), true);
        let has_played = explorer.go_on(pool).map_err(failed).unwrap_or(false);
        let (folder, has_time) =
            (self.options.corpus.as_deref(), || self.has_time(TIME_TO_MINIMIZE));
        let inputs = explorer.harvest(pool, folder.map(|_| &has_time as _));
        let Some(folder) = folder else { return has_played };
        for input in inputs {
            // A value may be from a diagnostic, and that may quote the settings.
            if input.has_text(&|text| may_be_secret(&self.stage.redactor, text)) {
                self.withheld.fetch_add(1, Relaxed);
                continue;
            }
            match CorpusFile::new(&explorer.runner.target.subject, input).add_to(folder) {
                Ok(is_new) => _ = self.added.fetch_add(is_new.into(), Relaxed),
                Err(error) => _ = self.worker.status().error.get_or_insert(error.into()),
            }
        }
        has_played
    }

    fn note_additions(&self) {
        let Some(folder) = self.options.corpus.as_ref().filter(|_| self.options.time.is_some())
        else {
            return;
        };
        let (folder, added) = (portable_name(folder), self.added.load(Relaxed));
        let (mut status, withheld) = (self.worker.status(), self.withheld.load(Relaxed));
        status.notes.push(match self.stage.meter {
            Some(_) => {
                format!("New inputs in {folder}, which reach lines that no others do: {added}.")
            }
            None => format!("Nothing is added to {folder} where no lines are measured."),
        });
        status.notes.extend((withheld > 0).then(|| format!("Inputs kept out of {folder}, since they hold a secret or match `redact`: {withheld}.")));
    }
}

/// Our own key looks like a secret, and types that need one can't do without it.
fn may_be_secret(redactor: &Redactor, text: &str) -> bool {
    text != stock_private_key() && redactor.conceals(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_key_may_go_into_the_corpus() {
        let (redactor, own) = (Redactor::default(), stock_private_key());
        assert!(!may_be_secret(&redactor, own));
        assert!(may_be_secret(&redactor, &own.replacen("-\n", "-\nAAAA", 1)));
    }
}
