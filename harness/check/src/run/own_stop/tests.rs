use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use bytes::Bytes;

use super::*;
use crate::explore::{Maker, Tally, play};
use crate::model::{Rpc, Trigger};
use crate::play::Pool;
use crate::play::testing::{TIMING, scenario, stage_with, step_on_thing};
use crate::plugin::{
    Connection, Crash, Ending, Failure, InMemory, LaunchError, Launcher, Outcome, Request,
    Surroundings, Watch,
};
use crate::run::confirm::{Confirmed, replay};

const APPLY: Rpc = Rpc::ApplyResourceChange;
const SHORT: Duration = Duration::from_micros(500_250);
const SLOW: Duration = Duration::from_secs(2);

/// The specimen, but an apply is slow, and panics when it gets Stop or else at its end.
#[derive(Clone, Copy)]
struct Fault {
    sound_applies: usize,
    needs_stop: bool,
}

struct Faulty(Box<dyn Connection>, Fault, AtomicUsize);

impl Launcher for Fault {
    fn start(&self, given: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError> {
        Ok(Box::new(Faulty(InMemory::new(6, "").start(given)?, *self, 0.into())))
    }
}

impl Connection for Faulty {
    fn protocol(&self) -> u8 {
        self.0.protocol()
    }

    fn exchange(&self, request: Request<'_>, watch: &Watch<'_>) -> Outcome<Vec<Bytes>> {
        let over_budget = watch.budget < SLOW;
        let stopped = over_budget || watch.interrupt.is_some();
        let is_slow = request.rpc == APPLY && self.2.fetch_add(1, SeqCst) >= self.1.sound_applies;
        if !is_slow || (self.1.needs_stop && !stopped) {
            return self.0.exchange(request, watch);
        }
        self.shutdown();
        let crash = Failure::Crashed(Crash::untraced("nil pointer").into());
        Outcome { stopped, over_budget, ..Outcome::plain(Err(crash)) }
    }

    fn is_usable(&self) -> bool {
        self.0.is_usable()
    }

    fn cpu_time(&self) -> Duration {
        self.0.cpu_time()
    }

    fn take_logs(&self) -> String {
        self.0.take_logs()
    }

    fn take_races(&self) -> Vec<Crash> {
        self.0.take_races()
    }

    fn shutdown(&self) -> Ending {
        self.0.shutdown()
    }
}

/// What becomes of the fault that a create shows under a short time-out.
fn replayed(fault: Fault) -> Confirmed {
    let mut stage = stage_with("");
    stage.providers[0].launcher = Arc::new(fault);
    let pool = Pool::new(&stage).unwrap();
    let create = scenario(&format!("generated = true\n{}", step_on_thing("apply", "", "")));
    let played = play(&pool, &create, Timing { limit: SHORT, ..TIMING });
    let mut tally = Tally::default();
    tally.add(&create, &played, Maker::Injection);
    replay(&pool, &stage, tally.into_candidates().remove(0).witness, 1).unwrap()
}

fn interrupts(confirmed: &Confirmed) -> Vec<Option<Interrupt>> {
    confirmed.witness.scenario.steps.iter().map(|step| step.interrupt).collect()
}

const STOP: Option<Interrupt> = Some(Interrupt {
    during: APPLY,
    by: Interruption::Stop,
    after: Some(Duration::from_millis(500)),
});

#[test]
fn a_crash_on_our_stop_is_not_flaky_and_its_scenario_has_the_stop() {
    let confirmed = replayed(Fault { sound_applies: 0, needs_stop: true });
    assert!(!confirmed.flaky);
    assert_eq!(interrupts(&confirmed), [STOP]);
    assert_eq!(confirmed.witness.observation.trigger, Trigger::Unusual);
}

#[test]
fn a_stop_in_the_clean_up_gets_a_step_of_its_own() {
    let confirmed = replayed(Fault { sound_applies: 1, needs_stop: true });
    assert!(!confirmed.flaky);
    assert_eq!(interrupts(&confirmed), [None, STOP]);
}

#[test]
fn a_slow_call_that_crashes_anyway_gets_no_interrupt() {
    let confirmed = replayed(Fault { sound_applies: 0, needs_stop: false });
    assert!(!confirmed.flaky);
    assert_eq!(interrupts(&confirmed), [None]);
}
