//! What the test executable does when it stands in for a provider.

use std::hint::black_box;
use std::io::Write;

use super::*;

/// Exits with the error number of the step that failed.
pub fn run_probe() -> u8 {
    let words = std::env::var(PROBE_WORDS).unwrap();
    match act(&words.split('\t').collect::<Vec<_>>()) {
        Ok(()) => 0,
        Err(error) => error.raw_os_error().unwrap_or(255) as u8,
    }
}

fn act(words: &[&str]) -> io::Result<()> {
    match *words {
        ["env"] => std::env::vars().for_each(|(name, value)| println!("{name}={value}")),
        ["wait"] => {
            println!("{}", std::process::id());
            std::thread::sleep(PATIENCE * 2);
        }
        ["compute", then] => {
            while own_cpu_time() < Duration::from_millis(100) {}
            return act(&[then]);
        }
        ["allocate", megabytes, then] => {
            let _memory = black_box(vec![1u8; megabytes.parse::<usize>().unwrap() << 20]);
            return act(&[then]);
        }
        ["fill-unlinked", then] => {
            let files = [tempfile::tempfile()?, tempfile::tempfile()?];
            files.iter().try_for_each(|mut file| file.write_all(&vec![1; 3 << 20]))?;
            return act(&[then]);
        }
        // Leaves a process behind, in a session of its own where orphans can be followed there.
        ["daemon", then] => {
            let mut daemon = std::process::Command::new(std::env::current_exe()?);
            daemon.env(PROBE_WORDS, "detach").stdout(std::process::Stdio::piped());
            println!("{}", first_line(daemon.spawn()?.stdout.take().unwrap()));
            return act(&[then]);
        }
        ["in-child", ref rest @ ..] => {
            let mut child = std::process::Command::new(std::env::current_exe()?);
            child.env(PROBE_WORDS, rest.join("\t")).status()?;
        }
        ["detach"] => {
            #[cfg(target_os = "linux")]
            rustix::process::setsid()?;
            return act(&["wait"]);
        }
        ["tool"] => {
            let bench = Bench::new(Sandbox::best_effort(Policy::default()));
            let child = bench.start(probe(&["daemon", "wait"]));
            let ids = BufReader::new(child.take_stdout().unwrap()).lines().take(2);
            let ids = ids.collect::<io::Result<Vec<_>>>()?.join("\t");
            let idle = bench.sandbox.scratch()?;
            println!("{ids}\t{}\t{}", text(bench.scratch.root()), text(idle.root()));
            std::thread::sleep(PATIENCE * 2);
        }
        ["exit"] => {}
        #[cfg(target_os = "linux")]
        _ => linux_probes::act(words)?,
        #[cfg(not(target_os = "linux"))]
        _ => panic!("no such probe: {words:?}"),
    }
    Ok(())
}
