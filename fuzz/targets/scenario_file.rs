//! Scenario files, settings and expressions. What parses must print, and parse back.
#![no_main]
// Most of these modules serve the rest of the product.
#![allow(dead_code, unused_imports, unused_macros, unfulfilled_lint_expectations)]

#[path = "../../harness/check/src/contract/rules/mod.rs"]
mod contract;
#[path = "../../harness/check/src/model/mod.rs"]
mod model;
#[path = "../../harness/check/src/scenario/mod.rs"]
mod scenario;

use scenario::{
    Source, SourceError, parse_expr, parse_scenarios, parse_settings, print_expr, print_scenario,
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(text) = str::from_utf8(input) else { return };
    let source = |text: &str| Source::new("fuzz.hcl", text);
    let _ = parse_settings(&source(text)).map_err(show);
    for name in ["fuzz.tf", "fuzz.tf.json"] {
        scenario::parse_module(&Source::new(name, text)).skipped.into_iter().for_each(show);
    }
    let _ = model::yaml::parse(text);
    for scenario in parse_scenarios(&source(text)).map_err(show).unwrap_or_default() {
        let printed = print_scenario(&scenario);
        let Some(again) = reread(parse_scenarios(&source(&printed)), &printed) else { continue };
        assert_eq!(again.iter().map(print_scenario).collect::<Vec<_>>(), [printed]);
    }
    if let Ok(expr) = parse_expr(&source(text)).map_err(show) {
        let printed = print_expr(&expr);
        let Some(again) = reread(parse_expr(&source(&printed)), &printed) else { return };
        assert_eq!(print_expr(&again), printed);
    }
});

/// The printer adds parentheses for clarity, which can take a deep text past the limit on nesting.
fn reread<T>(outcome: Result<T, SourceError>, printed: &str) -> Option<T> {
    let too_deep = |error: SourceError| {
        assert!(error.message.ends_with("levels deep"), "{error}\n{printed}");
    };
    outcome.map_err(too_deep).ok()
}

/// Showing an error cuts its source, which must happen between characters.
fn show(error: SourceError) {
    let _ = (error.to_string(), error.span.place(), error.span.excerpt());
}
