//! Which system calls a confined provider may make.
//!
//! What is not listed fails with `ENOSYS`, as on a kernel that lacks it. That closes io_uring,
//! System V and POSIX IPC, keyrings, `ptrace`, mounts, namespaces, and whatever Linux adds next.

use libc::c_long;

use super::files::{SIGNAL_ABI, TRUNCATE_ABI};
use super::filter::Verdict::{Allow, AskBroker, Fail, Pretend};
use super::filter::{Rule, Test, Verdict};

macro_rules! calls {
    ($($name:ident)*) => { &[$(libc::$name),*] };
}

const HARMLESS: &[c_long] = calls! {
    // Files. Landlock judges the paths.
    SYS_read SYS_write SYS_readv SYS_writev SYS_pread64 SYS_pwrite64 SYS_preadv SYS_pwritev
    SYS_preadv2 SYS_pwritev2 SYS_lseek SYS_close SYS_close_range SYS_dup SYS_dup3 SYS_pipe2
    SYS_fstat SYS_newfstatat SYS_statx SYS_statfs SYS_fstatfs SYS_faccessat SYS_faccessat2
    SYS_getdents64 SYS_getcwd SYS_chdir SYS_fchdir SYS_readlinkat SYS_mkdirat SYS_mknodat
    SYS_unlinkat SYS_renameat2 SYS_linkat SYS_symlinkat SYS_ftruncate SYS_fsync SYS_fdatasync
    SYS_flock SYS_umask SYS_splice SYS_tee SYS_copy_file_range SYS_readahead SYS_getxattr
    SYS_lgetxattr SYS_fgetxattr SYS_listxattr SYS_llistxattr SYS_flistxattr SYS_inotify_init1
    SYS_inotify_add_watch SYS_inotify_rm_watch SYS_memfd_create
    // Memory.
    SYS_brk SYS_mmap SYS_munmap SYS_mremap SYS_mprotect SYS_madvise SYS_msync SYS_mincore
    SYS_mlock SYS_mlock2 SYS_munlock SYS_mlockall SYS_munlockall SYS_membarrier SYS_mbind
    SYS_get_mempolicy SYS_set_mempolicy
    // Waiting and time.
    SYS_futex SYS_futex_waitv SYS_ppoll SYS_pselect6 SYS_epoll_create1 SYS_epoll_ctl
    SYS_epoll_pwait SYS_epoll_pwait2 SYS_eventfd2 SYS_signalfd4 SYS_timerfd_create
    SYS_timerfd_settime SYS_timerfd_gettime SYS_nanosleep SYS_clock_nanosleep SYS_clock_gettime
    SYS_clock_getres SYS_gettimeofday SYS_getitimer SYS_setitimer SYS_timer_create
    SYS_timer_settime SYS_timer_gettime SYS_timer_getoverrun SYS_timer_delete SYS_times
    SYS_restart_syscall
    // The process itself.
    SYS_execve SYS_execveat SYS_exit SYS_exit_group SYS_wait4 SYS_waitid SYS_pidfd_open
    SYS_set_tid_address SYS_set_robust_list SYS_rseq SYS_prctl SYS_personality SYS_seccomp
    SYS_landlock_create_ruleset SYS_landlock_add_rule SYS_landlock_restrict_self SYS_rt_sigaction
    SYS_rt_sigprocmask SYS_rt_sigreturn SYS_rt_sigpending SYS_rt_sigsuspend SYS_rt_sigtimedwait
    SYS_sigaltstack SYS_getpid SYS_getppid SYS_gettid SYS_getpgid SYS_setpgid SYS_getsid
    SYS_setsid SYS_getuid SYS_geteuid SYS_getgid SYS_getegid SYS_getresuid SYS_getresgid
    SYS_getgroups SYS_setuid SYS_setgid SYS_setreuid SYS_setregid SYS_setresuid SYS_setresgid
    SYS_setgroups SYS_setfsuid SYS_setfsgid SYS_capget SYS_capset SYS_getrusage SYS_getpriority
    SYS_ioprio_get SYS_sched_yield SYS_sched_getaffinity SYS_sched_getparam SYS_sched_getscheduler
    SYS_sched_getattr SYS_sched_get_priority_max SYS_sched_get_priority_min
    SYS_sched_rr_get_interval SYS_getcpu SYS_uname SYS_sysinfo SYS_getrandom
    // Sockets that are already connected or listening.
    SYS_accept SYS_accept4 SYS_recvfrom SYS_recvmsg SYS_recvmmsg SYS_shutdown SYS_getsockname
    SYS_getpeername SYS_getsockopt
};

