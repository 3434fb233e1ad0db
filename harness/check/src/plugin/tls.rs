//! go-plugin's AutoMTLS: each side trusts the one certificate that the other announced.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::printable::printable;

pub const SERVER_NAME: &str = "localhost";
const MAX_REFUSAL_CHARS: usize = 300;

/// Our side's certificate and key.
pub struct Identity {
    pub pem: String,
    certificate: CertificateDer<'static>,
    key: PrivatePkcs8KeyDer<'static>,
    crypto: Arc<CryptoProvider>,
}

impl Identity {
    pub fn of_this_run() -> Result<&'static Self, String> {
        static IDENTITY: LazyLock<Result<Identity, rcgen::Error>> = LazyLock::new(Identity::new);
        IDENTITY.as_ref().map_err(ToString::to_string)
    }

    /// P-256 rather than core's P-521, which gRPC libraries outside Go lack.
    fn new() -> Result<Self, rcgen::Error> {
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let mut parameters = rcgen::CertificateParams::new([SERVER_NAME.to_owned()])?;
        parameters.distinguished_name.push(rcgen::DnType::CommonName, SERVER_NAME);
        parameters.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
        let certificate = parameters.self_signed(&key)?;
        Ok(Self {
            pem: certificate.pem(),
            certificate: certificate.der().clone(),
            key: key.serialize_der().into(),
            crypto: Arc::new(crypto::aws_lc_rs::default_provider()),
        })
    }

    pub fn client_config(&self, server_certificate: Vec<u8>) -> Result<Arc<ClientConfig>, Error> {
        let pinned = Pinned { certificate: server_certificate, crypto: self.crypto.clone() };
        let mut config = ClientConfig::builder_with_provider(self.crypto.clone())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(pinned))
            .with_client_auth_cert(vec![self.certificate.clone()], self.key.clone_key().into())?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        config.resumption = rustls::client::Resumption::disabled();
        Ok(Arc::new(config))
    }
}

/// Why we refused the provider's certificate, if that is why a connection failed.
pub fn refusal_in(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    match error.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref()? {
        Error::InvalidCertificate(why) => Some(printable(&why.to_string(), MAX_REFUSAL_CHARS)),
        _ => None,
    }
}

fn is_about_dates(error: &Error) -> bool {
    use CertificateError::{Expired, ExpiredContext, NotValidYet, NotValidYetContext};
    matches!(
        error,
        Error::InvalidCertificate(
            Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. }
        )
    )
}

/// The stock verifier refuses go-plugin's certificates, which are marked as authorities.
#[derive(Debug)]
struct Pinned {
    certificate: Vec<u8>,
    crypto: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(presented)?;
        let mut roots = RootCertStore::empty();
        roots.add(self.certificate.as_slice().into())?;
        let algorithms = self.crypto.signature_verification_algorithms.all;
        let chained =
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, chain, now, algorithms);
        // Go checks a certificate that it trusts as such for its dates, but seeks no chain.
        chained.or_else(|error| {
            let is_trusted = presented.as_ref() == self.certificate;
            if is_trusted && !is_about_dates(&error) { Ok(()) } else { Err(error) }
        })?;
        verify_server_name(&parsed, name).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.crypto.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.crypto.signature_verification_algorithms;
        crypto::verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.crypto.signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, IsCa, Issuer, KeyPair, date_time_ymd};

    use super::*;

    fn authority(names: &[&str]) -> CertificateParams {
        let names: Vec<_> = names.iter().map(|name| (*name).to_owned()).collect();
        let mut parameters = CertificateParams::new(names).unwrap();
        parameters.distinguished_name.push(rcgen::DnType::CommonName, SERVER_NAME);
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters
    }

    fn accepts(announced: &rcgen::Certificate, presented: &rcgen::Certificate) -> bool {
        let crypto = Arc::new(crypto::aws_lc_rs::default_provider());
        let pinned = Pinned { certificate: announced.der().to_vec(), crypto };
        let name = SERVER_NAME.try_into().unwrap();
        pinned.verify_server_cert(presented.der(), &[], &name, &[], UnixTime::now()).is_ok()
    }

    #[test]
    fn the_announced_certificate_must_be_for_localhost_and_in_date() {
        let mut expired = authority(&[SERVER_NAME]);
        expired.not_after = date_time_ymd(2001, 1, 1);
        let cases = [authority(&["a", SERVER_NAME]), authority(&["a"]), authority(&[]), expired];
        let verdicts = cases.map(|parameters| {
            let certificate = parameters.self_signed(&KeyPair::generate().unwrap()).unwrap();
            accepts(&certificate, &certificate)
        });
        assert_eq!(verdicts, [true, false, false, false]);
    }

    #[test]
    fn another_certificate_must_be_signed_by_the_announced_one() {
        let (key, leaf_key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
        let announced = authority(&[]).self_signed(&key).unwrap();
        let leaf = CertificateParams::new([SERVER_NAME.to_owned()]).unwrap();
        let signed = leaf.signed_by(&leaf_key, &Issuer::new(authority(&[]), key)).unwrap();
        assert!(accepts(&announced, &signed));
        assert!(!accepts(&announced, &leaf.self_signed(&leaf_key).unwrap()));
    }
}
