//! The parent of one provider process: starts it, watches it, and leaves nothing of it behind.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Resource, Rlimit, WaitOptions};

use super::image::Image;
use super::platform::{self, Broker, Jail, ProcessTree};
use super::protocol::{self, Confinement, Ending, Job, Report, Request, StartFailure, Usage};
use super::usage::{self, Watchdog};
use super::{Exit, Limit, Signal, open_files, scratch};

/// Descendants that end this soon after the main process were already on their way out.
const SURVIVOR_GRACE: Duration = Duration::from_millis(250);
const MAX_SURVIVORS: usize = 32;
/// A process stuck in the kernel can't be killed, and must not hang the tool.
const KILL_TIMEOUT: Duration = Duration::from_secs(30);

pub fn run() -> io::Result<()> {
    let channel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut requests = BufReader::new(&channel);
    let job: Job = protocol::receive(&mut requests)?;
    let _scratch = scratch::hold(Path::new(&job.scratch))?;
    let mut supervisor = match Supervisor::start(&job, &channel) {
        Ok(supervisor) => supervisor,
        Err(failure) => return protocol::send(&channel, &Err::<(), _>(failure)),
    };
    // Whatever ends the watch, the tool's death included, the tree is killed next.
    let _ = protocol::send(&channel, &Ok::<_, StartFailure>(supervisor.main.as_raw_pid()))
        .and_then(|()| supervisor.watch(&channel, &mut requests));
    protocol::send(&channel, &Report::Ended(supervisor.finish()))
}

struct Supervisor {
    main: Pid,
    tree: ProcessTree,
    broker: Option<Broker>,
    watchdog: Option<Watchdog>,
    child_ended: UnixStream,
    told_to_end: UnixStream,
    exit: Option<Exit>,
    limit: Option<Limit>,
    survivors: Vec<String>,
}

impl From<io::Error> for StartFailure {
    fn from(error: io::Error) -> Self {
        Self::Setup(error.to_string())
    }
}

impl Supervisor {
    fn start(job: &Job, channel: &UnixStream) -> Result<Self, StartFailure> {
        let child_ended = signal_pipe(&[libc::SIGCHLD])?;
        // Handling these also undoes an inherited "ignore" for the provider.
        let told_to_end = signal_pipe(&[libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT])?;
        let null = File::options().write(true).open("/dev/null")?;
        platform::adopt_orphans()?;
        let image = Image::new(job)
            .map_err(|_| StartFailure::Setup("an argument or variable holds a NUL byte".into()))?;
        let mut jail = None;
        if let Some(confinement) = &job.confinement {
            std::env::set_current_dir(&confinement.work)?;
            set_resource_limits(confinement);
            jail = Some(Jail::prepare(job, confinement)?);
        }
        let tracer = job.is_traced.then(|| channel.try_clone()).transpose()?;
        let main = spawn(image, jail.as_mut(), job.open_files, tracer)?;
        // The provider's output must end when the provider closes it.
        let _ = rustix::stdio::dup2_stdout(&null);
        let _ = rustix::stdio::dup2_stderr(&null);
        Ok(Self {
            main,
            tree: ProcessTree::new(main),
            broker: jail.map(Jail::into_broker).transpose()?.flatten(),
            watchdog: job.confinement.as_ref().map(Watchdog::new),
            child_ended,
            told_to_end,
            exit: None,
            limit: None,
            survivors: Vec::new(),
        })
    }

    /// Returns when the tree has ended or must be killed.
    fn watch(
        &mut self,
        channel: &UnixStream,
        requests: &mut BufReader<&UnixStream>,
    ) -> io::Result<()> {
        let mut next_check = Instant::now() + platform::CHECK_INTERVAL;
        let mut main_ended = None;
        while self.reap() {
            if self.exit.is_some()
                && main_ended.get_or_insert_with(Instant::now).elapsed() >= SURVIVOR_GRACE
            {
                self.note_survivors();
                break;
            }
            let [request, child_ended, told_to_end, system_call] =
                self.wait(channel, next_check)?;
            if told_to_end {
                break;
            }
            if child_ended {
                let _ = self.child_ended.read(&mut [0; 256]);
            }
            if system_call && let Some(broker) = &mut self.broker {
                broker.answer_one(&mut self.tree);
            }
            let mut pending = request;
            while pending {
                match protocol::receive(requests)? {
                    Request::Signal(Signal::Kill) => return Ok(()),
                    Request::Signal(signal) => self.pass_on(signal),
                    Request::Usage => protocol::send(channel, &self.usage())?,
                    Request::IsAsleep => {
                        protocol::send(channel, &Report::IsAsleep(self.tree.is_asleep()))?;
                    }
                }
                pending = !requests.buffer().is_empty();
            }
            if Instant::now() >= next_check {
                if let Some(watchdog) = &mut self.watchdog {
                    self.limit = watchdog.exceeded(&self.tree.scan());
                }
                if self.limit.is_some() {
                    break;
                }
                next_check = Instant::now() + platform::CHECK_INTERVAL;
            }
        }
        Ok(())
    }