#[cfg(target_arch = "x86_64")]
mod native {
    pub const HARMLESS: &[libc::c_long] = calls! {
        SYS_stat SYS_lstat SYS_access SYS_pipe SYS_dup2 SYS_poll SYS_select SYS_getdents SYS_creat
        SYS_mkdir SYS_rmdir SYS_mknod SYS_rename SYS_renameat SYS_link SYS_unlink SYS_symlink
        SYS_readlink SYS_sendfile SYS_fadvise64 SYS_sync_file_range SYS_epoll_create
        SYS_epoll_wait SYS_eventfd SYS_signalfd SYS_inotify_init SYS_pause SYS_alarm SYS_time
        SYS_fork SYS_vfork SYS_getpgrp SYS_getrlimit SYS_setrlimit SYS_arch_prctl
    };
    pub const METADATA: &[libc::c_long] =
        calls! { SYS_chmod SYS_chown SYS_lchown SYS_utime SYS_utimes SYS_futimesat };
    pub const OPEN: &[libc::c_long] = calls! { SYS_open };
}

#[cfg(not(target_arch = "x86_64"))]
mod native {
    /// `renameat`, `sendfile`, `sync_file_range`, `getrlimit`, `setrlimit` and `fadvise64` on
    /// aarch64, not all of which the libc crate names.
    pub const HARMLESS: &[libc::c_long] = &[38, 71, 84, 163, 164, 223];
    pub const METADATA: &[libc::c_long] = &[];
    pub const OPEN: &[libc::c_long] = &[];
}

/// The same on every architecture.
pub const SYS_FCHMODAT2: c_long = 452;

/// They name their target process in the first argument.
pub const SIGNALLING: &[c_long] =
    calls! { SYS_kill SYS_tkill SYS_tgkill SYS_rt_sigqueueinfo SYS_rt_tgsigqueueinfo };

/// Likewise, with 0 for the caller.
pub const TUNING: &[c_long] = calls! {
    SYS_prlimit64 SYS_sched_setaffinity SYS_sched_setparam SYS_sched_setscheduler SYS_sched_setattr
};

const IOPRIO_WHO_PROCESS: i32 = 1;
const F_SETOWN_EX: i32 = 15;
const SO_BINDTOIFINDEX: i32 = 62;
const SOCKET_TYPE_MASK: i32 = 0xf;

/// Without a broker, what only it could judge is allowed.
pub fn rules(landlock_abi: i32, has_broker: bool, main_process: u32) -> Vec<Rule> {
    let mut table = Table { rules: Vec::new(), ask: if has_broker { AskBroker } else { Allow } };
    table.always(HARMLESS, Allow);
    table.always(native::HARMLESS, Allow);
    table.network();
    table.files(landlock_abi);
    table.descriptors();
    table.processes(landlock_abi, main_process as i32);
    table.rules
}

struct Table {
    rules: Vec<Rule>,
    ask: Verdict,
}

impl Table {
    fn network(&mut self) {
        let of_type = |kind| masked(1, SOCKET_TYPE_MASK, kind);
        let stream = of_type(libc::SOCK_STREAM);
        let unix = is(0, libc::AF_UNIX);
        let mut streams = vec![(vec![unix, stream], Allow)];
        for family in [libc::AF_INET, libc::AF_INET6] {
            for protocol in [0, libc::IPPROTO_TCP] {
                streams.push((vec![is(0, family), stream, is(2, protocol)], Allow));
            }
            // For name look-ups. The broker gives a socket of another kind.
            if matches!(self.ask, AskBroker) {
                for protocol in [0, libc::IPPROTO_UDP] {
                    let udp = vec![is(0, family), of_type(libc::SOCK_DGRAM), is(2, protocol)];
                    streams.push((udp, AskBroker));
                }
            }
        }
        self.add(calls! { SYS_socket }, streams, Fail(libc::EACCES));
        // One end of a datagram pair could still send to any address.
        let pairs = [stream, of_type(libc::SOCK_SEQPACKET)].map(|kind| (vec![unix, kind], Allow));
        self.add(calls! { SYS_socketpair }, pairs, Fail(libc::EACCES));

        self.always(calls! { SYS_connect SYS_bind }, self.ask);
        // The broker listens as it binds. A real `listen` would put an unbound socket on every
        // interface.
        let listen = if matches!(self.ask, AskBroker) { Pretend } else { Allow };
        self.always(calls! { SYS_listen }, listen);

        // TCP Fast Open connects without `connect`.
        let plain = |flags| [(vec![masked(flags, libc::MSG_FASTOPEN, 0)], Allow)];
        self.add(calls! { SYS_sendto SYS_sendmmsg }, plain(3), Fail(libc::EOPNOTSUPP));
        self.add(calls! { SYS_sendmsg }, plain(2), Fail(libc::EOPNOTSUPP));

        // These could route a loopback connection's packets elsewhere.
        let routing = [
            (libc::SOL_SOCKET, libc::SO_BINDTODEVICE),
            (libc::SOL_SOCKET, SO_BINDTOIFINDEX),
            (libc::SOL_IP, libc::IP_OPTIONS),
            (libc::SOL_IPV6, libc::IPV6_RTHDR),
            (libc::SOL_IPV6, libc::IPV6_2292PKTOPTIONS),
        ];
        let routing =
            routing.map(|(level, name)| (vec![is(1, level), is(2, name)], Fail(libc::EPERM)));
        self.add(calls! { SYS_setsockopt }, routing, Allow);
    }

