//! The objects of a managed resource type.
//!
//! An object's *settings* are what its configuration decides. Its id is those settings, encoded,
//! so any process can import it. The id and the identity therefore change with each update.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cty::{Type, Value};
use proto::v6::{DynamicValue, ResourceIdentityData};

use super::block::{Block, Mode, known};
use super::wire::{self, Outcome, Problem};

pub const IDENTITY_VERSION: i64 = 1;
const DEFAULT_TIER: &str = "standard";

pub struct Resource {
    pub name: &'static str,
    pub version: i64,
    pub has_identity: bool,
    pub block: Block,
}

impl Resource {
    /// A valid configuration, which may hold unknowns.
    pub fn config(&self, message: &Option<DynamicValue>) -> Outcome<Value> {
        let config = self.block.config(message)?;
        super::duration(&config, "duration")?;
        Ok(config)
    }

    /// The settings of a configuration or a state, with defaults filled in.
    pub fn settings(&self, object: &Value) -> Value {
        let object = self.block.without(Mode::Computed, &self.block.filled_from(object));
        let object = self.block.without(Mode::WriteOnly, &object);
        match object.get("tier") {
            Some(Value::Null(_)) => wire::with(&object, "tier", Value::string(DEFAULT_TIER)),
            _ => object,
        }
    }

    /// The state of a valid object: its settings, and whatever computed value it lacks.
    pub fn complete(&self, object: &Value) -> Outcome<Value> {
        let settings = known(self.settings(object))?;
        self.block.check(&settings)?;
        let set = settings.entries().into_iter().flat_map(|entries| entries.iter());
        let set = set.filter(|(_, value)| !value.is_null());
        let set = Value::object(set.map(|(name, value)| (name.clone(), value.clone())));
        let json = cty::json::encode(&set, &set.ty())?;
        Ok(wire::rebuild(&settings, |name, setting| match (name, object.get(name)) {
            ("id", Some(id @ Value::String(_))) => id.clone(),
            ("id", _) => Value::string(URL_SAFE_NO_PAD.encode(&json)),
            ("checksum", Some(Value::Number(sum))) if !sum.is_infinite() => {
                Value::Number(sum.clone())
            }
            ("checksum", _) => Value::int(checksum(&json).into()),
            _ => setting.clone(),
        }))
    }

    /// The state of the object that has this id.
    pub fn find(&self, id: &str) -> Outcome<Value> {
        let json = URL_SAFE_NO_PAD.decode(id).ok();
        let object = json.and_then(|json| wire::decode_json(&json, self.block.ty()).ok());
        let state = object.and_then(|object| self.complete(&self.settings(&object)).ok());
        state.ok_or_else(|| Problem::new("Invalid id", format!("No {} has this id.", self.name)))
    }

    pub fn identity(&self, state: &Value) -> Outcome<Option<ResourceIdentityData>> {
        match state.get("id") {
            Some(id) if self.has_identity => identity(id.clone()),
            _ => Ok(None),
        }
    }
}

pub fn identity_type() -> Type {
    Type::object([("id", Type::String)])
}

pub fn identity(id: Value) -> Outcome<Option<ResourceIdentityData>> {
    Ok(Some(ResourceIdentityData { identity_data: wire::encode(&Value::object([("id", id)]))? }))
}

pub fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(1, |sum: u32, byte| sum.wrapping_mul(31).wrapping_add(u32::from(*byte)))
}
