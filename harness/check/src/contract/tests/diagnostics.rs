use super::*;
use crate::model::Diagnostic;

const BLAME: &str = "This is always an error in the provider.\n\n";
const CONVERSION: &str = "Value Conversion Error";

fn said(summary: &str, detail: &str) -> Option<String> {
    let found = internal_error(&Diagnostic::error(summary, detail))?;
    Some(format!("{} | {}", found.path, found.message))
}

#[test]
fn a_misused_sdk_is_recognised() {
    let line = "Received null value, however the target type cannot handle null values";
    let detail = format!("{BLAME}{line}. More.\n\nPath: a[0].b[\"k\"][Value({{\"x\":\"]\"}})].c");
    let expected = format!("a[0].b[\"k\"][*].c | {CONVERSION}: {line}");
    assert_eq!(said(CONVERSION, &detail), Some(expected));
    let wrapped = r#"setting tags: Invalid address to set: []string{"rule", "0", "tags"}"#;
    assert_eq!(said(wrapped, ""), Some(format!("rule[0].tags | {wrapped}")));
    assert!(said("Missing Resource State After Create", BLAME).is_some());
}

#[test]
fn blame_around_an_ordinary_failure_is_not() {
    for (summary, cause) in [
        (CONVERSION, "Value 1.5 is not an integer."),
        (CONVERSION, "cannot store 300 in int8"),
        (CONVERSION, "arn: invalid prefix"),
        ("Create file error", "open /x: permission denied"),
        ("Unable to Upgrade Resource State", "implemented without an UpgradeState() method"),
        ("Resource Import Not Implemented", ""),
    ] {
        assert_eq!(said(summary, &format!("{BLAME}{cause}")), None, "{cause}");
    }
}
