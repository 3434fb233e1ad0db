//! The go-plugin side of the provider: the socket, the handshake line and the process's end.

mod grpc;
mod request_log;
mod tls;

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, UnixListener};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

use self::grpc::Server;
use self::request_log::RequestLog;
use crate::provider::Provider;
use crate::settings::{Settings, Transport};

pub fn run(settings: Settings) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| format!("The specimen can't start: {error}"))?;
    let result = runtime.block_on(listen(settings));
    // Shutdown does not wait for the calls in flight.
    runtime.shutdown_background();
    result
}

async fn listen(settings: Settings) -> Result<(), String> {
    // Ctrl-C reaches the whole process group, and it is for core to decide what follows.
    let _ignored = signal(SignalKind::interrupt())
        .map_err(|error| format!("The specimen can't ignore SIGINT: {error}"))?;
    let tls = settings.client_certificate.as_deref().zip(settings.faults.tls_name());
    let tls = tls.map(|(client, name)| tls::Identity::trusting(client, name)).transpose();
    let tls = tls.map_err(|error| format!("PLUGIN_CLIENT_CERT is of no use: {error}"))?;
    let (listener, address) = Listener::bind(&settings.transport).await?;

    let certificate = tls.as_ref().map_or("", |tls| &tls.certificate);
    let line = format!("1|{}|{address}|grpc|{certificate}", settings.protocol.number());
    let mut stdout = io::stdout();
    writeln!(stdout, "{}", settings.faults.handshake(line))
        .and_then(|()| stdout.flush())
        .map_err(|error| format!("The specimen can't print its handshake: {error}"))?;

    let log = settings.request_log.map(RequestLog::new);
    let server = Arc::new(Server::new(Provider::new(settings.protocol), settings.faults, log));
    let acceptor = tls.map(|tls| tls.acceptor);
    loop {
        let socket = tokio::select! {
            () = server.shutdown.notified() => return Ok(()),
            socket = listener.accept() => socket,
        };
        match socket {
            Ok(socket) => drop(tokio::spawn(converse(socket, acceptor.clone(), server.clone()))),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => return Err(format!("The specimen can't accept a connection: {error}")),
        }
    }
}

/// Serves one connection. However it ends, the process stays ready for the next.
async fn converse(mut socket: Box<dyn Socket>, tls: Option<TlsAcceptor>, server: Arc<Server>) {
    if let Some(tls) = tls {
        let Ok(secured) = tls.accept(socket).await else { return };
        socket = Box::new(secured);
    }
    let hang_up = Arc::new(Notify::new());
    let service = hyper::service::service_fn(|request| {
        grpc::answer(server.clone(), hang_up.clone(), request)
    });
    let connection = hyper::server::conn::http2::Builder::new(TokioExecutor::new())
        .max_pending_accept_reset_streams(usize::MAX)
        .serve_connection(TokioIo::new(socket), service);
    tokio::select! {
        _ = connection => {}
        () = hang_up.notified() => {}
    }
}

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

enum Listener {
    Unix(UnixListener, PathBuf),
    Tcp(TcpListener),
}

impl Listener {
    /// Also gives the network and address fields of the handshake.
    async fn bind(transport: &Transport) -> Result<(Self, String), String> {
        match transport {
            Transport::Unix { folder } => {
                // Not the process id: in a namespace of its own every process has the same.
                let path = folder.join(format!("plugin{}", fastrand::u32(..)));
                let listener = UnixListener::bind(&path).map_err(|error| {
                    format!("The specimen can't listen on {}: {error}", path.display())
                })?;
                let address = format!("unix|{}", path.display());
                Ok((Self::Unix(listener, path), address))
            }
            Transport::Tcp => {
                let failed = |error| format!("The specimen can't listen on loopback: {error}");
                let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
                let address = format!("tcp|{}", listener.local_addr().map_err(failed)?);
                Ok((Self::Tcp(listener), address))
            }
        }
    }

    async fn accept(&self) -> io::Result<Box<dyn Socket>> {
        match self {
            Self::Unix(listener, _) => Ok(Box::new(listener.accept().await?.0)),
            Self::Tcp(listener) => {
                let (socket, _) = listener.accept().await?;
                // Only speed depends on it.
                let _ = socket.set_nodelay(true);
                Ok(Box::new(socket))
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Self::Unix(_, path) = self {
            let _ = std::fs::remove_file(path);
        }
    }
}
