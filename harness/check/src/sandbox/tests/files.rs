use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::*;

const CHANGES: [&str; 10] = [
    "write", "truncate", "empty", "chmod", "fchmod", "chown", "fchown", "touch", "ftouch", "remove",
];

#[test]
fn nothing_outside_can_be_changed() {
    let outside = outside_folder();
    let [file, new] = ["file", "new"].map(|name| outside.path().join(name));
    fs::write(&file, "mine").unwrap();
    let changed_at = || fs::metadata(&file).map(|it| (it.ctime(), it.ctime_nsec())).unwrap();
    let before = changed_at();
    for bench in Bench::confined(&Policy::default()) {
        assert_eq!(bench.allows(&["file", "read", text(&file)]), "mine");
        symlink(outside.path(), bench.scratch.work().join("folder")).unwrap();
        symlink(&file, bench.scratch.work().join("link")).unwrap();
        for change in CHANGES.into_iter().chain(["xattr", "flags"]) {
            bench.denies(&["file", change, text(&file)]);
            bench.denies(&["file", change, "folder/file"]);
        }
        bench.denies(&["file", "chmod", "link"]);
        bench.denies(&["file", "write", text(&new)]);
        bench.denies(&["file", "mkdir", text(&new)]);
        bench.denies(&["link", text(&file), "stolen"]);
        bench.denies(&["rename", text(&file), "stolen"]);
        bench.denies(&["rename", "../work", "../tmp/work"]);
        bench.denies(&["file", "chmod", ".."]);
    }
    assert_eq!((changed_at(), fs::read_to_string(&file).unwrap()), (before, "mine".into()));
    let control = Bench::unconfined();
    control.allows(&["link", text(&file), text(&new)]);
    for change in CHANGES {
        control.allows(&["file", change, text(&file)]);
    }
}

#[test]
fn the_scratch_folder_is_an_ordinary_folder() {
    for bench in Bench::confined(&Policy::default()) {
        let file = bench.scratch.work().join("file");
        let after = |change, path| {
            bench.allows(&["file", change, path]);
            fs::metadata(&file).unwrap()
        };
        assert_eq!(after("write", "file").len(), 7);
        assert_eq!(after("truncate", "file").len(), 2);
        assert_eq!(after("chmod", text(&file)).mode() & 0o777, 0o741);
        assert_eq!(after("fchmod", "file").mode() & 0o777, 0o714);
        assert_eq!(after("touch", "file").mtime(), 1_000_000);
        assert_eq!(after("ftouch", "file").mtime(), 0);
        after("chown", "file");
        assert_eq!(bench.run(probe(&["file", "chmod", "missing"])), Err(libc::ENOENT));
        let script = r#"set -e; mkdir -p a/b; cd a; printf '#!/bin/sh\necho ran' > b/x; chmod +x b/x
            cp -p b/x "$TMPDIR"; mv "$TMPDIR/x" "$HOME"; ~/x 2> /dev/null | cat > /dev/stdout"#;
        assert_eq!(bench.run(shell(script)), Ok("ran\n".into()));
    }
}

#[test]
fn the_home_folder_is_hidden_but_for_what_was_opened() {
    let parent = outside_folder();
    let home = parent.path().join("home");
    let [secret, project, opened, beside] =
        ["home/.aws/credentials", "home/project/main.tf", "home/opened", "beside"].map(|name| {
            let file = parent.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, name).unwrap();
            file
        });
    let link = parent.path().join("link");
    symlink(&home, &link).unwrap();
    let program = home.join("provider");
    // Written by another process, so that no fork of this one holds the file open.
    let create = format!("printf '#!/bin/sh\necho ran' > {0}; chmod +x {0}", text(&program));
    Bench::unconfined().run(shell(&create)).unwrap();
    let policy = Policy {
        readable: vec![opened.clone()],
        project_folders: vec![
            home.join("project"),
            home.clone(),
            link.clone(),
            parent.path().into(),
        ],
        ..Policy::default()
    };
    for mut bench in Bench::confined(&policy) {
        bench.allows(&["file", "read", text(&secret)]);
        bench.sandbox.homes.push(home.clone());
        bench.denies(&["file", "read", text(&secret)]);
        bench.denies(&["file", "read", text(&link.join(".aws/credentials"))]);
        bench.denies(&["file", "list", text(&home)]);
        for readable in [&project, &opened, &beside] {
            bench.allows(&["file", "read", text(readable)]);
            bench.denies(&["file", "write", text(readable)]);
        }
        let provider = Command { program: program.clone(), ..Command::default() };
        assert_eq!(bench.run(provider), Ok("ran\n".into()));
    }
}

#[test]
fn a_terminal_cannot_be_opened() {
    // SAFETY: the descriptor is checked by the calls that follow, and the name is copied at once.
    let terminal = unsafe {
        let controller = libc::posix_openpt(libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC);
        let mut name = [0; 64];
        assert_eq!(libc::unlockpt(controller), 0);
        assert_eq!(libc::ptsname_r(controller, name.as_mut_ptr(), name.len()), 0);
        std::ffi::CStr::from_ptr(name.as_ptr()).to_str().unwrap().to_owned()
    };
    assert_only_the_sandbox_stops(&[&["file", "open", &terminal]]);
}

#[test]
fn descriptors_left_open_by_the_shell_are_closed() {
    let file = tempfile::tempfile().unwrap();
    rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty()).unwrap();
    let is_open = format!("test -e /proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
    assert!(Bench::unconfined().run(shell(&is_open)).is_ok());
    for bench in Bench::confined(&Policy::default()) {
        assert_eq!(bench.run(shell(&is_open)), Err(1));
    }
}

#[test]
fn an_old_kernel_gets_a_reason_and_the_best_effort() {
    let outside = outside_folder();
    let file = outside.path().join("file");
    for abi in [1, 0] {
        let old = |mode| Sandbox { max_landlock_abi: abi, ..Sandbox::new(mode, Policy::default()) };
        assert!(platform::check_support(&old(Mode::Confined)).unwrap_err().contains("Linux 5.19"));
        let bench = Bench::new(old(Mode::BestEffort));
        bench.allows(&["unix", "serve", "socket"]);
        bench.denies(&["kernel", "netlink"]);
        assert_eq!(bench.run(probe(&["file", "write", text(&file)])).is_ok(), abi == 0);
    }
}

#[test]
fn a_program_that_the_user_can_start_starts_confined_too() {
    let folder = outside_folder();
    let command = Command { program: folder.path().join("sh"), ..shell("echo ran") };
    let control = Bench::unconfined();
    control.run(shell(&format!("cp /bin/sh {0}; chmod 0 {0}", text(folder.path())))).unwrap();
    // Only root's capabilities lead through this folder.
    let starts = |bench: &Bench| bench.sandbox.spawn(&bench.scratch, &command).is_ok();
    for bench in Bench::confined(&Policy::default()) {
        assert_eq!(starts(&bench), starts(&control));
    }
    control.run(shell(&format!("chmod 700 {}", text(folder.path())))).unwrap();
}

/// `TMPDIR` may lie in the home folder, which would hide it.
fn outside_folder() -> tempfile::TempDir {
    tempfile::tempdir_in("/tmp").unwrap()
}
