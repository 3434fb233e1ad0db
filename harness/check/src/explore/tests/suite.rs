//! What the default run sends must not change unless the suite's version does.

use std::collections::BTreeMap;
use std::time::Duration;

use super::*;
use crate::model::{Digest, Rpc};
use crate::play::testing::stage_of;
use crate::play::{Pool, Timing};
use crate::plugin::InMemory;

/// The digest of what each version sends. The row of a released version never changes.
const SUITES: &[(u32, &str)] = &[(2, "2df3986c94c3")];

#[test]
fn the_specimen_is_sent_what_this_version_of_the_suite_sends() {
    let specimen = InMemory::new(6, "");
    let (stage, templates) = (stage_of(&specimen), built_in_templates());
    // No variation gets less time than this, so a slow machine changes no limit.
    let timing = Timing { limit: Duration::from_millis(500), ..TIMING };
    let (plan, targets) = (Plan { timing, ..plan_of(&stage, &templates) }, targets(&stage));
    let mut sent = String::new();
    for target in &targets {
        specimen.requests.lock().clear();
        let (pool, budget) = (Pool::new(&stage).unwrap(), Budget::new(targets.len(), None));
        Explorer::new(&plan, target).run(&pool, budget, Sampling::InSample).unwrap();
        let mut by_call: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (rpc, messages) in specimen.requests.lock().iter() {
            // The specimen's lock ids are random.
            let contents = if *rpc == Rpc::UnlockState { Vec::new() } else { messages.concat() };
            by_call.entry(*rpc).or_default().push(hex::encode(contents));
        }
        sent += &format!("{}\n", target.subject);
        for (rpc, mut requests) in by_call {
            // Some cases send several at once.
            requests.sort();
            sent +=
                &format!("  {rpc}: {} {}\n", requests.len(), Digest::of(&[&requests.join(" ")]));
        }
    }
    insta::assert_snapshot!(sent);
    assert_eq!(
        SUITES.last(),
        Some(&(builtin_scenarios::VERSION, &*Digest::of(&[&sent]).to_string())),
        "the cases have changed: raise VERSION in scenarios/src/lib.rs, and add a row to SUITES"
    );
}
