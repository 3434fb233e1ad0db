mod fixtures;
mod formats;
mod groups;

use fixtures::{covered, crash, numbered, report};

use super::*;
use crate::contract::Rule;
use crate::gate::is_unprintable;
use crate::model::{
    Core, Coverage, Excerpt, Finding, Kind, Level, Operation, OtherLine, Reach, Reached, Report,
};
use crate::scenario::{Source, SourceError, Span};

fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/../../snapshots/report"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

fn whole(report: &Report, palette: Palette) -> String {
    render_findings(&report.findings, palette) + &render_summary(report, palette)
}

fn source_error(text: &str, range: std::ops::Range<usize>) -> String {
    let source = Source::new("checks/a.hcl", text);
    let error = SourceError::new("there is no step `aply`", &Span(Some((source, range))));
    errors::source_error(&error.with_help("did you mean `apply`?"), Palette::Plain)
}

#[test]
fn a_simulated_type_was_not_stopped() {
    let coverage = [covered("example_queue", Reached::Simulated, Some("its API was simulated"))];
    assert_eq!(blockers::render(&coverage, Palette::Plain), "");
}

#[test]
fn a_small_run() {
    let warning = Finding {
        reach: Reach::OldState,
        flaky: true,
        only_in: Some(Core::Terraform),
        ..numbered(1, "upgrade-unknown", Level::Warning)
    };
    let coverage = vec![
        Coverage {
            kind: Kind::Data,
            operations: [(Operation::Read, Some(Reached::None))].into(),
            ..covered("example_key", Reached::None, Some("Invalid PEM"))
        },
        covered("example_bucket", Reached::Applied, None),
        covered("example_queue", Reached::Api, Some("403 Forbidden")),
    ];
    let mut report = report(vec![crash(), warning], coverage);
    report.notes.push("reproducers are in .provider-check".into());
    let plain = whole(&report, Palette::Plain);
    assert_snapshot("small_run", &plain);

    let coloured = whole(&report, Palette::Coloured);
    assert_ne!(coloured, plain);
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn many_types_are_counted() {
    let row = |number: usize| {
        let name = format!("example_type{number}");
        match number % 100 {
            0 => covered(&name, Reached::Applied, None),
            1 => covered(&name, Reached::None, Some(&format!("odd value {number}"))),
            2..20 => covered(&name, Reached::Validated, Some(&format!("{name} needs a region"))),
            _ => covered(&name, Reached::Api, Some(&format!("403, RequestID: r{number}"))),
        }
    };
    let report = report(Vec::new(), (0..1600).map(row).collect());
    assert_snapshot("many_types", &whole(&report, Palette::Plain));
}

#[test]
fn types_with_one_reason_are_shown_with_a_real_example_of_it() {
    let row = |name, reason| covered(name, Reached::Api, Some(reason));
    let rows = vec![
        row("x_a", "no reply in 1.5s, RequestID: r1"),
        row("x_b", "no reply in 2s, RequestID: r2"),
    ];
    let report = report(Vec::new(), rows);
    let summary = render_summary(&report, Palette::Plain);
    assert!(summary.contains("  x_a, x_b\n    no reply in 1.5s, RequestID: r1\n"), "{summary}");
    for format in [Format::Markdown, Format::Html] {
        let page = render(format, &report).replace('\\', "");
        assert!(page.contains("api: create, read; none: update, delete, import"), "{page}");
    }
}

#[test]
fn many_findings_stay_readable_and_hide_no_rule() {
    let mut findings: Vec<_> = (0..300)
        .map(|number| match number % 2 {
            0 => numbered(number, "perpetual-diff", Level::Error),
            _ => numbered(number, "import-diff", Level::Warning),
        })
        .collect();
    findings.push(numbered(999, "apply-null", Level::Error));
    let text = render_findings(&findings, Palette::Plain);
    assert!(text.lines().count() < 500, "{text}");
    assert!(text.contains("error[apply-null]: fault 999"));
    assert!(text.contains("These are 80 of the 281 lesser groups."));
    let summary = render_summary(&report(findings.clone(), Vec::new()), Palette::Plain);
    assert!(summary.contains("   1. error[apply-null]: fault 999"), "{summary}");
    assert!(summary.contains("281 more: 150 import-diff, 131 perpetual-diff"), "{summary}");

    findings.reverse();
    assert_eq!(render_findings(&findings, Palette::Plain), text);
}

#[test]
fn only_a_whole_and_deep_run_has_passed() {
    let applied = || vec![covered("a", Reached::Applied, None)];
    let warned = report(vec![numbered(1, "import-diff", Level::Warning)], applied());
    let shallow = report(Vec::new(), vec![covered("a", Reached::Planned, None)]);
    let interrupted = Report { incomplete: Some("interrupted".into()), ..warned.clone() };
    for (report, fail_on, verdict) in [
        (&warned, Level::Error, "PASSED: 0 errors, 1 warning; 1 of 1 type ran to a result"),
        (&warned, Level::Warning, "FAILED: 0 errors, 1 warning; 1 of 1 type ran to a result"),
        (&shallow, Level::Error, "PARTLY CHECKED: 0 errors, 0 warnings, but 0 of 1 type ran"),
        (&report(vec![], vec![]), Level::Error, "PARTLY CHECKED: 0 errors, 0 warnings, but no"),
        (&interrupted, Level::Error, "INCOMPLETE: interrupted; 0 errors, 1 warning so far"),
    ] {
        let summary = render_summary(&Report { fail_on, ..report.clone() }, Palette::Plain);
        assert!(summary.lines().last().unwrap().starts_with(verdict), "{summary}");
    }
}

/// A report with this text wherever outside text can stand.
fn saying(text: &str) -> Report {
    let some = || Some(text.to_owned());
    let mut finding = Finding {
        type_name: text.into(),
        path: some(),
        message: text.into(),
        location: some(),
        scenario: text.into(),
        details: vec![text.into()],
        requests: vec![text.into()],
        user_sees: some(),
        excerpt: Some(Excerpt { file: text.into(), first_line: 1, text: text.into(), line: 1 }),
        replay: some(),
        scenario_text: some(),
        cause: some(),
        other_lines: vec![OtherLine { location: text.into(), reproducer: some(), replay: some() }],
        ..crash()
    };
    finding.occurrences[0].type_name = text.into();
    let mut findings = vec![Finding { level: Level::Warning, ..finding.clone() }; 11];
    findings.push(finding.clone());
    let without_source =
        Finding { id: text.into(), group: format!("{text}."), location: None, ..finding };
    findings.extend([without_source.clone(), without_source]);
    let row = Coverage { advice: some(), ..covered(text, Reached::None, Some(text)) };
    let mut report = report(findings, vec![row]);
    report.provider.name = text.into();
    report.notes.push(text.into());
    report.incomplete = some();
    report
}

#[test]
fn outside_text_stays_text() {
    let at_each_wrap = "::error::x ".repeat(40);
    for text in [
        "\x1b]0;title\x07\x1b[2J\u{9b}1m\x7f\r\u{202e}\u{2066}\u{2028}\u{e0041}\0",
        "::error::a\n  ::stop-commands::b\r::c\n\t\u{a0}::d",
        "x ##[error]a ###[b ##vso[task.complete] ##teamcity[c]",
        &at_each_wrap,
        &"界".repeat(5000),
        &"a\n".repeat(5000),
        "",
    ] {
        let report = saying(text);
        let json = render(Format::Json, &report);
        assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);

        let level = annotate_snippets::Level::ERROR;
        let shown = whole(&report, Palette::Plain)
            + &errors::diagnostic(level, text, None, Some(text), Palette::Plain)
            + &source_error(text, 1..5);
        assert!(shown.lines().count() < 1000);
        assert!(shown.lines().all(|line| line.chars().count() < 4200));
        let files: String = Format::ALL.iter().map(|format| render(*format, &report)).collect();
        for line in shown.split('\n').chain(files.split('\n')) {
            assert!(!line.contains(is_unprintable), "{line:?}");
            assert!(!line.trim_start().starts_with("::"), "{line:?}");
            assert!(!["##[", "##vso[", "##teamcity["].iter().any(|it| line.contains(it)), "{line}");
        }
    }
}

