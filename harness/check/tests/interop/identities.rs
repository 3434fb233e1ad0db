//! Terraform and the tool refuse the same stored identities.

use crate::cli_alone::{REQUIRED_PROVIDERS, fails_with, passes, run};
use crate::corpus::Core;
use crate::planted::plaintext_project;
use crate::support::findings;

const THING: &str = "resource \"specimen_thing\" \"t\" { name = \"a\" }\n";

#[test]
fn in_a_state_file() {
    let terraform = Core::Terraform.program();
    for (stored, rule) in [
        (r#"identity = { id = "a", region = "b" }"#, "identity-wrong-type"),
        ("identity = { id = \"a\" }\nidentity_version = 2", "upgrade-from-newer"),
    ] {
        let project = plaintext_project("", 6);
        let state = format!("attributes = {{ name = \"a\" }}\n{stored}");
        let steps = format!("state \"specimen_thing\" \"t\" {{\n{state}\n}}\nplan {{\n{THING}}}");
        project.write("s.hcl", &format!("scenario \"s\" {{\n{steps}\n}}\n"));
        let (run, report) =
            project.check(&["--scenario", "s.hcl", "--confirm-with", terraform.to_str().unwrap()]);
        let [finding] = findings(&report) else { panic!("{run:?}") };
        assert!(finding["rule"] == rule && finding["confirmed"] == true, "{finding:#}");
        assert!(finding["only_in"] == "terraform" && run.code == Some(1), "{finding:#}");
    }
}

#[test]
fn after_a_release() {
    let (project, config) = (plaintext_project("", 6), format!("{REQUIRED_PROVIDERS}{THING}"));
    passes(Core::Terraform, &project, "", &config, "apply").unwrap();
    for (fault, error) in [
        ("release-identity-changed", "failed to decode identity"),
        ("release-identity-version-lowered", "managed by newer provider version"),
    ] {
        fails_with(&run(Core::Terraform, &project, fault, &config, "plan"), error).unwrap();
    }
}
