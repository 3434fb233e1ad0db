//! The examples of the scenario guide.

use crate::support::{Project, findings, hcl_examples};

const GUIDE: &str = include_str!("../../../../docs/scenarios.md");

#[test]
fn every_example_passes() {
    let project = Project::new("", 6);
    let mut count = 0;
    for (index, example) in hcl_examples(GUIDE).enumerate() {
        project.write(&format!("guide/{index}.hcl"), example);
        count += 1;
    }
    assert_eq!(count, 8);
    let (run, report) = project.check(&["--scenario", "guide"]);
    assert_eq!((run.code, findings(&report).len()), (Some(0), 0), "{}{}", run.stdout, run.stderr);
}
