//! Plays one unit of work, and keeps count for the whole run.

use std::collections::BTreeSet;

use parking_lot::{Mutex, MutexGuard};

use super::batch::Batch;
use super::confirm::MAX_REPLAYS;
use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::{documentation, leftovers, recordings, snapshots};
use crate::contract::Rule;
use crate::explore::{
    Authority, Blockage, Example, Horizon, Inventions, MAX_DISTURBANCES, Maker, Played, Rejection,
    Sample, Take, Tally, View, disturbed, file_of, note_case, play, rejections, with_dialect,
};
use crate::gate::Snapshots;
use crate::judge::Identity;
use crate::model::{Cases, Depth, Digest, Event, Listener, Reach, Subject, Transcript};
use crate::play::{PlayError, Pool, Stage};
use crate::scenario::Scenario;

#[derive(Default)]
pub struct Status {
    scenarios: u64,
    faults: BTreeSet<Identity>,
    pub notes: Vec<String>,
    /// The name of each, and what stopped it. A test's values are partly ours, so it is never among them.
    pub failed_examples: Vec<(String, String)>,
    /// A test may be meant to fail, or fail for values that we made up, so these fail no run alone.
    pub failed_tests: Vec<String>,
    pub rejected_examples: BTreeSet<String>,
    pub rejections: Vec<Rejection>,
    pub error: Option<RunError>,
    /// After some errors there is no point in going on.
    halted: bool,
}

pub struct Worker<'a> {
    options: &'a Options,
    stage: &'a Stage,
    snapshots: Option<&'a Snapshots>,
    listener: Listener<'a>,
    status: Mutex<Status>,
}

impl<'a> Worker<'a> {
    pub fn new(
        options: &'a Options,
        stage: &'a Stage,
        snapshots: Option<&'a Snapshots>,
        listener: Listener<'a>,
    ) -> Self {
        Self { options, stage, snapshots, listener, status: Mutex::default() }
    }

