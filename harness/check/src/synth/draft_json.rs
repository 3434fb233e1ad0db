//! A draft as JSON. What JSON lacks is an object with one key, as in `{"unknown()": 1}`.

use cty::Value;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value as Json;

use super::draft::{CONVERSIONS, Draft};

const UNKNOWN: &str = "unknown";

impl Serialize for Draft {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let call = |out: S, function: &str, argument: &Self| {
            let mut map = out.serialize_map(Some(1))?;
            map.serialize_entry(&format!("{function}()"), argument)?;
            map.end()
        };
        match self {
            Self::Null => out.serialize_none(),
            Self::Leaf(Value::String(text)) => out.serialize_str(text),
            Self::Leaf(Value::Bool(flag)) => out.serialize_bool(*flag),
            Self::Leaf(Value::Number(number)) => {
                let number: serde_json::Number =
                    number.to_string().parse().map_err(ser::Error::custom)?;
                number.serialize(out)
            }
            Self::Leaf(_) | Self::Borrowed(_) => Err(ser::Error::custom("it is no constant")),
            Self::Unknown(inner) => call(out, UNKNOWN, inner),
            Self::Converted(function, inner) => call(out, function, inner),
            Self::Items(items) => out.collect_seq(items),
            Self::Entries(entries) => out.collect_map(entries.iter().map(|(k, v)| (k.as_str(), v))),
        }
    }
}

impl<'de> Deserialize<'de> for Draft {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        draft_of(&Json::deserialize(given)?).map_err(de::Error::custom)
    }
}

fn draft_of(json: &Json) -> Result<Draft, String> {
    Ok(match json {
        Json::Null => Draft::Null,
        Json::Bool(flag) => Draft::Leaf(Value::Bool(*flag)),
        Json::String(text) => Draft::text(text),
        Json::Number(number) => {
            let parsed = number.to_string().parse().map_err(|_| "a number is out of range")?;
            Draft::Leaf(Value::Number(parsed))
        }
        Json::Array(items) => Draft::Items(items.iter().map(draft_of).collect::<Result<_, _>>()?),
        Json::Object(fields) => {
            let call = fields.iter().find_map(|(key, it)| Some((key.strip_suffix("()")?, it)));
            match call.filter(|_| fields.len() == 1) {
                Some((UNKNOWN, argument)) => draft_of(argument)?.unknown(),
                Some((name, argument)) => {
                    let function = CONVERSIONS.into_iter().find(|it| *it == name);
                    let function = function.ok_or(format!("there is no function {name:?}"))?;
                    Draft::Converted(function, draft_of(argument)?.into())
                }
                None => {
                    let entry = |(key, it): (&String, _)| Ok((key.as_str().into(), draft_of(it)?));
                    Draft::Entries(fields.iter().map(entry).collect::<Result<_, String>>()?)
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::print_expr;

    #[test]
    fn a_draft_comes_back_as_it_was() {
        let text =
            r#"{"a":{"unknown()":[null,true,0.5]},"b":{"toset()":["x"]},"c":9007199254740993}"#;
        let draft: Draft = serde_json::from_str(text).unwrap();
        assert_eq!(serde_json::to_string(&draft).unwrap(), text);
        let written = print_expr(&draft.to_expr());
        assert!(
            written.contains("unknown([null, true, 0.5])") && written.contains("toset([\"x\"])")
        );
    }

    #[test]
    fn no_other_function_can_be_called() {
        let error = serde_json::from_str::<Draft>(r#"{"file()":".env"}"#).unwrap_err();
        assert!(error.to_string().contains("there is no function \"file\""));
    }
}
