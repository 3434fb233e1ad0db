//! Supervision, limits, environment and scratch folders, on every system.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use rustix::process::{self, Pid};

use super::*;

fn bench() -> Bench {
    limited(Limits::default())
}

fn limited(limits: Limits) -> Bench {
    Bench::new(Sandbox::best_effort(Policy { limits, ..Policy::default() }))
}

fn is_running(id: &str) -> bool {
    process::test_kill_process(Pid::from_raw(id.parse().unwrap()).unwrap()).is_ok()
}

#[test]
fn exits_and_signals_are_reported() {
    let bench = bench();
    assert_eq!(bench.run(shell("exit 7")), Err(7));
    for (signal, number) in [
        (Signal::Interrupt, libc::SIGINT),
        (Signal::Quit, libc::SIGQUIT),
        (Signal::Kill, libc::SIGKILL),
    ] {
        let child = bench.start(probe(&["wait"]));
        assert_eq!(child.wait_timeout(Duration::ZERO), None);
        child.signal(signal);
        assert_eq!(child.wait_timeout(PATIENCE), Some(Exit::Signal(number)));
        assert_eq!((child.limit_hit(), child.survivors()), (None, vec![]));
    }
}

#[test]
fn a_program_that_cannot_start_gives_the_systems_error() {
    let (bench, folder) = (bench(), tempfile::tempdir().unwrap());
    let create = "echo a > plain; echo 'exit 0' > foreign; chmod +x foreign";
    Bench::unconfined().run(shell(&format!("cd {}; {create}", text(folder.path())))).unwrap();
    for (name, errno) in
        [("missing", libc::ENOENT), ("plain", libc::EACCES), ("foreign", libc::ENOEXEC)]
    {
        let command = Command { program: folder.path().join(name), ..Command::default() };
        let error = bench.sandbox.spawn(&bench.scratch, &command).unwrap_err();
        assert!(
            matches!(&error, SpawnError::Program(it) if it.raw_os_error() == Some(errno)),
            "{error}"
        );
    }
}

