use std::fs;

use tempfile::{TempDir, tempdir};

use super::*;
use crate::model::{Coverage, Depth, Digest, Kind, Level, Reach, Reached, Scope};

const FORMAT_1: &str = r#"{"format_version": 1, "suite_version": 1,
  "findings": [
    {"type":"a_b","kind":"resource","path":null,"rule":"expectation-failed","id":"old","reason":"Why."},
    {"type":"a_b","kind":"resource","path":"size","rule":"provider-crashed","id":"c","reason":"Later."}
  ],
  "coverage": [{"kind":"resource","type":"a_b","reached":"applied"}]
}"#;

fn place() -> Occurrence {
    Occurrence { type_name: "a_b".into(), kind: Kind::Resource, path: None, location: None }
}

fn finding(id: &str, former_id: Option<&str>) -> Finding {
    let fields = serde_json::json!({
        "id": id, "former_ids": Vec::from_iter(former_id), "rule": "expectation-failed", "level": Level::Error,
        "reach": Reach::Config, "kind": "resource", "type": "a_b", "message": "",
        "occurrences": [place()], "flaky": false, "scenario": "s", "details": [], "requests": [],
        "generated": false, "new_occurrences": [],
    });
    serde_json::from_value(fields).unwrap()
}

/// A run in which the one case showed the findings, and was played this far.
fn run(findings: &[Finding], case: &str, depth: Depth) -> (Report, Cases) {
    let (mut cases, case) = (Cases::default(), Digest::of(&[case]));
    cases.note_played(case, depth);
    for finding in findings {
        cases.note_sighting(Digest::of_sighting(&finding.id, &place()), case, depth);
    }
    (Report { findings: findings.to_vec(), ..Report::default() }, cases)
}

/// The same, as a run without flags that gets the type to `applied`.
fn full_run(findings: &[Finding]) -> (Report, Cases) {
    let row = serde_json::json!({
        "kind": "resource", "type": "a_b", "reached": "applied", "scenarios": 1, "settable": 0,
        "attributes": [],
    });
    let (report, cases) = run(findings, "x", Depth::Whole);
    let scope = Scope { whole_suite: true, all_types: true, ..Scope::default() };
    (Report { scope, coverage: vec![serde_json::from_value(row).unwrap()], ..report }, cases)
}

fn narrowed((mut report, cases): (Report, Cases), narrow: fn(&mut Scope)) -> (Report, Cases) {
    narrow(&mut report.scope);
    (report, cases)
}

const NARROWINGS: [fn(&mut Scope); 3] = [
    |scope| scope.cases = Some(0),
    |scope| scope.no_apply = true,
    |scope| scope.whole_suite = false,
];

struct Stored(TempDir);

impl Stored {
    fn new(text: Option<&str>) -> Self {
        let stored = Self(tempdir().unwrap());
        text.inspect(|text| fs::write(stored.path(), text).unwrap());
        stored
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("baseline.json")
    }

    fn open(&self) -> Baseline {
        Baseline::open(&self.path(), true, 1).unwrap()
    }

    fn update(&self, (report, cases): (Report, Cases)) -> Vec<String> {
        self.open().update(&report, &cases).unwrap();
        self.entries()
    }

