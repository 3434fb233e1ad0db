//! `provider-check demo` and `explain`: what a new user runs first.

use crate::support::Project;

#[test]
fn the_demo_shows_its_four_findings_and_each_replays() {
    let project = Project::new("", 6);
    let run = project.run(&["demo"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    assert_eq!(run.stderr, "");
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("error[")).count(), 4);
    assert!(!run.stdout.contains("core::panicking"), "{}", run.stdout);

    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/../../snapshots/cli"));
    settings.set_prepend_module_to_snapshot(false);
    // Frames, and the ids that hash them, vary with the compiler; counts grow with the suite.
    settings.add_filter(r"= details: .*\n( {13}.*\n)*", "= details: [frames]\n");
    settings.add_filter(r"\.rs:\d+", ".rs:[line]");
    settings.add_filter(r"\b[0-9a-f]{8}\b", "[id]");
    settings.add_filter(r"[\d,]+ scenarios and [\d,]+ calls in [\d.]+s", "[counts]");
    settings.add_filter(r"(?m)^(  \S+) +[\d,]+ +(\d+ of \d+|-)  ", "$1 [counts] ");
    // On a busy machine the short create may be over before the first of these interrupts it.
    settings.add_filter(r#""[\w -]+ during create""#, "[an interrupted create]");
    settings.bind(|| insta::assert_snapshot!("demo", run.stdout));

    let commands = run.stdout.lines().filter_map(|line| line.split_once("replay: provider-check "));
    for (_, command) in commands {
        let mut replays = (0..5).map(|_| project.run(&command.split(' ').collect::<Vec<_>>()));
        // Here too the interrupt may come late.
        let replay = replays.find(|it| it.code != Some(0)).expect(command);
        let id = command.split('/').nth(1).unwrap();
        assert_eq!(replay.code, Some(1), "{replay:?}");
        assert!(replay.stdout.contains(&format!("= id: {id}")), "{replay:?}");
    }
}

#[test]
fn explain_lists_the_rules_and_explains_one() {
    let project = Project::new("", 6);
    let list = project.run(&["explain"]);
    assert_eq!(list.code, Some(0));
    for fault in specimen::FAULTS {
        assert!(list.stdout.contains(fault.rule), "{} is not listed", fault.rule);
    }
    let one = project.run(&["explain", "stop-ignored"]);
    assert_eq!(one.code, Some(0));
    assert!(one.stdout.contains("How to fix it") && one.stdout.contains("ctx.Done()"), "{one:?}");
}

#[test]
fn explain_suggests_the_rule_that_was_meant() {
    let run = Project::new("", 6).run(&["explain", "stop-ignord"]);
    assert_eq!(run.code, Some(2));
    assert!(run.stderr.contains("stop-ignored"), "{run:?}");
}
