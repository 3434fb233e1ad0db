//! Reads `TF_REATTACH_PROVIDERS`, which names providers that are already running.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::handshake::{self, Address, Handshake};
use super::launch_error::LaunchError;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Entry {
    #[serde(default)]
    protocol: String,
    #[serde(default)]
    protocol_version: u32,
    addr: Addr,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Addr {
    network: String,
    string: String,
}

/// `name` is a whole source address, or its last parts.
pub fn find(json: &str, name: &str) -> Result<Handshake, LaunchError> {
    let entries: BTreeMap<String, Entry> = serde_json::from_str(json)
        .map_err(|error| LaunchError::Reattach(format!("is not valid: {error}")))?;
    let suffix = format!("/{name}");
    let mut matches = entries.iter().filter(|(key, _)| *key == name || key.ends_with(&suffix));
    let Some((_, entry)) = matches.next() else {
        let names: Vec<_> = entries.keys().collect();
        return Err(LaunchError::Reattach(format!("has no provider {name:?}, only {names:?}")));
    };
    handshake::require_grpc(&entry.protocol)?;
    // SDKs from before protocol 6 leave the version out.
    let version = if entry.protocol_version == 0 { 5 } else { entry.protocol_version };
    Ok(Handshake {
        protocol: handshake::supported_protocol(&version.to_string())?,
        address: Address::parse(&entry.addr.network, &entry.addr.string)?,
        certificate: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"{"example.test/acme/toy":{"Protocol":"grpc","ProtocolVersion":6,
        "Pid":7,"Test":true,"Addr":{"Network":"unix","String":"/s/plugin1"}}}"#;

    #[test]
    fn finds_a_provider_by_the_end_of_its_address() {
        for name in ["toy", "acme/toy", "example.test/acme/toy"] {
            let found = find(JSON, name).unwrap();
            assert_eq!((found.protocol, found.address), (6, Address::Unix("/s/plugin1".into())));
        }
    }

    #[test]
    fn lists_the_providers_when_the_name_is_not_among_them() {
        assert!(find(JSON, "oy").unwrap_err().to_string().contains("example.test/acme/toy"));
        assert!(find("{", "toy").unwrap_err().to_string().contains("is not valid"));
    }
}
