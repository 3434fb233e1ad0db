//! JUnit XML: a test case for each finding, and one for each type that has none that fails.

use std::collections::BTreeSet;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::finding::{address, in_full};
use super::{Palette, text};
use crate::model::{Coverage, Finding, Reached, Report};

pub fn render(report: &Report) -> String {
    let mut suite = TestSuite::new(text::line(&report.provider.name));
    suite
        .set_time(std::time::Duration::try_from_secs_f64(report.stats.seconds).unwrap_or_default());
    if let Some(reason) = &report.incomplete {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(text::line_within(reason, 400));
        suite.add_test_case(TestCase::new("the run is complete", status));
    }
    suite.add_test_cases(report.findings.iter().map(|it| of_finding(it, report.fails(it))));
    let places = report.failures().flat_map(|finding| &finding.occurrences);
    let failed: BTreeSet<_> = places.map(|place| (place.kind, &place.type_name)).collect();
    let others = report.coverage.iter().filter(|row| !failed.contains(&(row.kind, &row.type_name)));
    suite.add_test_cases(others.map(of_type));
    let mut document = quick_junit::Report::new("provider-check");
    document.add_test_suite(suite);
    // XML has no way to write these two.
    let xml = document.to_string().expect("a string takes any write");
    xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn of_finding(finding: &Finding, fails: bool) -> TestCase {
    let mut status = match fails {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::skipped(),
    };
    status.set_type(text::line(&finding.rule)).set_message(text::line(&finding.message));
    status.set_description(in_full(finding, Palette::Plain));
    let place = finding.path.as_ref().map(|path| format!(" at {path}")).unwrap_or_default();
    let mut case =
        TestCase::new(text::line(&format!("{}{place} ({})", finding.rule, finding.id)), status);
    case.set_classname(text::line(&address(finding.kind, &finding.type_name, None)));
    case
}

fn of_type(row: &Coverage) -> TestCase {
    let mut status = TestCaseStatus::success();
    if row.reached == Reached::None {
        status = TestCaseStatus::skipped();
        status.set_message(text::line(row.blocked_by.as_deref().unwrap_or_default()));
    }
    let mut case = TestCase::new("conforms", status);
    case.set_classname(text::line(&address(row.kind, &row.type_name, None)));
    case.set_system_out(format!(
        "reached {} in {}",
        row.reached.name(),
        text::count(row.scenarios as usize, "scenario")
    ));
    case
}