    fn entries(&self) -> Vec<String> {
        let describe = |it: Entry| {
            [Some(it.id), it.reason].into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        self.open().file.findings.into_iter().map(describe).collect()
    }

    fn knows(&self, finding: Finding) -> bool {
        let mut report = Report { findings: vec![finding], ..Report::default() };
        self.open().judge(&mut report);
        report.findings[0].is_known()
    }
}

#[test]
fn format_1_is_migrated_whole() {
    let stored = Stored::new(Some(FORMAT_1));
    assert!(stored.knows(finding("old", None)));
    assert_eq!(stored.update(run(&[], "x", Depth::Whole)), ["old Why.", "c Later."]);
    let text = fs::read_to_string(stored.path()).unwrap();
    assert!(text.contains(r#""format_version": 2"#) && text.contains(r#""applied""#), "{text}");

    // An entry learns its case when it shows, and can be fixed from then on.
    stored.update(run(&[finding("old", None)], "x", Depth::Whole));
    assert_eq!(stored.update(run(&[], "x", Depth::Whole)), ["c Later."]);
}

#[test]
fn an_entry_without_cases_is_presumed_fixed_by_a_default_run_and_never_deleted() {
    let stored = Stored::new(Some(&FORMAT_1.replace(r#","reason":"Later.""#, "")));
    let presumed = |(report, cases): (Report, Cases)| -> Vec<bool> {
        stored.open().fixed(&report, &cases).iter().map(|it| it.is_presumed).collect()
    };
    assert_eq!(presumed(full_run(&[])), [true, true]);
    for narrow in NARROWINGS {
        assert!(presumed(narrowed(full_run(&[]), narrow)).is_empty());
    }
    assert_eq!(stored.update(full_run(&[])), ["old Why.", "c"]);
    let (report, cases) = full_run(&[]);
    assert_eq!(Vec::from_iter(stored.open().unproven(&report, &cases)), ["c", "old"]);
}

#[test]
fn an_entry_goes_once_each_of_its_cases_got_as_far_without_it() {
    let (stored, found) = (Stored::new(None), [finding("a", None)]);
    stored.update(run(&found, "x", Depth::Stopped(5)));
    stored.update(run(&found, "y", Depth::Whole));
    assert_eq!(stored.update(run(&[], "z", Depth::Whole)), ["a"]);
    assert_eq!(stored.update(run(&[], "y", Depth::Whole)), ["a"]);
    assert_eq!(stored.update(run(&[], "x", Depth::Stopped(4))), ["a"]);
    assert_eq!(stored.update(run(&[], "x", Depth::Stopped(5))), [""; 0]);
}

#[test]
fn neither_a_flaky_nor_an_ignored_finding_is_fixed() {
    let stored = Stored::new(None);
    let found = [Finding { flaky: true, ..finding("flaky", None) }, finding("ignored", None)];
    stored.update(run(&found, "x", Depth::Whole));
    let (_, cases) = run(&found[1..], "x", Depth::Whole);
    assert_eq!(stored.update((Report::default(), cases)), ["flaky", "ignored"]);
}

#[test]
fn what_a_case_shows_by_chance_is_never_fixed() {
    let stored = Stored::new(None);
    let (report, mut cases) = run(&[finding("a", None)], "x", Depth::Whole);
    cases.note_chance(Digest::of(&["x"]));
    stored.update((report, cases));
    assert_eq!(stored.update(run(&[], "x", Depth::Whole)), ["a"]);
}

#[test]
fn updates_at_once_lose_nothing() {
    let stored = Stored::new(None);
    let opened: Vec<_> = (0..8).map(|number| (number.to_string(), stored.open())).collect();
    std::thread::scope(|scope| {
        for (id, mut baseline) in opened {
            let (report, cases) = run(&[finding(&id, None)], &id, Depth::Whole);
            scope.spawn(move || baseline.update(&report, &cases).unwrap());
        }
    });
    assert_eq!(stored.entries().concat(), "01234567");
}

#[test]
fn a_former_id_is_known_until_its_entry_is_migrated() {
    let stored = Stored::new(Some(FORMAT_1));
    let split = [finding("one", Some("old")), finding("two", Some("old"))];
    assert!(stored.knows(split[0].clone()));
    for narrow in NARROWINGS {
        let less = || narrowed(full_run(&split[..1]), narrow);
        assert_eq!(stored.update(less()), ["old Why.", "one Why.", "c Later."]);
        assert_eq!(Vec::from_iter(stored.open().former_ids(&less().0)), ["old"]);
        assert!(stored.knows(split[1].clone()));
    }
    assert_eq!(stored.update(full_run(&split)), ["one Why.", "two Why.", "c Later."]);
    assert!(!stored.knows(finding("three", Some("old"))));
    assert!(!stored.knows(finding("three", Some("one"))));
}

#[test]
fn a_finding_without_a_reproducer_can_be_known_and_a_snapshot_cannot() {
    let stored = Stored::new(Some(FORMAT_1));
    assert!(stored.knows(Finding { reproducer: None, ..finding("old", None) }));
    assert!(!stored.knows(Finding { scenario: String::new(), ..finding("old", None) }));
}

#[test]
fn only_a_run_with_the_same_means_lowers_a_row() {
    let stored = Stored::new(None);
    let update = |reached, aids: &[&str], no_apply| {
        let row = Coverage {
            kind: Kind::Resource,
            type_name: "a_b".into(),
            reached,
            operations: BTreeMap::new(),
            blocked_by: None,
            advice: None,
            scenarios: 1,
            settable: 0,
            attributes: Vec::new(),
        };
        let aids = aids.iter().map(|flag| (*flag).to_owned()).collect();
        let scope =
            Scope { whole_suite: true, all_types: true, no_apply, aids, ..Scope::default() };
        stored
            .update((Report { coverage: vec![row], scope, ..Report::default() }, Cases::default()));
        stored.open().file.coverage[0].reached
    };
    assert_eq!(update(Reached::Applied, &["--examples"], false), Reached::Applied);
    assert_eq!(update(Reached::None, &[], false), Reached::Applied);
    assert_eq!(update(Reached::Planned, &["--examples"], true), Reached::Applied);
    assert_eq!(update(Reached::Api, &["--examples"], false), Reached::Api);
}

#[test]
fn a_row_that_a_flag_may_have_brought_is_gone_only_under_that_flag() {
    for (flag, is_kept) in [("--examples", true), ("--with", true), ("--time", false)] {
        let stored = Stored::new(None);
        let rows_after = |aids: &[&str], has_row: bool| {
            let (mut report, cases) = full_run(&[]);
            report.scope.aids = aids.iter().map(|flag| (*flag).to_owned()).collect();
            report.coverage.retain(|_| has_row);
            stored.update((report, cases));
            stored.open().file.coverage.len()
        };
        assert_eq!(rows_after(&[flag], true), 1);
        assert_eq!(rows_after(&[], false), usize::from(is_kept), "{flag}");
        assert_eq!(rows_after(&[flag], false), 0);
    }
}
