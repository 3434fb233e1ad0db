//! Whole runs on the specimen in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use specimen::{FAULTS, Fault};

use super::*;
use crate::model::{Event, Report};
use crate::plugin::{Connection, InMemory, LaunchError, Launcher, Surroundings};

fn check(
    launcher: impl Launcher + 'static,
    types: &[&str],
    time: Option<Duration>,
    listener: &(dyn Fn(&Event<'_>) + Sync),
) -> Report {
    let out = tempfile::tempdir().unwrap();
    let options = Options {
        launcher: Some(Arc::new(launcher)),
        specimen_faults: Some(String::new()),
        types: types.iter().map(|name| (*name).to_owned()).collect(),
        out: out.path().to_owned(),
        jobs: 1,
        time,
        ..Options::default()
    };
    run(&options, listener).0
}

/// The others take a process, an old release or a scenario of the user's.
fn shows_in_memory(fault: &&Fault) -> bool {
    !fault.needs_process && !fault.needs_old_release() && fault.name != "move-unsupported"
}

fn finds_each_fault(protocol: u8) {
    let faults = FAULTS.iter().filter(shows_in_memory);
    let mut wrong = Vec::new();
    for fault in faults.filter(|fault| protocol == 6 || !fault.needs_protocol_6) {
        let types = match fault.type_name {
            "" => vec!["specimen_delay"],
            // A type whose schema is refused isn't played, and a run needs something to play.
            name => vec![name, "shout"],
        };
        let report = check(InMemory::new(protocol, fault.name), &types, None, &|_| ());
        let found = report.findings.iter().map(|it| (&*it.rule, it.reach.name(), it.flaky));
        let own = (!fault.rule.is_empty()).then_some((fault.rule, fault.reach, false));
        if !found.clone().eq(own) {
            let places = Vec::from_iter(report.findings.iter().map(|it| (&it.path, &it.scenario)));
            wrong.push(format!("{}: {:?} in {places:?}", fault.name, Vec::from_iter(found)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_whole_suite_gives_each_fault_its_own_finding_on_protocol_5() {
    finds_each_fault(5);
}

#[test]
fn the_whole_suite_gives_each_fault_its_own_finding_on_protocol_6() {
    finds_each_fault(6);
}

#[test]
fn more_time_plays_more_cases() {
    let scenarios = |time| check(InMemory::new(6, ""), &["shout"], time, &|_| ()).stats.scenarios;
    assert!(scenarios(Some(Duration::from_secs(2))) > scenarios(None));
}

/// Starts for as long as it is allowed to.
struct Failing(InMemory, Arc<AtomicUsize>);

impl Launcher for Failing {
    fn start(&self, given: Surroundings<'_>) -> Result<Box<dyn Connection>, LaunchError> {
        match self.1.load(SeqCst) {
            0 => self.0.start(given),
            _ => Err(LaunchError::Setup("the binary is gone".into())),
        }
    }
}

#[test]
fn an_error_in_the_extra_time_ends_the_run() {
    let extra_times = Arc::new(AtomicUsize::new(0));
    let launcher = Failing(InMemory::new(6, ""), extra_times.clone());
    let report = check(launcher, &["shout"], Some(Duration::from_secs(600)), &|event| {
        extra_times
            .fetch_add(matches!(event, Event::Preparing("exploring further")).into(), SeqCst);
    });
    assert!(report.incomplete.unwrap().contains("the binary is gone"));
}
