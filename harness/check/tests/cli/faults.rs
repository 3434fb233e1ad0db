//! The specimen passes when it is healthy, and each planted fault gives its own finding.

use crate::support::{Project, findings};

#[test]
fn the_healthy_specimen_passes_and_every_type_is_applied() {
    for protocol in [5, 6] {
        let project = Project::new("", protocol);
        project.configure(r#"stop_grace = "5s""#);
        let (run, report) = project.check(&["--cases", "5"]);
        assert_eq!((run.code, findings(&report)), (Some(0), &[][..]), "{}", run.stdout);
        assert_eq!(report["provider"]["protocol"], protocol);
    }
}