#[test]
fn the_environment_is_clean_unless_live() {
    let mut bench = bench();
    bench.api = Some(ApiAccess { address: "127.0.0.1:1".parse().unwrap(), ca_pem: "pem".into() });
    let mut command = probe(&["env"]);
    command.env.push(("CHECKPOINT_DISABLE".into(), "mine".into()));
    let output = bench.run(command).unwrap();
    let env: BTreeMap<_, _> = output.lines().filter_map(|line| line.split_once('=')).collect();
    assert_eq!(env["HOME"], text(bench.scratch.home()));
    assert_eq!(env["TMPDIR"], text(bench.scratch.socket_dir()));
    assert_eq!(env["HTTPS_PROXY"], "http://127.0.0.1:1");
    assert_eq!(env["AWS_EC2_METADATA_DISABLED"], "true");
    assert_eq!(env["CHECKPOINT_DISABLE"], "mine");
    assert_eq!(bench.run(shell(r#"cat "$SSL_CERT_FILE""#)), Ok("pem".into()));
    assert_eq!(bench.run(shell("pwd")).unwrap().trim(), text(bench.scratch.work()));

    let users =
        format!("CARGO_PKG_NAME={}", std::env::var("CARGO_PKG_NAME").expect("set by cargo"));
    assert!(!output.contains(&users));
    assert!(Bench::unconfined().allows(&["env"]).contains(&users));
}

#[test]
fn cpu_time_covers_the_tree_before_and_after_the_end() {
    let bench = bench();
    let child = bench.start(probe(&["in-child", "compute", "wait"]));
    first_line(child.take_stdout().unwrap());
    assert!(child.usage().cpu_time >= Duration::from_millis(70));
    let child = bench.start(probe(&["compute", "exit"]));
    child.wait_timeout(PATIENCE).unwrap();
    assert!(child.usage().cpu_time >= Duration::from_millis(100));
}

#[test]
fn survivors_are_named_and_killed() {
    let child = bench().start(probe(&["daemon", "exit"]));
    let daemon = first_line(child.take_stdout().unwrap());
    assert_eq!(child.wait_timeout(PATIENCE), Some(Exit::Code(0)));
    assert_eq!(child.survivors().len(), 1);
    assert!(!is_running(&daemon));
}

#[test]
fn dropping_kills_the_tree_and_removes_the_folder() {
    for bench in [bench(), Bench::unconfined()] {
        let root = bench.scratch.root().to_owned();
        let child = bench.start(probe(&["daemon", "wait"]));
        let mut lines = BufReader::new(child.take_stdout().unwrap()).lines();
        let ids = [(); 2].map(|()| lines.next().unwrap().unwrap());
        drop(bench);
        assert!(root.exists() && ids.iter().all(|id| is_running(id)));
        drop(child);
        assert!(!root.exists() && !ids.iter().any(|id| is_running(id)));
    }
}

#[test]
fn nothing_outlives_a_killed_tool() {
    let parent = tempfile::tempdir().unwrap();
    let long = parent.path().join("long".repeat(30));
    fs::create_dir(&long).unwrap();
    let command = probe(&["tool"]);
    let mut tool = std::process::Command::new(command.program);
    let mut tool =
        tool.envs(command.env).env("TMPDIR", long).stdout(Stdio::piped()).spawn().unwrap();
    let line = first_line(tool.stdout.take().unwrap());
    let words: Vec<_> = line.split('\t').collect();
    let (ids, folders) = words.split_at(2);
    let were_there = ids.iter().all(|id| is_running(id)) && Path::new(folders[0]).exists();
    tool.kill().unwrap();
    tool.wait().unwrap();
    assert!(were_there);
    assert!(folders[0].len() < 80, "a long TMPDIR must be passed over: {line}");
    eventually("the tree ends", || !ids.iter().any(|id| is_running(id)));
    eventually("the folders go", || !folders.iter().any(|folder| Path::new(folder).exists()));
}

#[test]
fn going_over_a_limit_ends_the_tree() {
    let bench = limited(Limits { memory: 64 << 20, disk: 4 << 20, processes: 8 });
    let write = |count| format!("dd if=/dev/zero bs=1048576 count={count} 2> /dev/null");
    let three = write(3);
    for (command, limit) in [
        (probe(&["allocate", "8", "exit"]), None),
        (probe(&["allocate", "96", "wait"]), Some(Limit::Memory)),
        (shell("for i in 1 2 3 4 5 6 7 8 9; do sleep 240 & done; wait"), Some(Limit::Processes)),
        (shell(&format!("{} > ~/a", write(64))), Some(Limit::Disk)),
        (shell(&format!("{three} > a; exit 1")), None),
        (
            shell(&format!("mkdir -m 300 d; {three} > d/a; {three} > b; sleep 240")),
            Some(Limit::Disk),
        ),
        #[cfg(target_os = "linux")]
        (probe(&["fill-unlinked", "wait"]), Some(Limit::Disk)),
    ] {
        let child = bench.start(command.clone());
        assert!(child.wait_timeout(PATIENCE).is_some());
        assert_eq!(child.limit_hit(), limit, "{command:?}");
        bench.scratch.reset_work().unwrap();
    }
}

#[test]
fn resetting_copes_with_links_modes_and_depth() {
    let (bench, outside) = (bench(), tempfile::tempdir().unwrap());
    let work = bench.scratch.work();
    fs::write(outside.path().join("file"), "mine").unwrap();
    fs::set_permissions(outside.path(), fs::Permissions::from_mode(0o751)).unwrap();
    let deep = work.join("d/".repeat(200));
    fs::create_dir_all(&deep).unwrap();
    symlink(outside.path(), deep.join("link")).unwrap();
    symlink(outside.path(), work.join("link")).unwrap();
    bench.run(shell("chmod 0 d/d d .")).unwrap();
    bench.scratch.reset_work().unwrap();
    assert_eq!(fs::read_dir(work).unwrap().count(), 0);
    assert!(outside.path().join("file").exists());
    assert_eq!(fs::metadata(outside.path()).unwrap().permissions().mode() & 0o777, 0o751);
}
