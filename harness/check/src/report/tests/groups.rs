//! Every format shows a group once, and loses none of its findings.

use serde_json::Value;

use super::*;
use crate::model::Standing;

/// One bug in an attribute that all types have.
fn in_region(number: usize) -> Finding {
    Finding {
        group: "b41c77d0".into(),
        cause: Some("the attribute `region`, which most types share".into()),
        path: Some("region".into()),
        message: "the final plan differs".into(),
        replay: Some(format!("replay-{number}")),
        ..numbered(number, "perpetual-diff", Level::Error)
    }
}

/// Three faults: one panic at two lines, and another panic.
fn in_one_function() -> Vec<Finding> {
    let at = |line: usize| format!("internal/provider/bucket.go:{line}");
    let cause = Some("the function provider.(*bucket).Create".to_owned());
    let other_line =
        OtherLine { location: at(140), reproducer: None, replay: Some("replay-140".into()) };
    let other_panic = Finding {
        group: crash().group,
        cause: cause.clone(),
        location: Some(at(150)),
        replay: Some("replay-150".into()),
        ..numbered(999, "provider-crashed", Level::Error)
    };
    vec![other_panic, Finding { cause, other_lines: vec![other_line], ..crash() }]
}

fn large() -> Report {
    let findings = (0..351).map(in_region).chain(in_one_function()).collect();
    report(findings, vec![covered("example_type7", Reached::Applied, None)])
}

fn sarif_results(report: &Report) -> Vec<Value> {
    let sarif: Value = serde_json::from_str(&render(Format::Sarif, report)).unwrap();
    sarif["runs"][0]["results"].as_array().unwrap().clone()
}

#[test]
fn the_terminal_ends_with_the_ranked_groups() {
    assert_snapshot("groups", &whole(&large(), Palette::Plain));
}

#[test]
fn a_single_group_is_no_list() {
    let summary = render_summary(&report(vec![crash()], Vec::new()), Palette::Plain);
    assert!(summary.contains("To fix: error[provider-crashed]") && !summary.contains(" 1. "));
    assert!(!render_summary(&report(Vec::new(), Vec::new()), Palette::Plain).contains("To fix"));
}

#[test]
fn each_format_has_one_entry_for_a_group() {
    let report = large();
    assert_eq!(sarif_results(&report).len(), 2);
    assert_eq!(render_annotations(&report).lines().count(), 2);
    for (format, entry) in
        [(Format::Junit, "<failure"), (Format::Markdown, "<details>"), (Format::Html, "<li ")]
    {
        assert_eq!(render(format, &report).matches(entry).count(), 2, "{format:?}");
    }
    let html = render(Format::Html, &report);
    assert_eq!(html.find("<h2"), html.find("<h2>To fix"));
}

#[test]
fn the_files_that_are_not_cut_name_every_finding() {
    let report = large();
    for format in [Format::Junit, Format::Sarif, Format::Html] {
        let text = render(format, &report);
        for it in &report.findings {
            let parts = [&it.id].into_iter().chain(&it.replay);
            parts.for_each(|part| assert!(text.contains(part), "{format:?} lacks {part}"));
        }
    }
    assert!(!render(Format::Junit, &report).contains("conforms"));
}

#[test]
fn each_fault_in_a_function_shows_its_own_reproducer() {
    let report = report(in_one_function(), Vec::new());
    let with_findings = Format::ALL.iter().filter(|format| **format != Format::Lcov);
    let files = with_findings.map(|format| render(*format, &report));
    for text in files.chain([whole(&report, Palette::Plain), render_annotations(&report)]) {
        for part in ["3f9a1c0e/scenario.hcl", "go:140", "replay-140", "go:150", "replay-150"] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
}

#[test]
fn a_new_finding_leads_a_group_that_the_baseline_knows() {
    let standing = |number| Some(if number == 7 { Standing::New } else { Standing::Known });
    let findings = (0..9).map(|it| Finding { standing: standing(it), ..in_region(it) });
    let report = report(findings.collect(), Vec::new());
    let text = whole(&report, Palette::Plain);
    for part in ["replay: replay-7", "8 findings in the baseline", "FAILED: 1 error, 0 warnings;"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let result = &sarif_results(&report)[0];
    assert_eq!(result["baselineState"], "new");
    assert_eq!(result["partialFingerprints"]["providerCheckId/v1"], "00000007");
    assert!(render(Format::Junit, &report).contains("failures=\"1\""));
    assert!(render_annotations(&report).starts_with("::error "));
}
