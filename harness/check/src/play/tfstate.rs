//! State files, in the format that core writes (version 4).

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use cty::Value;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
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
    index_key: Option<Json>,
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
    /// Paths, each a list of steps such as `{"type": "get_attr", "value": "password"}`.
    #[serde(skip_serializing)]
    sensitive_attributes: Option<Vec<Vec<Json>>>,
}

#[derive(Debug, Default)]
pub(super) struct Loaded {
    pub state: State,
    /// The values that the file marks as sensitive.
    pub secrets: Vec<Value>,
}

/// Reads the managed objects of the types that are wanted: a real file has other providers' too.
pub(super) fn read(path: &Path, wants: impl Fn(&Subject) -> bool) -> Result<Loaded, String> {
    parse(&read_text(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?, wants)
}

fn parse(text: &str, wants: impl Fn(&Subject) -> bool) -> Result<Loaded, String> {
    let file: File =
        serde_json::from_str(text).map_err(|error| format!("it is not a state file: {error}"))?;
    if file.version != FORMAT_VERSION {
        return Err(format!("it has format version {}, not {FORMAT_VERSION}", file.version));
    }
    let mut resources = file.resources;
    resources.retain(|it| it.mode == "managed" && wants(&it.address().subject));
    if resources.is_empty() {
        return Err("it holds no resource of a type that this run's providers offer".to_owned());
    }
    let addresses = flat_addresses(&resources);
    let Loaded { mut state, mut secrets } = Loaded::default();
    for resource in resources {
        let address = &addresses[&resource.full_address()];
        for object in resource.instances.into_iter().filter(|object| object.deposed.is_none()) {
            secrets.extend(object.marked_values());
            let key = match &object.index_key {
                Some(Json::String(key)) => InstanceKey::Key(key.as_str().into()),
                Some(index) => InstanceKey::Index(
                    index
                        .as_u64()
                        .and_then(|index| index.try_into().ok())
                        .ok_or_else(|| format!("`{address}` has the index {index}"))?,
                ),
                None => InstanceKey::None,
            };
            let stored = stored(object, &resource.provider, &addresses).map_err(|error| {
                format!("the private bytes of `{address}` are not base64: {error}")
            })?;
            state.insert(Instance { address: address.clone(), key }, stored);
        }
    }
    Ok(Loaded { state, secrets })
}

impl FileResource {
    fn address(&self) -> Address {
        let subject = Subject::new(Kind::Resource, self.type_name.as_str());
        Address { subject, name: self.name.as_str().into() }
    }

    fn full_address(&self) -> String {
        self.module.iter().map(|module| format!("{module}.")).collect::<String>()
            + &self.address().to_string()
    }
}

/// Scenarios have no modules. A module's resource keeps its name if no other has it, and is
/// otherwise named after its module too: `module.app.x_y.a` is `x_y.app_a`.
fn flat_addresses(resources: &[FileResource]) -> BTreeMap<String, Address> {
    let mut uses: BTreeMap<Address, usize> = BTreeMap::new();
    resources.iter().for_each(|resource| *uses.entry(resource.address()).or_default() += 1);
    let flat = |resource: &FileResource| {
        let mut address = resource.address();
        if let Some(module) = resource.module.as_ref().filter(|_| uses[&address] > 1) {
            let words = module.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
            let words = words.filter(|word| !["", "module"].contains(word));
            address.name = words.chain([&*resource.name]).collect::<Vec<_>>().join("_").into();
            while uses.contains_key(&address) {
                address.name = format!("{}_", address.name).into();
            }
            uses.insert(address.clone(), 1);
        }
        (resource.full_address(), address)
    };
    resources.iter().map(flat).collect()
}

impl FileInstance {
    fn marked_values(&self) -> Vec<Value> {
        let paths = self.sensitive_attributes.as_deref().unwrap_or_default();
        let json = self.attributes.as_ref().filter(|_| !paths.is_empty());
        let root = json.and_then(|json| cty::json::decode_untyped(json.get().as_bytes()).ok());
        let marked = |path: &Vec<Json>| {
            let mut value = root.as_ref()?;
            for step in path {
                // An index has a type beside its value. A set's element can't be named.
                let key = step["value"].get("value").unwrap_or(&step["value"]);
                let inner = without_type(value);
                let item = || inner.items()?.get(usize::try_from(key.as_u64()?).ok()?);
                match key.as_str().and_then(|key| inner.get(key)).or_else(item) {
                    Some(next) => value = next,
                    None if inner.items().is_some() => break,
                    None => return None,
                }
            }
            Some(without_type(value).clone())
        };
        paths.iter().filter_map(marked).collect()
    }
}

/// A dynamic attribute is stored as its `value` and its `type`.
pub(super) fn without_type(value: &Value) -> &Value {
    let is_wrapper = value.get("type").is_some() && value.children().count() == 2;
    value.get("value").filter(|_| is_wrapper).unwrap_or(value)
}

fn stored(
    object: FileInstance,
    provider: &str,
    addresses: &BTreeMap<String, Address>,
) -> Result<Stored, base64::DecodeError> {
    let bytes = |json: Box<RawValue>| Bytes::from(json.get().to_owned());
    // As in `provider["host/namespace/name"].alias`.
    let aliased = provider.split_once("\"].").map(|(source, alias)| ProviderName {
        name: source.rsplit('/').next().unwrap_or(source).into(),
        alias: Some(alias.into()),
    });
    let dependencies = object.dependencies.iter().filter_map(|address| addresses.get(address));
    Ok(Stored {
        version: object.schema_version,
        history: History {
            provider: aliased,
            dependencies: dependencies.cloned().collect(),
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
                "provider[\"{}\"]{}",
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
            sensitive_attributes: None,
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
        let state = load(&render(&load(FILE).state, |_| "n/a".into())).state;
        let [(instance, stored)] = Vec::from_iter(state).try_into().unwrap();
        assert_eq!(instance.to_string(), r#"a_b.c["k"]"#);
        assert_eq!(stored.raw.json, r#"{"n": 9007199254740993}"#);
        assert_eq!((stored.version, stored.tainted, &stored.private[..]), (2, true, &[0, 255][..]));
        assert_eq!(stored.history.provider.unwrap().to_string(), "a.west");
    }

    #[test]
    fn another_format_version_is_named() {
        assert_eq!(
            parse(r#"{"version": 3}"#, |_| true).unwrap_err(),
            "it has format version 3, not 4"
        );
    }

    fn load(text: &str) -> Loaded {
        parse(text, |_| true).unwrap()
    }

    #[test]
    fn resources_in_modules_get_names_of_their_own() {
        let resource = |(module, name): (&str, &str)| {
            let module = Some(module).filter(|module| !module.is_empty());
            let instances = [serde_json::json!({"dependencies": ["module.app.a_b.x"]})];
            serde_json::json!({"mode": "managed", "type": "a_b", "name": name, "module": module,
                               "instances": instances})
        };
        let all = [
            ("", "x"),
            ("module.app", "x"),
            ("module.db[\"k\"].module.in", "x"),
            ("module.app", "y"),
        ];
        let file = serde_json::json!({"version": 4, "resources": all.map(resource)});
        let state = load(&file.to_string()).state;
        let names: Vec<_> = state.keys().map(|at| at.address.name.as_str()).collect();
        assert_eq!(names, ["app_x", "db_k_in_x", "x", "y"]);
        assert!(
            state
                .values()
                .all(|it| it.history.dependencies.first().unwrap().name.as_str() == "app_x")
        );
        assert!(
            parse(&file.to_string(), |_| false).unwrap_err().starts_with("it holds no resource")
        );
    }

    #[test]
    fn what_the_file_marks_is_a_secret() {
        let loaded = load(
            r#"{"version": 4, "resources": [{"mode": "managed", "type": "a_b", "name": "c", "instances": [{
              "attributes": {"list": ["a", "b"], "any": {"type": ["map", "string"], "value": {"k": "c", "l": "d"}}},
              "sensitive_attributes": [
                [{"type": "get_attr", "value": "list"}, {"type": "index", "value": {"value": 1, "type": "number"}}],
                [{"type": "get_attr", "value": "any"}, {"type": "index", "value": {"value": "k", "type": "string"}}],
                [{"type": "get_attr", "value": "gone"}]]}]}]}"#,
        );
        assert_eq!(loaded.secrets, ["b", "c"].map(Value::string));
    }
}
