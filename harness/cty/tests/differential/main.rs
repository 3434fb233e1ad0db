//! Generated cases, compared with go-cty and tftypes. Needs Go.
#![cfg(test)]

extern crate provider_check_cty as cty;

mod cases;
#[path = "../../../../interop/oracle/compare.rs"]
mod compare;

use std::collections::BTreeMap;

use compare::{Agreement, Oracle};

const DEFAULT_CASES: u64 = 20_000;
const MAX_DIFFERENCES: usize = 50;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

#[test]
fn generated_cases_differ_only_as_documented() {
    let first = setting("PROVIDER_CHECK_FIRST_CASE", 0);
    let count = setting("PROVIDER_CHECK_CASES", DEFAULT_CASES);
    let mut oracle = Oracle::start();
    let mut tally = BTreeMap::<_, u64>::new();
    let mut differences = 0;
    for seed in first..first + count {
        let cases::Case { codec, ty, bytes, sibling } = cases::case(seed);
        let coding = oracle.compare(codec, &ty, &bytes);
        let equality = match coding {
            Ok(Agreement::Same) => oracle.compare_equality(codec, &ty, [&bytes, &sibling]),
            _ => None,
        };
        for (subject, comparison) in [("coding", Some(coding)), ("equality", equality)] {
            match comparison {
                Some(Ok(agreement)) => *tally.entry((subject, agreement)).or_default() += 1,
                Some(Err(difference)) => {
                    println!("case {seed}: {difference}");
                    differences += 1;
                }
                None => {}
            }
        }
        assert!(differences < MAX_DIFFERENCES, "stopped at case {seed}");
    }
    for ((subject, agreement), cases) in &tally {
        println!("{cases:>8} {subject}: {agreement:?}");
    }
    assert_eq!(differences, 0);
    // An oracle that fails at everything, or excuses that cover too much, must not pass.
    let agreed = [Agreement::Same, Agreement::BothReject, Agreement::BothPanic]
        .map(|agreement| tally.get(&("coding", agreement)).copied().unwrap_or(0));
    assert!(agreed.iter().sum::<u64>() >= count * 9 / 10, "too few cases agree outright");
}
