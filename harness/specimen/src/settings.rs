//! What the environment asks of the specimen.

use std::path::PathBuf;

use crate::faults::Faults;
use crate::provider::Protocol;

pub const COOKIE_VARIABLE: &str = "TF_PLUGIN_MAGIC_COOKIE";
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

pub struct Settings {
    pub protocol: Protocol,
    pub transport: Transport,
    /// In PEM. With it the specimen insists on mutual TLS.
    pub client_certificate: Option<String>,
    pub faults: Faults,
    pub request_log: Option<String>,
}

pub enum Transport {
    Unix { folder: PathBuf },
    Tcp,
}

impl Settings {
    pub fn read(lookup: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let variable = |name| lookup(name).filter(|value| !value.is_empty());
        if variable(COOKIE_VARIABLE).as_deref() != Some(COOKIE) {
            // Tools recognise a plugin by the first sentence.
            return Err("This binary is a plugin. Let OpenTofu, Terraform or provider-check \
                        start it."
                .to_owned());
        }
        let offered = variable("PLUGIN_PROTOCOL_VERSIONS").unwrap_or_default();
        let protocol = match variable("SPECIMEN_PROTOCOL").as_deref() {
            Some("5") => Protocol::V5,
            Some("6") | None => Protocol::V6,
            Some("5,6") if offered.split(',').any(|version| version == "6") => Protocol::V6,
            Some("5,6") => Protocol::V5,
            Some(other) => {
                return Err(format!("SPECIMEN_PROTOCOL is {other:?}. Use 5, 6 or 5,6."));
            }
        };
        let transport = match variable("SPECIMEN_TRANSPORT").as_deref() {
            Some("unix") | None => {
                let folder = variable("PLUGIN_UNIX_SOCKET_DIR");
                Transport::Unix { folder: folder.map_or_else(std::env::temp_dir, PathBuf::from) }
            }
            Some("tcp") => Transport::Tcp,
            Some(other) => {
                return Err(format!("SPECIMEN_TRANSPORT is {other:?}. Use unix or tcp."));
            }
        };
        Ok(Self {
            protocol,
            transport,
            request_log: variable("SPECIMEN_LOG"),
            client_certificate: variable("PLUGIN_CLIENT_CERT"),
            faults: Faults::parse(&variable("SPECIMEN_FAULTS").unwrap_or_default(), protocol)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[(&str, &str)]) -> Result<Settings, String> {
        let all = [variables, &[(COOKIE_VARIABLE, COOKIE)]].concat();
        Settings::read(|name| all.iter().find(|(key, _)| *key == name).map(|(_, v)| v.to_string()))
    }

    #[test]
    fn the_highest_common_protocol_is_chosen() {
        for (served, offered, chosen) in [
            ("", "5,6", Protocol::V6),
            ("5", "6", Protocol::V5),
            ("5,6", "6,5", Protocol::V6),
            ("5,6", "5", Protocol::V5),
            ("5,6", "4", Protocol::V5),
        ] {
            let settings =
                read(&[("SPECIMEN_PROTOCOL", served), ("PLUGIN_PROTOCOL_VERSIONS", offered)]);
            assert_eq!(settings.unwrap().protocol, chosen, "{served} against {offered}");
        }
    }

    #[test]
    fn a_bad_variable_is_named() {
        for (name, value, expected) in [
            (COOKIE_VARIABLE, "stale", "This binary is a plugin."),
            ("SPECIMEN_PROTOCOL", "7", "SPECIMEN_PROTOCOL is \"7\""),
            ("SPECIMEN_TRANSPORT", "udp", "SPECIMEN_TRANSPORT is \"udp\""),
            ("SPECIMEN_FAULTS", "gremlin", "SPECIMEN_FAULTS names \"gremlin\""),
        ] {
            let message = read(&[(name, value)]).err().unwrap();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
