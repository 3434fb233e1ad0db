//! JUnit XML: a test case for each group, and one for each type that has no part in a failure.

use std::collections::BTreeSet;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::depth::operations_in_words;
use super::finding::address;
use super::{group, text};
use crate::judge::{Group, ranked_groups};
use crate::model::{Coverage, Reached, Report};

pub fn render(report: &Report) -> String {
    let mut suite = TestSuite::new(text::line(&report.provider.name));
    suite
        .set_time(std::time::Duration::try_from_secs_f64(report.stats.seconds).unwrap_or_default());
    if let Some(reason) = &report.incomplete {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(text::line_within(reason, 400));
        suite.add_test_case(TestCase::new("the run is complete", status));
    }
    let groups = ranked_groups(&report.findings);
    suite.add_test_cases(groups.iter().map(|it| of_group(it, report.fails(it.lead))));
    let places = report.failures().flat_map(|finding| &finding.occurrences);
    let mut failed: BTreeSet<_> = places.map(|place| (place.kind, &place.type_name)).collect();
    failed.extend(report.failures().map(|finding| (finding.kind, &finding.type_name)));
    let others = report.coverage.iter().filter(|row| !failed.contains(&(row.kind, &row.type_name)));
    suite.add_test_cases(others.map(of_type));
    let mut document = quick_junit::Report::new("provider-check");
    document.add_test_suite(suite);
    // XML has no way to write these two.
    let xml = document.to_string().expect("a string takes any write");
    xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn of_group(group: &Group<'_>, fails: bool) -> TestCase {
    let finding = group.lead;
    let mut status = match fails {
        true => TestCaseStatus::non_success(NonSuccessKind::Failure),
        false => TestCaseStatus::skipped(),
    };
    status.set_type(text::line(&finding.rule)).set_message(text::line(&finding.message));
    status.set_description(group::uncut(group) + &types_of(group));
    let place = finding.path.as_ref().map(|path| format!(" at {path}")).unwrap_or_default();
    let mut case =
        TestCase::new(text::line(&format!("{}{place} ({})", finding.rule, finding.id)), status);
    case.set_classname(text::line(&address(finding.kind, &finding.type_name, None)));
    case
}

/// The case stands for all of these, so a search for a type's name has to find it.
fn types_of(group: &Group<'_>) -> String {
    let places = group.findings().flat_map(|finding| &finding.occurrences);
    let types: BTreeSet<_> =
        places.map(|it| text::line(&address(it.kind, &it.type_name, None))).collect();
    match types.len() {
        0 | 1 => String::new(),
        all => {
            format!("\nIn {}:\n{}\n", text::count(all, "type"), Vec::from_iter(types).join("\n"))
        }
    }
}

fn of_type(row: &Coverage) -> TestCase {
    let mut status = TestCaseStatus::success();
    if row.reached == Reached::None {
        status = TestCaseStatus::skipped();
        status.set_message(text::line(row.blocked_by.as_deref().unwrap_or_default()));
    }
    let mut case = TestCase::new("conforms", status);
    case.set_classname(text::line(&address(row.kind, &row.type_name, None)));
    let operations = operations_in_words(row);
    case.set_system_out(format!(
        "reached {} in {}{}",
        row.reached.name(),
        text::count(row.scenarios as usize, "scenario"),
        if operations.is_empty() { operations } else { format!(" ({operations})") },
    ));
    case
}
