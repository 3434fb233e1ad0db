//! A success reply that a client may accept, for a request that has to get one.

use serde_json::{Value as Json, json};

use crate::model::pattern;
use crate::model::vendors::VENDORS;

const MAX_CORRECTIONS: usize = 8;

#[derive(Clone)]
pub struct ReplyDraft {
    pub json: Json,
    /// What to try when an error tells nothing, the last first.
    others: Vec<Json>,
    corrections: usize,
}

impl ReplyDraft {
    /// For an object that is looked up.
    pub fn of_object() -> Self {
        Self::around(json!({ "id": 1, "name": "example" }))
    }

    /// For a log-in, or the question who is logged in.
    pub fn of_identity() -> Self {
        Self::around(VENDORS.identity.clone())
    }

    fn around(object: Json) -> Self {
        let mut with_text_id = object.clone();
        with_text_id["id"] = json!("1");
        let wrapped = json!({ "success": true, "data": with_text_id, "result": with_text_id });
        Self { others: vec![json!([]), wrapped, with_text_id], json: object, corrections: 0 }
    }

    /// Gives what Go's decoder missed its type, and tells whether the error was one of those.
    pub fn correct(&mut self, error: &str) -> bool {
        let mismatch = pattern!(
            r"cannot unmarshal \w+[^:]*? into Go (?:value|struct field (\S+)) of type (\S+)"
        );
        let Some(found) = mismatch.captures(error).filter(|_| self.corrections < MAX_CORRECTIONS)
        else {
            return false;
        };
        self.corrections += 1;
        let before = self.json.clone();
        match found.get(1).and_then(|path| path.as_str().rsplit('.').next()) {
            Some(name) => retype_fields(&mut self.json, name, &found[2]),
            None => self.json = as_go_type(&before, &found[2]),
        }
        self.json != before
    }

    /// Gives whether there was another shape to try.
    pub fn try_another(&mut self) -> bool {
        self.others.pop().map(|other| self.json = other).is_some()
    }
}

fn retype_fields(json: &mut Json, wanted: &str, go_type: &str) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(|it| retype_fields(it, wanted, go_type)),
        Json::Object(fields) => {
            for (name, field) in fields {
                match name.eq_ignore_ascii_case(wanted) {
                    true => *field = as_go_type(field, go_type),
                    false => retype_fields(field, wanted, go_type),
                }
            }
        }
        _ => {}
    }
}

fn as_go_type(value: &Json, go_type: &str) -> Json {
    let name = go_type.trim_start_matches('*');
    match value {
        _ if name.starts_with("string") => json!("1"),
        _ if name.starts_with("bool") => json!(true),
        _ if ["int", "uint", "float"].iter().any(|it| name.starts_with(it)) => json!(1),
        // A type with a name of its own may be a list.
        Json::Object(_) => json!([value]),
        Json::Array(items) => items.first().cloned().unwrap_or_else(|| json!({})),
        _ => Json::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_gets_the_types_that_go_asks_for() {
        let mut reply = ReplyDraft::of_object();
        assert!(reply.correct("json: cannot unmarshal object into Go value of type []api.User"));
        assert!(
            reply.correct("cannot unmarshal number into Go struct field User.id of type string")
        );
        assert_eq!(reply.json, json!([{ "id": "1", "name": "example" }]));
        assert!(!reply.correct("no such user"));
    }
}
