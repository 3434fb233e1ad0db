//! The stand-in API: where every request of a sandboxed provider ends. It forwards nothing.

mod authority;
mod refusal;
mod server;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytes::Bytes;
use http::{HeaderMap, Response};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

pub use authority::Authority;
pub use refusal::{REFUSAL, Refuse};

use crate::sandbox::{self, ApiAccess};

/// Requests beyond this many are counted but not kept, until the log is taken.
const MAX_LOGGED_REQUESTS: usize = 256;
const MAX_LOGGED_BODY: usize = 16 << 10;

/// Headers and body may hold the user's secrets.
#[derive(Clone, Debug)]
pub struct ApiRequest {
    pub method: String,
    /// Absolute, as the provider meant it.
    pub url: String,
    pub headers: HeaderMap,
    /// The start of the body.
    pub body: Bytes,
}

/// Decides what the stand-in answers.
pub trait Responder: Send + Sync {
    fn respond(&self, request: &ApiRequest) -> Response<Bytes>;
}

/// A server on loopback. Dropping it closes its port and its connections.
pub struct StandIn {
    address: SocketAddr,
    site: Arc<Site>,
    _running: watch::Sender<()>,
}

/// What the connections of one stand-in share.
struct Site {
    authority: Arc<Authority>,
    responder: Mutex<Arc<dyn Responder>>,
    log: Mutex<Vec<ApiRequest>>,
    count: AtomicU64,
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
            responder: Mutex::new(Arc::new(Refuse)),
            log: Mutex::default(),
            count: AtomicU64::new(0),
            running,
        });
        let _inside = runtime()?.enter();
        site.spawn(server::accept(tokio::net::TcpListener::from_std(listener)?, Arc::clone(&site)));
        Ok(Self { address, site, _running: sender })
    }

    pub fn access(&self) -> ApiAccess {
        ApiAccess { address: self.address, ca_pem: self.site.authority.pem().to_owned() }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Replaces the responder for all later requests, on open connections too.
    pub fn set_responder(&self, responder: Arc<dyn Responder>) {
        *self.site.responder.lock().unwrap_or_else(PoisonError::into_inner) = responder;
    }

    /// The first requests since the last call, oldest first.
    pub fn take_requests(&self) -> Vec<ApiRequest> {
        std::mem::take(&mut self.site.log.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// All requests since the start.
    pub fn request_count(&self) -> u64 {
        self.site.count.load(Ordering::Relaxed)
    }
}

impl Site {
    fn answer(&self, mut request: ApiRequest) -> Response<Bytes> {
        let responder = Arc::clone(&self.responder.lock().unwrap_or_else(PoisonError::into_inner));
        let response = responder.respond(&request);
        self.count.fetch_add(1, Ordering::Relaxed);
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        if log.len() < MAX_LOGGED_REQUESTS {
            if let Some(start) = request.body.get(..MAX_LOGGED_BODY) {
                request.body = Bytes::copy_from_slice(start);
            }
            log.push(request);
        }
        response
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

fn runtime() -> io::Result<&'static Runtime> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        Builder::new_multi_thread().worker_threads(1).thread_name("stand-in").enable_all().build()
    });
    RUNTIME.as_ref().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}