    fn files(&mut self, landlock_abi: i32) {
        // Landlock guards no metadata.
        let metadata = calls! { SYS_fchmod SYS_fchmodat SYS_fchown SYS_fchownat SYS_utimensat };
        for calls in [metadata, native::METADATA, &[SYS_FCHMODAT2]] {
            self.always(calls, self.ask);
        }
        // Callers cope with a file system that has no extended attributes and can't reserve space.
        let unsupported = calls! {
            SYS_setxattr SYS_lsetxattr SYS_fsetxattr SYS_removexattr SYS_lremovexattr
            SYS_fremovexattr SYS_fallocate
        };
        self.always(unsupported, Fail(libc::EOPNOTSUPP));

        if landlock_abi >= TRUNCATE_ABI {
            self.always(calls! { SYS_truncate SYS_openat SYS_openat2 }, Allow);
            self.always(native::OPEN, Allow);
            return;
        }
        self.always(calls! { SYS_truncate }, self.ask);
        // `O_TRUNC` empties a file even when it is not opened for writing.
        let honest = |flags| {
            let opened_for =
                |mode| (vec![masked(flags, libc::O_WRONLY | libc::O_RDWR, mode)], Allow);
            let keeps_content = (vec![masked(flags, libc::O_TRUNC, 0)], Allow);
            [keeps_content, opened_for(libc::O_WRONLY), opened_for(libc::O_RDWR)]
        };
        self.add(calls! { SYS_openat }, honest(2), Fail(libc::EACCES));
        self.add(native::OPEN, honest(1), Fail(libc::EACCES));
    }

    fn descriptors(&mut self) {
        // Other requests can type into a terminal, or change a file that is open for reading.
        let requests = [
            libc::FIONBIO,
            libc::FIONREAD,
            libc::FIOCLEX,
            libc::FIONCLEX,
            libc::TIOCOUTQ,
            libc::TCGETS,
            libc::TIOCGWINSZ,
        ];
        let requests = requests.map(|request| (vec![is(1, request as i32)], Allow));
        self.add(calls! { SYS_ioctl }, requests, Fail(libc::ENOTTY));
        // An owner gets signals; a lease stalls other programs.
        let commands = [libc::F_SETOWN, F_SETOWN_EX, libc::F_SETLEASE];
        let commands = commands.map(|command| (vec![is(1, command)], Fail(libc::EPERM)));
        self.add(calls! { SYS_fcntl }, commands, Allow);
    }

    fn processes(&mut self, landlock_abi: i32, main_process: i32) {
        // `clone3` keeps its flags in memory, so it is left out; callers fall back on `clone`.
        // Without a user namespace of its own, a process can make no other kind.
        let in_our_namespaces = [(vec![masked(0, libc::CLONE_NEWUSER, 0)], Allow)];
        self.add(calls! { SYS_clone }, in_our_namespaces, Fail(libc::EPERM));

        if landlock_abi >= SIGNAL_ABI {
            self.always(SIGNALLING, Allow);
            self.always(calls! { SYS_pidfd_send_signal }, Allow);
        } else {
            // Go preempts its own threads with signals, too often to ask each time.
            self.add(SIGNALLING, [(vec![is(0, main_process)], Allow)], self.ask);
        }
        self.add(TUNING, [(vec![is(0, 0)], Allow)], self.ask);
        let priorities = [
            (libc::SYS_setpriority, libc::PRIO_PROCESS as _),
            (libc::SYS_ioprio_set, IOPRIO_WHO_PROCESS),
        ];
        for (call, one_process) in priorities {
            let one_process = is(0, one_process);
            let cases = [(vec![one_process, is(1, 0)], Allow), (vec![one_process], self.ask)];
            self.add(&[call], cases, Fail(libc::EPERM));
        }
    }

    fn always(&mut self, calls: &[c_long], verdict: Verdict) {
        self.add(calls, [], verdict);
    }

    fn add(
        &mut self,
        calls: &[c_long],
        cases: impl Into<Vec<(Vec<Test>, Verdict)>>,
        otherwise: Verdict,
    ) {
        let cases = cases.into();
        self.rules.extend(calls.iter().map(|&call| Rule { call, cases: cases.clone(), otherwise }));
    }
}

fn is(argument: u32, value: i32) -> Test {
    masked(argument, !0, value)
}

fn masked(argument: u32, mask: i32, value: i32) -> Test {
    Test { argument, mask: mask as u32, value: value as u32 }
}
