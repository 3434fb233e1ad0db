use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use bytes::Bytes;

use crate::explore::{Maker, Tally, play};
use crate::model::{Interrupt, Interruption, Reach, Rpc, Trigger};
use crate::play::testing::{TIMING, scenario, stage_with, step_on_thing};
use crate::play::{Pool, Timing};
use crate::plugin::{
    Connection, Crash, Ending, Failure, InMemory, LaunchError, Launcher, Outcome, Request,
    Surroundings, Watch,
};
use crate::run::confirm::{Confirmed, replay};
use crate::scenario::{Source, parse_scenarios, print_scenario};

const APPLY: Rpc = Rpc::ApplyResourceChange;
const SHORT: Duration = Duration::from_millis(500);
const SKIPPED: Duration = Duration::from_micros(60_000_500);
const SLOW: Duration = Duration::from_secs(2);
const OTHER: &str = "resource \"specimen_thing\" \"b\" { name = \"b\" }";

/// The specimen, but after some applies a kind of call is slow, and panics when it gets Stop or else at its end.
#[derive(Clone, Copy)]
struct Fault {
    rpc: Rpc,
    sound_applies: usize,
    needs_stop: bool,
}

impl Fault {
    fn on_stop(rpc: Rpc, sound_applies: usize) -> Self {
        Self { rpc, sound_applies, needs_stop: true }
    }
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
        let applies = self.2.fetch_add(usize::from(request.rpc == APPLY), SeqCst);
        let is_slow = request.rpc == self.1.rpc && applies >= self.1.sound_applies;
        if !is_slow || (self.1.needs_stop && !stopped) {
            return self.0.exchange(request, watch);
        }
        self.shutdown();
        let crash = Failure::Crashed(Crash::untraced("nil pointer").into());
        Outcome { stopped, over_budget, skipped: SKIPPED, ..Outcome::plain(Err(crash)) }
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

/// What becomes of the fault that the steps show under a short time-out.
fn replayed(fault: Fault, steps: &str) -> Confirmed {
    let mut stage = stage_with("");
    stage.providers[0].launcher = Arc::new(fault);
    let pool = Pool::new(&stage).unwrap();
    let case = scenario(&format!("generated = true\n{steps}"));
    let played = play(&pool, &case, Timing { limit: SHORT, is_hasty: true, ..TIMING });
    let mut tally = Tally::default();
    tally.add(&case, &played, Maker::Injection);
    let confirmed = replay(&pool, &stage, tally.into_candidates().remove(0).witness, 1).unwrap();
    assert!(!confirmed.flaky);
    confirmed
}

fn create() -> String {
    step_on_thing("apply", "", "")
}

/// Those of the scenario as it is read back from its text.
fn interrupts(confirmed: &Confirmed) -> Vec<Option<Interrupt>> {
    let text = print_scenario(&confirmed.witness.scenario);
    let read = parse_scenarios(&Source::new("s.hcl", text.as_str())).unwrap().remove(0);
    read.steps.iter().map(|step| step.interrupt).collect()
}

fn stop(during: Rpc, nth: usize) -> Option<Interrupt> {
    Some(Interrupt {
        during,
        nth,
        by: Interruption::Stop,
        after: Some(Duration::from_millis(60_500)),
    })
}

#[test]
fn a_crash_on_our_stop_gets_a_scenario_that_ends_with_the_stop() {
    let confirmed = replayed(Fault::on_stop(APPLY, 0), &create().repeat(2));
    assert_eq!(interrupts(&confirmed), [stop(APPLY, 1)]);
    assert_eq!(confirmed.witness.observation.trigger, Trigger::Unusual);
}

#[test]
fn the_stop_hits_the_same_call_of_its_step() {
    let steps = step_on_thing("apply", "", OTHER);
    let confirmed = replayed(Fault::on_stop(APPLY, 1), &steps);
    assert_eq!(interrupts(&confirmed), [stop(APPLY, 2)]);
}

#[test]
fn a_stop_in_the_clean_up_gets_a_step_of_its_own() {
    let confirmed = replayed(Fault::on_stop(APPLY, 1), &create());
    assert_eq!(interrupts(&confirmed), [None, stop(APPLY, 1)]);
    assert_eq!(confirmed.witness.scenario.steps[1].refresh, Some(false));
}

#[test]
fn a_slow_call_that_crashes_anyway_gets_no_interrupt() {
    let confirmed = replayed(Fault { needs_stop: false, ..Fault::on_stop(APPLY, 0) }, &create());
    assert_eq!(interrupts(&confirmed), [None]);
}

#[test]
fn calls_that_the_first_play_spared_itself_are_counted() {
    let (plan, validate) = (Rpc::PlanResourceChange, Rpc::ValidateResourceConfig);
    // The plan before the create is sent twice, and the third shows that it has settled.
    assert_eq!(interrupts(&replayed(Fault::on_stop(plan, 1), &create())), [stop(plan, 3)]);
    let steps = create() + &step_on_thing("plan", "", OTHER);
    assert_eq!(
        interrupts(&replayed(Fault::on_stop(validate, 1), &steps)),
        [None, stop(validate, 2)]
    );
}

#[test]
fn the_stop_takes_the_place_of_an_interrupt_that_had_not_come_yet() {
    let steps =
        step_on_thing("apply", "", "interrupt {\nby = \"stop\"\nduring = \"ReadResource\"\n}");
    assert_eq!(interrupts(&replayed(Fault::on_stop(APPLY, 0), &steps)), [stop(APPLY, 1)]);
}

#[test]
fn a_clean_up_after_an_interrupt_keeps_its_new_process() {
    let upgrade = Rpc::UpgradeResourceState;
    let steps = step_on_thing(
        "apply",
        "",
        "interrupt {\nby = \"stop\"\nduring = \"ApplyResourceChange\"\n}",
    );
    let confirmed = replayed(Fault::on_stop(upgrade, 0), &steps);
    assert_eq!(interrupts(&confirmed)[1..], [None, stop(upgrade, 1)]);
    assert_eq!(confirmed.witness.observation.reach, Reach::Config);
}