    fn wait(&self, channel: &UnixStream, until: Instant) -> io::Result<[bool; 4]> {
        let sources = [channel.as_fd(), self.child_ended.as_fd(), self.told_to_end.as_fd()];
        let mut sources: Vec<_> = (sources.into_iter())
            .chain(self.broker.as_ref().map(Broker::as_fd))
            .map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN))
            .collect();
        let timeout = Timespec::try_from(until.saturating_duration_since(Instant::now()));
        match poll(&mut sources, Some(&timeout.unwrap_or_default())) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let events = |index: usize| sources.get(index).map_or(PollFlags::empty(), PollFd::revents);
        let ready = |index| !events(index).is_empty();
        // Asking a broker that has merely hung up would block.
        Ok([ready(0), ready(1), ready(2), events(3).contains(PollFlags::IN)])
    }

    fn pass_on(&self, signal: Signal) {
        // Once reaped, the id may belong to someone else.
        if self.exit.is_none() {
            let _ = match signal {
                Signal::Interrupt => process::kill_process_group(self.main, process::Signal::INT),
                Signal::Quit => process::kill_process(self.main, process::Signal::QUIT),
                Signal::Kill => process::kill_process_group(self.main, process::Signal::KILL),
            };
        }
    }

    /// Collects ended children, and tells whether any process is left.
    fn reap(&mut self) -> bool {
        loop {
            match process::wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.main => {
                    let signal = status.terminating_signal().map(Exit::Signal);
                    self.exit = status.exit_status().map(Exit::Code).or(signal);
                }
                Ok(Some(_)) | Err(Errno::INTR) => {}
                Ok(None) => return true,
                Err(_) => return self.tree.has_orphans(),
            }
        }
    }

    fn usage(&mut self) -> Report {
        let tree = self.tree.scan();
        let running: Duration = tree.iter().map(|process| process.cpu_time).sum();
        Report::Usage(Usage {
            cpu_time: usage::reaped_cpu_time() + running,
            resident_bytes: tree.iter().map(|process| process.resident_bytes).sum(),
        })
    }

    fn note_survivors(&mut self) {
        let alive = self.tree.scan().into_iter().filter(|process| !process.is_zombie);
        self.survivors = alive.map(|process| process.name).collect();
        self.survivors.sort();
        self.survivors.truncate(MAX_SURVIVORS);
    }

    fn finish(mut self) -> Ending {
        let ended_by_itself = self.exit.is_some();
        self.pass_on(Signal::Kill);
        let started = Instant::now();
        while self.reap() && started.elapsed() < KILL_TIMEOUT {
            self.tree.kill_some();
            std::thread::sleep(Duration::from_millis(1));
        }
        if let Some(watchdog) = &mut self.watchdog {
            // A provider may die of the file size limit before the watchdog's next look.
            if ended_by_itself && self.exit != Some(Exit::Code(0)) && watchdog.disk_is_full(&[]) {
                self.limit.get_or_insert(Limit::Disk);
            }
            if self.limit == Some(Limit::Disk) {
                watchdog.free_disk();
            }
        }
        Ending {
            exit: self.exit.unwrap_or(Exit::Signal(libc::SIGKILL)),
            cpu_time: usage::reaped_cpu_time(),
            supervisor_cpu_time: usage::own_cpu_time(),
            limit: self.limit,
            survivors: self.survivors,
        }
    }
}

fn signal_pipe(signals: &[libc::c_int]) -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    for &signal in signals {
        signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    Ok(reader)
}

/// Backstops for the time between two looks of the watchdog. The provider inherits them.
fn set_resource_limits(confinement: &Confinement) {
    lower_limit(Resource::Fsize, confinement.limits.disk.saturating_add(1 << 20));
    // Too small for a core file. Unlike 0, it also keeps Linux from piping one to a crash reporter.
    lower_limit(Resource::Core, 1);
    if let Some(threads) = platform::threads_on_machine() {
        lower_limit(Resource::Nproc, threads + 2 * usage::MAX_THREADS);
    }
}

fn lower_limit(resource: Resource, value: u64) {
    let value = Some(process::getrlimit(resource).maximum.map_or(value, |most| most.min(value)));
    let _ = process::setrlimit(resource, Rlimit { current: value, maximum: value });
}

fn spawn(
    image: Image,
    jail: Option<&mut Jail>,
    open_files: Option<u64>,
    tracer: Option<UnixStream>,
) -> Result<Pid, StartFailure> {
    // The last step below executes the image, so this name is never looked up.
    let mut command = Command::new("provider");
    command.stdin(Stdio::null());
    // SAFETY: the supervisor has one thread, so its forked copy may run any code.
    unsafe {
        command.pre_exec(move || {
            if open_files.is_some() {
                open_files::set_soft_limit(open_files);
            }
            process::setsid()?;
            platform::die_with_parent()
        });
        if let Some(channel) = tracer {
            command.pre_exec(move || {
                protocol::send(&channel, &Ok::<_, StartFailure>(std::process::id()))?;
                protocol::receive(&mut BufReader::new(&channel))
            });
        }
        if let Some(mut enter) = jail.and_then(Jail::take_entrance) {
            // Only an error number gets back to the parent; the sign tells whose it is.
            command.pre_exec(move || {
                enter().map_err(|error| io::Error::from_raw_os_error(-errno(&error)))
            });
        }
        command.pre_exec(move || image.execute().map(drop));
    }
    match command.spawn() {
        Ok(child) => Ok(Pid::from_child(&child)),
        Err(error) if errno(&error) < 0 => Err(StartFailure::Setup(format!(
            "the system refuses to confine a process ({})",
            io::Error::from_raw_os_error(-errno(&error))
        ))),
        Err(error) => Err(StartFailure::Exec { errno: errno(&error) }),
    }
}

fn errno(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EINVAL)
}
