//! Keys and certificates for attributes that parse them. They protect nothing.

use std::sync::LazyLock;

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};

/// PKCS #8's header for an Ed25519 key. That scheme signs without randomness, so every run
/// sends the same text.
const ED25519_HEADER: [u8; 16] = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];

#[derive(Default)]
pub(super) struct Pems {
    pub private_key: String,
    pub public_key: String,
    pub certificate: String,
    pub request: String,
}

pub(super) static PEMS: LazyLock<Pems> = LazyLock::new(|| build().unwrap_or_default());

pub fn stock_private_key() -> &'static str {
    &PEMS.private_key
}

/// Clients that sign a log-in take only RSA. It is made anew in each run that needs one.
pub(super) static RSA_KEY: LazyLock<String> = LazyLock::new(|| {
    KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256)
        .map(|key| key.serialize_pem())
        .unwrap_or_default()
});

fn build() -> Result<Pems, rcgen::Error> {
    let key = KeyPair::try_from([&ED25519_HEADER[..], &[7; 32]].concat())?;
    let mut parameters = CertificateParams::new(["example.test".to_owned()])?;
    let request = parameters.serialize_request(&key)?.pem()?;
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    Ok(Pems {
        private_key: key.serialize_pem(),
        public_key: key.public_key_pem(),
        certificate: parameters.self_signed(&key)?.pem(),
        request,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_certificate_is_the_same_each_time() {
        let certificate = build().unwrap().certificate;
        assert!(certificate.starts_with("-----BEGIN CERTIFICATE-----"));
        assert_eq!(certificate, PEMS.certificate);
    }
}
