//! The stand-in API: where every request of a sandboxed provider ends. It forwards nothing.

mod authority;
mod refusal;
mod server;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use http::{HeaderMap, Response};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

pub use authority::Authority;

use crate::sandbox::{self, ApiAccess};

/// The headers may hold the user's secrets.
struct ApiRequest {
    /// Absolute, as the provider meant it.
    #[cfg(test)]
    url: String,
    headers: HeaderMap,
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
    #[cfg(test)]
    urls: std::sync::Mutex<Vec<String>>,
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
            #[cfg(test)]
            urls: Default::default(),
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

    /// All requests since the start.
    pub fn request_count(&self) -> u64 {
        self.site.count.load(Ordering::Relaxed)
    }
}

impl Site {
    fn answer(&self, request: &ApiRequest) -> Response<Bytes> {
        self.count.fetch_add(1, Ordering::Relaxed);
        #[cfg(test)]
        self.urls.lock().unwrap().push(request.url.clone());
        refusal::refuse(request)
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
