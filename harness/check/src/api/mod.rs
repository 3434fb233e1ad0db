//! The stand-in API: where every request of a sandboxed provider ends. It forwards nothing
//! unless a scenario is being recorded.

mod authority;
mod delivery;
mod exchange;
mod forward;
mod log_in;
mod masking;
mod patience;
mod recording;
mod refusal;
mod responder;
mod server;
mod session;
mod shapes;
mod simulate;
mod store;
#[cfg(test)]
mod tests;
mod writes;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

pub use authority::Authority;
pub use exchange::{ApiRequest, Exchange, Provenance};
pub use forward::Upstream;
pub use log_in::{LogIns, may_be_log_in};
pub use masking::Masker;
pub use recording::{masked_again, record};
pub use responder::Responder;
pub use session::{Session, Setup};
pub use shapes::Shapes;
pub use simulate::{
    ECHO_HEADER, GUESS_HEADER, PROBE_HEADER, Simulator, endpoint_of, is_deletion, is_value, plain,
    singular,
};
pub use store::id_text;
pub use writes::is_write;

use crate::sandbox::{self, ApiAccess};

/// A server on loopback. Dropping it closes its port and its connections.
pub struct StandIn {
    address: SocketAddr,
    site: Arc<Site>,
    _running: watch::Sender<()>,
}

/// What the connections of one stand-in share.
struct Site {
    authority: Arc<Authority>,
    session: Mutex<Arc<Session>>,
    count: AtomicU64,
    /// Set once a client has waited for the server to speak first, and until one speaks HTTP.
    has_silent_client: AtomicBool,
    speaks_http: AtomicBool,
    /// Its sender is dropped with the stand-in.
    running: watch::Receiver<()>,
}

impl StandIn {
    /// Starts a stand-in that refuses every request.
    pub fn start(authority: Arc<Authority>) -> io::Result<Self> {
        sandbox::ensure_loopback();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let (sender, running) = watch::channel(());
        let site = Arc::new(Site {
            authority,
            session: Mutex::new(Session::new(Setup::default()).into()),
            count: AtomicU64::new(0),
            has_silent_client: false.into(),
            speaks_http: false.into(),
            running,
        });
        let _inside = runtime()?.enter();
        site.spawn(server::accept(tokio::net::TcpListener::from_std(listener)?, Arc::clone(&site)));
        Ok(Self { address, site, _running: sender })
    }

    pub fn access(&self) -> ApiAccess {
        ApiAccess { address: self.address, ca_pem: self.site.authority.pem().to_owned() }
    }

    /// From now on this session answers.
    pub fn attend(&self, session: &Arc<Session>) {
        *self.site.session() = Arc::clone(session);
    }

    /// All requests since the start but log-ins, and the connections in other protocols.
    pub fn request_count(&self) -> u64 {
        self.site.count.load(Ordering::Relaxed)
    }
}

impl Site {
    fn session(&self) -> MutexGuard<'_, Arc<Session>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn turn_away(&self) {
        self.count.fetch_add(1, Ordering::Relaxed);
        self.session().turn_away();
    }

    /// Runs a task until it ends or the stand-in is dropped.
    fn spawn(&self, task: impl Future + Send + 'static) {
        let mut running = self.running.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = task => {}
                _ = running.changed() => {}
            }
        });
    }
}

/// Returns when the stand-ins have taken in and answered what had reached them.
pub fn catch_up() {
    let (done, is_done) = std::sync::mpsc::channel::<()>();
    if let Ok(runtime) = runtime() {
        runtime.spawn(async move {
            backlog().await;
            drop(done);
        });
        _ = is_done.recv();
    }
}

/// As a task, it ends when its runtime has worked off what had reached the sockets.
pub async fn backlog() {
    /// Each lets the sockets be polled. A message may pass through several tasks.
    const TURNS: usize = 4;
    for _ in 0..TURNS {
        tokio::task::yield_now().await;
    }
}

fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(1).thread_name("stand-in").enable_all().build()
    });
    RUNTIME.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}
