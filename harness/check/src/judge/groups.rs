//! Gathers findings into the things to fix, and ranks those from the worst.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::contract::Rule;
use crate::model::{Finding, Standing};

/// The findings that one change would fix.
pub struct Group<'a> {
    pub id: &'a str,
    /// It stands for the group. If any of the group's findings fails the run, this one does.
    pub lead: &'a Finding,
    /// In ranked order, so those in the baseline come last.
    pub others: Vec<&'a Finding>,
    /// Where the group showed. What the baseline knows counts only if it knows the whole group.
    pub places: usize,
}

impl<'a> Group<'a> {
    fn new(id: &'a str, mut findings: Vec<&'a Finding>) -> Option<Self> {
        findings.sort_by_cached_key(|it| rank(it, count_places([*it])));
        let (&lead, others) = findings.split_first()?;
        let counted = findings.iter().copied().filter(|it| it.is_known() == lead.is_known());
        Some(Self { id, lead, others: others.to_vec(), places: count_places(counted) })
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        [self.lead].into_iter().chain(self.others.iter().copied())
    }

    /// Whether the baseline has all of it.
    pub fn is_known(&self) -> bool {
        self.lead.is_known()
    }
}

/// The worst comes first. The order of `findings` has no part in it.
pub fn ranked_groups(findings: &[Finding]) -> Vec<Group<'_>> {
    let mut by_id = BTreeMap::<&str, Vec<&Finding>>::new();
    for finding in findings {
        // A report of an older release has no groups.
        let id = if finding.group.is_empty() { &finding.id } else { &finding.group };
        by_id.entry(id).or_default().push(finding);
    }
    let mut groups: Vec<_> =
        by_id.into_iter().filter_map(|(id, findings)| Group::new(id, findings)).collect();
    groups.sort_by_cached_key(|group| rank(group.lead, group.places));
    groups
}

/// Puts them group after group, each with its lead first.
pub fn rank_findings(findings: &mut Vec<Finding>) {
    let mut ranked = Vec::with_capacity(findings.len());
    for group in ranked_groups(findings) {
        ranked.extend(group.findings().map(|it| Finding { group: group.id.into(), ..it.clone() }));
    }
    *findings = ranked;
}

/// Standing and level come first, so what fails the run is ahead whatever `--fail-on` is.
fn rank(finding: &Finding, places: usize) -> impl Ord + use<'_> {
    let standing = finding.standing.unwrap_or(Standing::New);
    let harm = Rule::from_id(&finding.rule).map(|rule| rule.policy().harm);
    (
        (Reverse(standing), Reverse(finding.level)),
        // A rule of another release comes after all of ours.
        (harm.is_none(), harm),
        (finding.reach, finding.trigger),
        Reverse(places),
        (&finding.type_name, &finding.id),
    )
}

fn count_places<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> usize {
    let mut places = BTreeSet::new();
    for it in findings {
        places.insert((it.kind, &it.type_name, &it.path, &it.location));
        places.extend(
            it.occurrences.iter().map(|at| (at.kind, &at.type_name, &at.path, &at.location)),
        );
    }
    places.len()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Parsed as from a report of the released version, with `fields` laid over it.
    fn finding(id: &str, fields: Value) -> Finding {
        let mut finding = json!({
            "id": id, "rule": "perpetual-diff", "level": "error", "reach": "config",
            "kind": "resource", "type": format!("type_{id}"), "message": "", "occurrences": [],
            "flaky": false, "scenario": "", "details": [], "requests": [], "generated": true,
            "new_occurrences": [],
        });
        finding.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        serde_json::from_value(finding).unwrap()
    }

    fn ranked_ids(mut findings: Vec<Finding>) -> String {
        rank_findings(&mut findings);
        findings.into_iter().map(|it| it.id).collect()
    }

    #[test]
    fn each_criterion_outweighs_the_next_in_any_order_of_input() {
        let elsewhere = json!([{ "kind": "data", "type": "other" }]);
        let mut findings = vec![
            finding("z", json!({ "rule": "apply-null", "reach": "api" })),
            finding("y", json!({ "rule": "provider-crashed", "reach": "api" })),
            finding("x", json!({ "occurrences": elsewhere })),
            finding("v", json!({})),
            finding("w", json!({})),
            finding("u", json!({ "trigger": "odd", "occurrences": elsewhere })),
            finding("t", json!({ "reach": "state" })),
            finding("s", json!({ "rule": "stop-ignored" })),
            finding("r", json!({ "rule": "of-a-later-release" })),
            finding("q", json!({ "rule": "apply-null", "level": "warning" })),
        ];
        for _ in 0..findings.len() {
            findings.rotate_left(1);
            assert_eq!(ranked_ids(findings.clone()), "zyxvwutsrq");
        }
    }

    #[test]
    fn a_group_stays_together_and_counts_each_place_once() {
        let findings = vec![
            finding("a", json!({})),
            finding("b", json!({ "group": "g", "level": "warning" })),
            finding("c", json!({ "group": "g" })),
            finding("d", json!({ "group": "g", "type": "type_c" })),
        ];
        let places: Vec<_> = ranked_groups(&findings).iter().map(|it| (it.id, it.places)).collect();
        assert_eq!(places, [("g", 2), ("a", 1)]);
        assert_eq!(ranked_ids(findings), "cdba");
    }

    #[test]
    fn what_is_new_never_hides_behind_what_is_known() {
        let findings = vec![
            finding("a", json!({ "standing": "known", "rule": "apply-null" })),
            finding("b", json!({ "group": "g", "standing": "known" })),
            finding("c", json!({ "group": "g", "standing": "excused", "level": "warning" })),
            finding("d", json!({ "group": "g", "standing": "new", "level": "warning" })),
        ];
        let groups = ranked_groups(&findings);
        let seen: Vec<_> = groups.iter().map(|it| (it.is_known(), it.places)).collect();
        assert_eq!(seen, [(false, 2), (true, 1)]);
        assert_eq!(ranked_ids(findings), "dcba");
    }

    #[test]
    fn a_finding_of_an_older_report_is_its_own_group() {
        let mut findings = vec![finding("a", json!({})), finding("b", json!({}))];
        rank_findings(&mut findings);
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.group.as_str())), ["a", "b"]);
    }
}