#[test]
fn an_excerpt_without_its_line_is_left_out() {
    for line in [0, 7, 13, usize::MAX] {
        let mut finding = crash();
        finding.excerpt.as_mut().unwrap().line = line;
        assert!(!render_findings(&[finding], Palette::Plain).contains("-->"));
    }
}

#[test]
fn a_mistake_in_a_file_is_pointed_at() {
    assert_snapshot("source_error", &source_error("scenario \"é\" {\r\n  aply {\r\n}", 19..23));
    let text = "é\t##[ \r\n\n界 ";
    for start in 0..text.len() + 3 {
        for end in 0..text.len() + 3 {
            assert!(source_error(text, start..end).contains("checks/a.hcl:"));
        }
    }
}

#[test]
fn the_json_report() {
    let report = report(vec![crash()], vec![covered("example_bucket", Reached::Applied, None)]);
    assert_snapshot("json", &render("json".parse().unwrap(), &report));
    assert!("xml".parse::<Format>().unwrap_err().contains("json"));
}

#[test]
fn every_rule_is_explained() {
    let list = explain(None).unwrap();
    for rule in Rule::ALL {
        assert!(list.contains(rule.id()));
        assert!(explain(Some(rule.id())).unwrap().contains(rule.title()));
    }
    assert_snapshot("explain", &explain(Some("Provider_Crashed")).unwrap());
}

#[test]
fn an_unknown_rule_gets_a_suggestion() {
    for (given, remedy) in [
        ("provider-crash", "did you mean `provider-crashed`?"),
        ("perpetual", "did you mean `perpetual-diff`?"),
        ("zzz", "`provider-check explain` lists them all"),
    ] {
        assert_eq!(explain(Some(given)), Err(format!("there is no rule `{given}`; {remedy}")));
    }
}
