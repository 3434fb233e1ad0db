//! What the default run sends must not change unless the suite's version does.

use std::collections::BTreeMap;

use super::*;
use crate::model::Digest;
use crate::play::Pool;
use crate::play::testing::stage_of;
use crate::plugin::InMemory;

/// The digest of what each version sends. The row of a released version never changes.
const SUITES: &[(u32, &str)] = &[(2, "ff67b12accc1")];

#[test]
fn the_specimen_is_sent_what_this_version_of_the_suite_sends() {
    let specimen = InMemory::new(6, "");
    let (stage, templates) = (stage_of(&specimen), built_in_templates());
    let (plan, targets) = (plan_of(&stage, &templates), targets(&stage));
    let mut sent = String::new();
    for target in &targets {
        specimen.requests.lock().clear();
        let (pool, budget) = (Pool::new(&stage).unwrap(), Budget::shared_by(targets.len()));
        Explorer::new(&plan, target).run(&pool, budget, Sampling::InSample).unwrap();
        let mut by_call: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for (rpc, messages) in specimen.requests.lock().iter() {
            by_call.entry(*rpc).or_default().push(hex::encode(messages.concat()));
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
