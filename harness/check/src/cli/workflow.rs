//! The GitHub workflow that `init` writes.

use std::path::Path;

use serde_json::Value;

pub const UNKNOWN_ACTION: &str = "OWNER/provider-check@REVISION";

/// A release's build knows where it comes from.
pub const OWN_ACTION: &str = match option_env!("PROVIDER_CHECK_RELEASE") {
    Some(release) => release,
    None => UNKNOWN_ACTION,
};

/// Of the repository in the working folder.
fn main_package(name: &str) -> String {
    let others = [
        format!("./cmd/terraform-provider-{name}"),
        format!("./cmd/{name}"),
        "./cmd/provider".into(),
        "./cmd".into(),
    ];
    let mut all = [".".to_owned()].into_iter().chain(others);
    all.find(|folder| Path::new(folder).join("main.go").exists()).unwrap_or(".".into())
}

/// `action` is `OWNER/REPOSITORY@REVISION`.
pub fn text(provider: &str, action: &str, baseline: &str, flags: &[String]) -> String {
    // The name may be the provider's own word, and goes into a command.
    let name = provider.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let package = main_package(&name);
    let action = action.replacen('@', "/ci/action@", 1);
    let args =
        (!flags.is_empty()).then(|| format!("          args: {}\n", Value::from(flags.join(" "))));
    let args = args.unwrap_or_default();
    format!(
        "name: provider-check

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o terraform-provider-{name} {package}
      - id: check
        uses: {action}
        with:
          provider: terraform-provider-{name}
          baseline: {baseline}
{args}      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: provider-check
          path: ${{{{ steps.check.outputs.reports }}}}
"
    )
}