    pub fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock()
    }

    pub fn must_stop(&self) -> bool {
        self.stage.is_aborted() || self.status().halted
    }

    pub fn finish(&self, tally: &Tally, error: Option<PlayError>, halts: bool) {
        let mut status = self.status();
        status.scenarios += tally.scenarios;
        status.faults.extend(tally.candidates.keys().cloned());
        if let Some(error) = error.filter(|_| !self.stage.is_aborted()) {
            status.halted |= halts;
            status.error.get_or_insert(error.into());
        }
        (self.listener)(&Event::Progressed {
            scenarios: status.scenarios,
            findings: status.faults.len(),
        });
    }

    /// The snapshots, if a scenario may be played again for their sake: not on a real account.
    fn replayable_snapshots(&self) -> Option<&'a Snapshots> {
        self.snapshots.filter(|_| !self.options.live && !self.options.record)
    }

    /// The transcripts for the snapshot of `kept`. What differs from that is played again.
    pub fn settle(
        &self,
        pool: &Pool<'_>,
        kept: Option<Subject>,
        takes: &[Take],
    ) -> Vec<Transcript> {
        let Some((snapshots, kept)) = self.replayable_snapshots().zip(kept) else {
            return takes.iter().map(|take| take.transcript.clone()).collect();
        };
        let mut expected = snapshots.expected(&kept);
        takes.iter().map(|take| expected.settle(&take.transcript, || take.replay(pool))).collect()
    }

    fn play_steadily(&self, pool: &Pool<'_>, scenario: &Scenario) -> Played {
        let once = || play(pool, scenario, self.stage.timing);
        match self.replayable_snapshots() {
            Some(_) => once().or_again_if_slow(once),
            None => once(),
        }
    }

    fn drop_inventions(&self, pool: &Pool<'_>, scenario: &Scenario, played: &mut Played) {
        Inventions::default()
            .drop_from(played, self.stage, scenario, |other| play(pool, other, self.stage.timing));
    }

    fn note_case(&self, cases: &mut Cases, scenario: &Scenario, played: &Played) {
        let circumstances = self.options.circumstances(scenario.needs_old_release());
        let case = Digest::of(&[&circumstances, &file_of(scenario), &scenario.name]);
        let horizon = Horizon { valid: Some(Depth::Whole), no_apply: self.stage.no_apply };
        note_case(cases, case, scenario, Maker::User, played, horizon);
    }

    pub fn play_file(
        &self,
        pool: &Pool<'_>,
        scenario: &Scenario,
        kept: Option<Subject>,
    ) -> (Tally, Cases) {
        let learnt = with_dialect(pool, scenario);
        let scenario = learnt.as_ref().unwrap_or(scenario);
        let mut played = self.play_steadily(pool, scenario);
        for _ in 1..MAX_REPLAYS {
            if scenario.generated
                && played.verdict.observations.is_empty()
                && played.trace.error.is_none()
            {
                played = play(pool, scenario, self.stage.timing);
            }
        }
        self.drop_inventions(pool, scenario, &mut played);
        let (mut tally, mut cases) = (Tally::default(), Cases::default());
        self.note_case(&mut cases, scenario, &played);
        if self.options.record {
            match recordings::save(scenario, &played) {
                Ok(note) => self.status().notes.extend(note),
                Err(error) => _ = self.status().error.get_or_insert(error),
            }
        } else if scenario.api.as_ref().is_some_and(|script| script.injects_faults) {
            self.inject_faults(pool, scenario, &played, &mut tally, &mut cases);
        }
        (self.reap(pool, scenario, kept, played, tally), cases)
    }

    /// Only a scenario that works shows what a fault does.
    fn inject_faults(
        &self,
        pool: &Pool<'_>,
        scenario: &Scenario,
        undisturbed: &Played,
        tally: &mut Tally,
        cases: &mut Cases,
    ) {
        if undisturbed.has_failed() {
            return;
        }
        let mut all = disturbed(scenario, &undisturbed.trace.exchanges);
        for case in all.by_ref().take(MAX_DISTURBANCES).take_while(|_| !self.must_stop()) {
            let mut played = play(pool, &case, self.stage.timing);
            // What the scenario shows anyway is its own.
            played.verdict.observations.retain(|seen| {
                seen.reach == Reach::Api && seen.violation.rule != Rule::ExpectationFailed
            });
            tally.add(&case, &played, Maker::Injection);
            self.note_case(cases, &case, &played);
        }
        if all.next().is_some() && !self.must_stop() {
            let note = format!(
                "Scenario {:?} got only its first {MAX_DISTURBANCES} faults.",
                scenario.name
            );
            self.status().notes.push(note);
        }
    }

    /// An example that can't be played is remarked on, and never stops the rest.
    pub fn play_example(
        &self,
        pool: &Pool<'_>,
        example: &Example<'_>,
        kept: Option<Subject>,
    ) -> (Tally, Cases) {
        let is_test = example.sample.authority == Authority::Test;
        let learnt = (!is_test).then(|| with_dialect(pool, &example.scenario)).flatten();
        let scenario = learnt.as_ref().unwrap_or(&example.scenario);
        let (mut played, mut cases) = (self.play_steadily(pool, scenario), Cases::default());
        self.drop_inventions(pool, scenario, &mut played);
        self.note_case(&mut cases, scenario, &played);
        let is_own_fault = |error: &mut PlayError| matches!(error, PlayError::Source(_));
        let unplayable =
            played.trace.error.take_if(is_own_fault).map(|error| RunError::from(error).to_string());
        let rejection = played.trace.refusal().filter(|refusal| refusal.is_rejection());
        if let Some(why) =
            unplayable.or_else(|| rejection.map(|_| Blockage::of(&played.trace).reason))
        {
            let (cause, mut status) =
                (format!("{} stopped at {why}", scenario.name), self.status());
            match is_test {
                true => status.failed_tests.push(cause),
                false => status.failed_examples.push((example.sample.name.clone(), cause)),
            }
        }
        // Which tests are chosen, and what they are named by, changes with any of them.
        (self.reap(pool, scenario, kept.filter(|_| !is_test), played, Tally::default()), cases)
    }

    pub fn validate_example(
        &self,
        pool: &Pool<'_>,
        sample: &Sample,
        inputs: &Inputs,
    ) -> (Tally, Cases) {
        let (mut found, mut cases) = (rejections(pool, sample), Cases::default());
        found.retain(|it| inputs.wants(&it.subject.name));
        let subjects =
            sample.modules().flat_map(|it| &it.config.objects).map(|it| &it.address.subject);
        for subject in subjects.filter(|it| inputs.wants(&it.name)) {
            cases.note_played(documentation::case_of(self.options, subject), Depth::Whole);
        }
        let mut status = self.status();
        status.rejected_examples.extend((!found.is_empty()).then(|| sample.name.clone()));
        status.rejections.extend(found);
        (Tally::default(), cases)
    }

    fn reap(
        &self,
        pool: &Pool<'_>,
        scenario: &Scenario,
        kept: Option<Subject>,
        played: Played,
        mut tally: Tally,
    ) -> Tally {
        tally.add(scenario, &played, Maker::User);
        if let Some(refusal) = played.trace.refusal() {
            tally.blocked.insert(refusal.subject.clone(), Blockage::of(&played.trace));
        }
        // A live run takes long, and may not live to its end.
        if self.options.live {
            let Status { notes, error, .. } = &mut *self.status();
            *error = leftovers::account_for(self.stage, self.options, notes).or(error.take());
        }
        if self.snapshots.is_some() && kept.is_some() {
            let view = if kept == snapshots::subject_of(&Batch::examples()) {
                View::Example
            } else {
                View::Whole
            };
            let take = Take::new(scenario.clone(), view, &played, self.stage.no_apply);
            tally.transcripts = self.settle(pool, kept, &[take]);
        }
        self.finish(&tally, played.trace.error, false);
        tally
    }
}
