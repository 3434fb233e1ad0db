//! The run's certificate authority. Its key never leaves this process's memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::PrivatePkcs8KeyDer;

/// Generated configurations can name hosts without end.
const MAX_CACHED_HOSTS: usize = 1024;

#[derive(Debug, thiserror::Error)]
pub enum CertificateError {
    #[error("no certificate could be made for the stand-in API: {0}")]
    Signing(#[from] rcgen::Error),
    #[error("TLS could not be set up for the stand-in API: {0}")]
    Tls(#[from] rustls::Error),
}

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    pem: String,
    /// Shared by all hosts, so a new host costs one signature.
    leaf_key: KeyPair,
    hosts: Mutex<HashMap<String, Arc<ServerConfig>>>,
}

impl Authority {
    pub fn new() -> Result<Arc<Self>, CertificateError> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "provider-check authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
        let pem = issuer.pem();
        Ok(Arc::new(Self { issuer, pem, leaf_key: KeyPair::generate()?, hosts: Mutex::default() }))
    }

    pub fn pem(&self) -> &str {
        &self.pem
    }

    /// A TLS server for `host`, and for loopback, whose clients send no name.
    pub(super) fn server_for(&self, host: &str) -> Result<Arc<ServerConfig>, CertificateError> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(server) = hosts.get(host) {
            return Ok(Arc::clone(server));
        }
        if hosts.len() >= MAX_CACHED_HOSTS {
            hosts.clear();
        }
        let server = Arc::new(self.issue(host)?);
        hosts.insert(host.to_owned(), Arc::clone(&server));
        Ok(server)
    }

    fn issue(&self, host: &str) -> Result<ServerConfig, CertificateError> {
        let mut params = CertificateParams::new([host, "127.0.0.1", "::1"].map(String::from))?;
        params.distinguished_name.push(DnType::CommonName, "provider-check stand-in");
        params.serial_number = Some(fastrand::u64(1..).into());
        // Python's strict verification wants these.
        params.use_authority_key_identifier_extension = true;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let certificate = params.signed_by(&self.leaf_key, &self.issuer)?;
        let key = PrivatePkcs8KeyDer::from(self.leaf_key.serialize_der());
        let mut server = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.into()], key.into())?;
        // HTTP/2 only for clients that speak nothing else, such as gRPC's.
        server.alpn_protocols = vec![b"http/1.1".to_vec(), b"h2".to_vec(), b"http/1.0".to_vec()];
        server.send_tls13_tickets = 0;
        Ok(server)
    }
}
