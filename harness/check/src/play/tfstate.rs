//! State files, in the format that core writes (version 4).

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::state::{History, State, Stored};
use crate::model::call::RawState;
use crate::model::{Kind, Subject, read_text};
use crate::scenario::{Address, Instance, InstanceKey, ProviderName};

const FORMAT_VERSION: u32 = 4;
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct File {
    version: u32,
    #[serde(default)]
    serial: u64,
    #[serde(default)]
    lineage: String,
    #[serde(default)]
    resources: Vec<FileResource>,
}

#[derive(Serialize, Deserialize)]
struct FileResource {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    type_name: String,
    name: String,
    #[serde(default)]
    provider: String,
    #[serde(default)]
    instances: Vec<FileInstance>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct FileInstance {
    #[serde(skip_serializing_if = "Option::is_none")]
    index_key: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<String>,
    schema_version: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    attributes: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    attributes_flat: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    private: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<Box<RawValue>>,
    identity_schema_version: i64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    dependencies: Vec<String>,
}

/// Reads the root module's managed objects.
pub(super) fn read(path: &Path) -> Result<State, String> {
    parse(&read_text(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?)
}

fn parse(text: &str) -> Result<State, String> {
    let file: File =
        serde_json::from_str(text).map_err(|error| format!("it is not a state file: {error}"))?;
    if file.version != FORMAT_VERSION {
        return Err(format!("it has format version {}, not {FORMAT_VERSION}", file.version));
    }
    let mut state = State::new();
    for resource in file.resources.into_iter().filter(|r| r.mode == "managed" && r.module.is_none())
    {
        let address = managed(&resource.type_name, &resource.name);
        for object in resource.instances.into_iter().filter(|object| object.deposed.is_none()) {
            let key = match &object.index_key {
                Some(serde_json::Value::String(key)) => InstanceKey::Key(key.as_str().into()),
                Some(index) => InstanceKey::Index(
                    index
                        .as_u64()
                        .and_then(|index| index.try_into().ok())
                        .ok_or_else(|| format!("`{address}` has the index {index}"))?,
                ),
                None => InstanceKey::None,
            };
            let stored = stored(object, &resource.provider).map_err(|error| {
                format!("the private bytes of `{address}` are not base64: {error}")
            })?;
            state.insert(Instance { address: address.clone(), key }, stored);
        }
    }
    Ok(state)
}

fn managed(type_name: &str, name: &str) -> Address {
    Address { subject: Subject::new(Kind::Resource, type_name), name: name.into() }
}

fn stored(object: FileInstance, provider: &str) -> Result<Stored, base64::DecodeError> {
    let bytes = |json: Box<RawValue>| Bytes::from(json.get().to_owned());
    // As in `provider["host/namespace/name"].alias`.
    let aliased = provider.split_once("\"].").map(|(source, alias)| ProviderName {
        name: source.rsplit('/').next().unwrap_or(source).into(),
        alias: Some(alias.into()),
    });
    let dependencies = object.dependencies.iter().filter_map(|address| address.split_once('.'));
    Ok(Stored {
        version: object.schema_version,
        history: History {
            provider: aliased,
            dependencies: dependencies.map(|(type_name, name)| managed(type_name, name)).collect(),
            created: false,
        },
        raw: RawState {
            json: object.attributes.map(bytes).unwrap_or_default(),
            flatmap: object.attributes_flat,
        },
        private: BASE64_STANDARD.decode(object.private)?.into(),
        identity: object.identity.map(|json| (object.identity_schema_version, bytes(json))),
        tainted: object.status.as_deref() == Some("tainted"),
        value: None,
    })
}

/// Writes a file that core opens. `provider_of` gives each type's provider name.
pub(super) fn render(state: &State, provider_of: impl Fn(&Subject) -> String) -> String {
    let raw = |json: &Bytes| RawValue::from_string(String::from_utf8_lossy(json).into_owned()).ok();
    let mut resources: BTreeMap<&Address, FileResource> = BTreeMap::new();
    for (Instance { address, key }, stored) in state {
        let alias = stored.history.provider.as_ref().and_then(|name| name.alias.as_ref());
        let resource = resources.entry(address).or_insert_with(|| FileResource {
            module: None,
            mode: "managed".to_owned(),
            type_name: address.subject.name.to_string(),
            name: address.name.to_string(),
            provider: format!(
                "provider[\"hashicorp/{}\"]{}",
                provider_of(&address.subject),
                alias.map(|alias| format!(".{alias}")).unwrap_or_default()
            ),
            instances: Vec::new(),
        });
        resource.instances.push(FileInstance {
            index_key: match key {
                InstanceKey::None => None,
                InstanceKey::Index(index) => Some((*index).into()),
                InstanceKey::Key(key) => Some(key.as_str().into()),
            },
            status: stored.tainted.then(|| "tainted".to_owned()),
            deposed: None,
            schema_version: stored.version,
            attributes: raw(&stored.raw.json),
            attributes_flat: stored.raw.flatmap.clone(),
            private: BASE64_STANDARD.encode(&stored.private),
            identity: stored.identity.as_ref().and_then(|(_, json)| raw(json)),
            identity_schema_version: stored.identity.as_ref().map_or(0, |(version, _)| *version),
            dependencies: stored.history.dependencies.iter().map(ToString::to_string).collect(),
        });
    }
    let file = File {
        version: FORMAT_VERSION,
        serial: 1,
        lineage: "provider-check".to_owned(),
        resources: resources.into_values().collect(),
    };
    serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"{"version": 4, "resources": [
        {"mode": "data", "type": "a_b", "name": "d", "instances": [{"attributes": {}}]},
        {"mode": "managed", "type": "a_b", "name": "c", "provider": "provider[\"h/n/a\"].west",
         "instances": [{"index_key": "k", "status": "tainted", "schema_version": 2,
                        "attributes": {"n": 9007199254740993}, "private": "AP8="}]}]}"#;

    #[test]
    fn a_state_file_survives_being_written_and_read_again() {
        let state = parse(&render(&parse(FILE).unwrap(), |_| "a".into())).unwrap();
        let [(instance, stored)] = Vec::from_iter(state).try_into().unwrap();
        assert_eq!(instance.to_string(), r#"a_b.c["k"]"#);
        assert_eq!(stored.raw.json, r#"{"n": 9007199254740993}"#);
        assert_eq!((stored.version, stored.tainted, &stored.private[..]), (2, true, &[0, 255][..]));
        assert_eq!(stored.history.provider.unwrap().to_string(), "a.west");
    }

    #[test]
    fn another_format_version_is_named() {
        assert_eq!(parse(r#"{"version": 3}"#).unwrap_err(), "it has format version 3, not 4");
    }
}
