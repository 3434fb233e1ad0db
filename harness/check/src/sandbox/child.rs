//! The tool's handle on a supervised process tree.

use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, ChildStderr, ChildStdout, Stdio};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::platform::{self, Clock};
use super::protocol::{self, Ending, Job, Report, Request, StartFailure, Usage};
use super::{Exit, Limit, Scratch, Signal, SpawnError, Trail, role, usage};

/// How long a question to the supervisor may take before its last answer is used.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// A running provider. Dropping it kills the whole tree and waits for that.
#[derive(Debug)]
pub struct Child {
    supervisor: Mutex<process::Child>,
    channel: Mutex<UnixStream>,
    news: Arc<News>,
    /// Kept here, since the supervisor may write to no file that the provider may not.
    clock: Mutex<Option<Clock>>,
    /// The folder must outlive the processes that write in it.
    _scratch: Scratch,
}

#[derive(Debug, Default)]
struct News {
    latest: Mutex<Latest>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Latest {
    usage: Usage,
    is_asleep: bool,
    questions: u64,
    answers: u64,
    ending: Option<Ending>,
}

impl Child {
    pub(super) fn start(
        job: &Job,
        scratch: Scratch,
        trail: Option<&Arc<Trail>>,
    ) -> Result<Self, SpawnError> {
        let (child, mut reports) = Self::start_supervisor(scratch).map_err(SpawnError::sandbox)?;
        protocol::send(&lock(&child.channel), job).map_err(SpawnError::sandbox)?;
        let mut start = protocol::receive(&mut reports);
        if let (Ok(Ok(main)), Some(trail)) = (&start, trail) {
            if let Err(error) = platform::trace(*main, trail) {
                trail
                    .breakpoints
                    .note_trouble(format!("this system does not allow tracing: {error}"));
            }
            protocol::send(&lock(&child.channel), &()).map_err(SpawnError::sandbox)?;
            start = protocol::receive(&mut reports);
        }
        match start {
            Ok(Ok(main)) => {
                *lock(&child.clock) = Clock::of(main, lock(&child.supervisor).id(), job.is_traced)
            }
            Ok(Err(StartFailure::Exec { errno })) => {
                return Err(SpawnError::Program(io::Error::from_raw_os_error(errno)));
            }
            Ok(Err(StartFailure::Setup(cause))) => return Err(SpawnError::Sandbox(cause)),
            Err(_) => return Err(SpawnError::sandbox("its supervisor ended without an answer")),
        }
        let news = Arc::clone(&child.news);
        std::thread::Builder::new()
            .name("sandbox-reports".into())
            .spawn(move || news.follow(reports))
            .map_err(SpawnError::sandbox)?;
        Ok(child)
    }

    fn start_supervisor(scratch: Scratch) -> io::Result<(Self, BufReader<UnixStream>)> {
        let (ours, theirs) = UnixStream::pair()?;
        let reports = BufReader::new(ours.try_clone()?);
        let supervisor = role::command(role::SUPERVISOR)?
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let child = Self {
            supervisor: Mutex::new(supervisor),
            channel: Mutex::new(ours),
            news: Arc::default(),
            clock: Mutex::default(),
            _scratch: scratch,
        };
        Ok((child, reports))
    }

    pub fn take_stdout(&self) -> Option<ChildStdout> {
        lock(&self.supervisor).stdout.take()
    }

    pub fn take_stderr(&self) -> Option<ChildStderr> {
        lock(&self.supervisor).stderr.take()
    }

    /// Does nothing once the provider has ended.
    pub fn signal(&self, signal: Signal) {
        self.ask(&Request::Signal(signal));
    }

    /// Gives the main process's exit once the whole tree is gone.
    pub fn wait_timeout(&self, timeout: Duration) -> Option<Exit> {
        let latest = self.news.wait_while(timeout, |latest| latest.ending.is_none());
        latest.ending.as_ref().map(|ending| ending.exit)
    }

    pub fn usage(&self) -> Usage {
        self.answer_to(&Request::Usage).usage
    }

    /// Whether the whole tree waits for a timer or for input, at this moment.
    pub fn is_asleep(&self) -> bool {
        std::mem::take(&mut self.answer_to(&Request::IsAsleep).is_asleep)
    }

    /// Sets the provider's clock forward to its next timer, if it has slept since the last call
    /// and that takes no more than `limit` gives. Gives by how much.
    ///
    /// Of calls that overlap one looks at a time, so `limit` always runs between two looks.
    pub fn skip_sleep(&self, limit: impl FnOnce() -> Option<Duration>) -> Option<Duration> {
        self.clock.try_lock().ok()?.as_mut()?.skip_sleep(limit()?)
    }

    fn answer_to(&self, request: &Request) -> MutexGuard<'_, Latest> {
        let question = {
            let mut latest = lock(&self.news.latest);
            latest.questions += 1;
            latest.questions
        };
        self.ask(request);
        let unanswered = |latest: &mut Latest| latest.ending.is_none() && latest.answers < question;
        self.news.wait_while(ANSWER_TIMEOUT, unanswered)
    }

    /// The limit that ended the provider. Known once `wait_timeout` has given an exit.
    pub fn limit_hit(&self) -> Option<Limit> {
        lock(&self.news.latest).ending.as_ref()?.limit
    }

    /// The names of the descendants that outlived the main process, and were then killed.
    pub fn survivors(&self) -> Vec<String> {
        let latest = lock(&self.news.latest);
        latest.ending.as_ref().map(|ending| ending.survivors.clone()).unwrap_or_default()
    }

    fn ask(&self, request: &Request) {
        // This fails only when the supervisor is gone, which `News::follow` notices.
        let _ = protocol::send(&lock(&self.channel), request);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = lock(&self.channel).shutdown(Shutdown::Write);
        let _ = lock(&self.supervisor).wait();
    }
}

impl News {
    fn follow(&self, mut reports: BufReader<UnixStream>) {
        loop {
            let report = protocol::receive(&mut reports);
            let mut latest = lock(&self.latest);
            self.changed.notify_all();
            let ending = match report {
                Ok(Report::Usage(usage)) => {
                    let cpu_time = latest.usage.cpu_time.max(usage.cpu_time);
                    latest.usage = Usage { cpu_time, ..usage };
                    latest.answers += 1;
                    continue;
                }
                Ok(Report::IsAsleep(is_asleep)) => {
                    latest.is_asleep = is_asleep;
                    latest.answers += 1;
                    continue;
                }
                Ok(Report::Ended(ending)) => ending,
                // Someone killed the supervisor, which takes the provider with it.
                Err(_) => Ending {
                    exit: Exit::Signal(libc::SIGKILL),
                    cpu_time: latest.usage.cpu_time,
                    supervisor_cpu_time: Duration::ZERO,
                    limit: None,
                    survivors: Vec::new(),
                },
            };
            latest.usage.cpu_time = latest.usage.cpu_time.max(ending.cpu_time);
            usage::count_as_own(ending.supervisor_cpu_time);
            latest.ending = Some(ending);
            return;
        }
    }

    fn wait_while(
        &self,
        timeout: Duration,
        waiting: impl FnMut(&mut Latest) -> bool,
    ) -> MutexGuard<'_, Latest> {
        let woken = self.changed.wait_timeout_while(lock(&self.latest), timeout, waiting);
        woken.unwrap_or_else(PoisonError::into_inner).0
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
