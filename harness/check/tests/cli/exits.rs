//! However a run ends, it leaves no process, socket or scratch folder.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Child, Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, SPECIMEN};

/// The second scenario leaks a child, which tells the test that the first is over, and then waits.
const SCENARIOS: &str = r#"
scenario "crashes" {
  apply {
    resource "specimen_thing" "a" {
      name = "a"
      size = 1
    }
  }
}
scenario "waits" {
  apply {
    resource "specimen_record" "a" { name = "a" }
    resource "specimen_delay" "b" { duration = specimen_record.a.id == "" ? "1s" : "900s" }
  }
}
"#;

fn project() -> Project {
    let project = Project::new("provider-crashed,process-leaked", 6);
    project.configure(r#"call_timeout = "1000s""#);
    project.write("waits.hcl", SCENARIOS);
    fs::create_dir(project.path("tmp")).unwrap();
    project
}

fn start(project: &Project, args: &[&str]) -> Child {
    let mut command = project.command();
    command.arg(SPECIMEN).args(args).env("TMPDIR", project.path("tmp"));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The names of the processes whose working folder or environment points into the project.
fn processes(project: &Project) -> Vec<String> {
    let folder = project.path("");
    let mark = folder.as_os_str().as_bytes();
    let belongs = |process: &PathBuf| {
        let environment = fs::read(process.join("environ")).unwrap_or_default();
        environment.windows(mark.len()).any(|part| part == mark)
            || process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&folder))
    };
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    all.filter(belongs).filter_map(|path| fs::read_to_string(path.join("comm")).ok()).collect()
}

fn leftovers(project: &Project) -> Vec<String> {
    let files = fs::read_dir(project.path("tmp")).unwrap().flatten();
    files.map(|file| file.path().display().to_string()).chain(processes(project)).collect()
}

/// The bound only turns a hang into a failure.
fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..1_200).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        holds()
    })
}

fn signal_in_mid_run(project: &Project, signal: Signal) -> Output {
    let args = ["--scenario", "waits.hcl", "--jobs", "1", "--report", "json=report.json"];
    let child = start(project, &args);
    let is_waiting = eventually(|| processes(project).iter().any(|name| name == "sleep\n"));
    let has_scratch = fs::read_dir(project.path("tmp")).unwrap().next().is_some();
    kill_process(Pid::from_child(&child), signal).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(is_waiting && has_scratch, "{output:?}");
    output
}

#[test]
fn a_finished_run_leaves_nothing() {
    let project = project();
    let run = start(&project, &["--type", "specimen_record", "--cases", "0"]);
    let output = run.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("process-leaked"), "{output:?}");
    assert_eq!(leftovers(&project), [""; 0]);
}

#[test]
fn a_failed_run_leaves_nothing() {
    let project = project();
    let output = start(&project, &["--type", "absent"]).wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(leftovers(&project), [""; 0]);
}

#[test]
fn ctrl_c_prints_what_was_found_and_leaves_nothing() {
    let project = project();
    let output = signal_in_mid_run(&project, Signal::INT);
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(stdout.contains("error[provider-crashed]"), "{stdout}");
    assert!(stdout.contains("INCOMPLETE: interrupted"), "{stdout}");
    assert!(project.read("report.json").contains(r#""incomplete": "interrupted""#));
    assert_eq!(leftovers(&project), [""; 0]);
}

#[test]
fn a_killed_run_leaves_nothing() {
    let project = project();
    assert_eq!(signal_in_mid_run(&project, Signal::KILL).status.code(), None);
    assert!(eventually(|| leftovers(&project).is_empty()), "{:?}", leftovers(&project));
}
