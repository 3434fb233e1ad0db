//! The values of fields that no request has set. The same object always gets the same ones.

use serde_json::{Value as Json, json};

use super::turn::Doubts;
use super::words::{self, plain, text_of};
use super::world::Object;
use crate::api::shapes::{Form, Shape};
use crate::model::dialect::{Detail, Dialect, IdForm};
use crate::model::pattern;
use crate::model::script::STAND_IN_URL;
use crate::model::vendors::VENDORS;

/// Of the usual values, and of the others.
const FIRST_IDS: [u32; 2] = [41_000, 73_000];
const NAMES: [&str; 2] = ["example", "another"];
const TIMES: [(&str, u64); 2] =
    [("2020-01-02T03:04:05Z", 1_577_934_245), ("2021-06-07T08:09:10Z", 1_623_053_350)];

fn uuid(number: u32) -> String {
    format!("{number:08}-0000-4000-8000-{number:012}")
}

/// What each form of the object's id has in it.
pub(super) fn id_digits(dialect: &Dialect, serial: u32) -> String {
    FIRST_IDS[usize::from(dialect.other_values)].saturating_add(serial).to_string()
}

/// Also for an id that holds it, as a path does.
pub(super) fn is_id_of(serial: u32, text: &str) -> bool {
    FIRST_IDS.iter().any(|first| text.contains(&first.saturating_add(serial).to_string()))
}

#[derive(Clone)]
pub(super) struct Inventor<'a> {
    pub dialect: &'a Dialect,
    pub ready: &'a str,
    /// What the endpoint calls its objects, `plain` and in the singular.
    pub noun: String,
    /// What comes before an object's name in an id that is unique in the whole cloud.
    pub id_prefix: String,
    pub counts_seconds: bool,
    /// Whether a field of any type that carries the objects has them in a list.
    pub carries_list: bool,
    /// In the reply to a write, any id may be the one that the client is after.
    pub gives_every_id: bool,
    pub doubts: &'a Doubts,
}

impl Inventor<'_> {
    fn choice(&self) -> usize {
        self.dialect.other_values.into()
    }

    fn number(&self, object: &Object) -> u32 {
        FIRST_IDS[self.choice()].saturating_add(object.serial)
    }

    pub fn name(&self, object: &Object) -> String {
        let given = |fits: &dyn Fn(&str) -> bool| {
            let mut all = object.fields.iter().chain(&object.context);
            all.find_map(|(name, it)| it.as_str().filter(|it| !it.is_empty() && fits(&plain(name))))
                .map(str::to_owned)
        };
        (given(&|name| name == "name" || name.strip_suffix("name") == Some(&self.noun)))
            .or_else(|| object.key.clone())
            .or_else(|| given(&|name| name.ends_with("name")))
            .unwrap_or_else(|| NAMES[0].to_owned())
    }

    pub fn id(&self, object: &Object) -> Json {
        let key = object.key.as_ref();
        match self.dialect.ids {
            IdForm::Number => self.numeric_id(object),
            IdForm::Name => json!(self.name(object)),
            IdForm::Uuid => json!(key.cloned().unwrap_or_else(|| uuid(self.number(object)))),
            IdForm::Digits => json!(self.numeric_id(object).to_string()),
        }
    }

    fn numeric_id(&self, object: &Object) -> Json {
        json!(object.key.as_ref().and_then(|it| it.parse().ok()).unwrap_or(self.number(object)))
    }

    fn text_id(&self, object: &Object) -> Json {
        json!(text_of(&self.id(object)))
    }

    pub fn time(&self) -> Json {
        let (text, seconds) = TIMES[self.choice()];
        match (self.counts_seconds, self.dialect.other_times) {
            (true, false) => json!(seconds),
            (false, true) => json!(text.split('T').next()),
            _ => json!(text),
        }
    }

    /// Whether a field is the object's own `kind`, such as its id. `owner` is the name of its struct.
    fn is_own(&self, field: &str, kind: &str, owner: &str) -> bool {
        let is_subject = |stem: &str| {
            self.noun.contains(stem) || owner.contains(stem) || stem.contains(&self.noun)
        };
        field
            .strip_suffix(kind)
            .is_some_and(|stem| is_subject(stem) || (self.gives_every_id && kind != "name"))
    }

    /// What stands for an empty value.
    pub fn in_detail(&self, value: &Json) -> Json {
        match value {
            _ if self.dialect.detail != Detail::Full => value.clone(),
            Json::String(text) if text.is_empty() => json!(NAMES[self.choice()]),
            _ if *value == json!(0) => json!(1 + self.choice()),
            _ => value.clone(),
        }
    }

    /// Both names are `plain`. Gives nothing for a field that is left out.
    pub fn scalar(&self, field: &str, shape: &Shape, owner: &str, object: &Object) -> Option<Json> {
        let is_own = |kinds: &[&str]| kinds.iter().any(|kind| self.is_own(field, kind, owner));
        let (is_full, is_lean) =
            (self.dialect.detail == Detail::Full, self.dialect.detail == Detail::Lean);
        let is_status = words::is_status(field)
            || (words::is_status(owner) && pattern!("^(name|code|value)$").is_match(field));
        let usual = VENDORS.replies.values.get(field).cloned();
        Some(match shape.form {
            Form::Time | Form::Text
                if is_lean
                    && words::is_time(field)
                    && !pattern!("creat|updat|modif").is_match(field) =>
            {
                return None;
            }
            // Its own decoder mostly wants a date alone.
            Form::Time
                if shape.decodes_itself && pattern!("(?i)isotime|date$").is_match(&shape.name) =>
            {
                json!(TIMES[self.choice()].0.split('T').next())
            }
            Form::Time => self.time(),
            Form::Text if usual.as_ref().is_some_and(Json::is_string) => usual?,
            Form::Text if is_status => json!(self.ready),
            // What it takes can't be guessed.
            _ if shape.decodes_itself => return None,
            Form::Bool if usual.as_ref().is_some_and(Json::is_boolean) => usual?,
            Form::Number if is_own(&["id"]) || field == "number" => self.numeric_id(object),
            Form::Number
                if pattern!("^(total.*|count|(version|revision)(number)?)$").is_match(field) =>
            {
                json!(1)
            }
            Form::Text if is_own(&["arn"]) => {
                json!(format!("{}{}", self.id_prefix, text_of(&self.id(object))?))
            }
            Form::Text if is_own(&["id", "uid", "uuid", "guid", "identifier"]) => {
                self.text_id(object)
            }
            Form::Text
                if is_own(&["name"])
                    || pattern!("^(slug|login|username|displayname|fullname|fullpath)$")
                        .is_match(field) =>
            {
                json!(self.name(object))
            }
            Form::Text if words::is_time(field) => json!(TIMES[self.choice()].0),
            Form::Text if words::is_url(field) && (is_full || is_own(&["url"])) => {
                json!(format!("{STAND_IN_URL}/{}/{}", self.number(object), self.name(object)))
            }
            Form::Text if pattern!("^(version|revision)$").is_match(field) => {
                json!((1 + self.choice()).to_string())
            }
            Form::Text if (is_full && field == "key") || field == "publickey" => {
                json!(VENDORS.replies.key)
            }
            _ if is_lean => return None,
            Form::Text if is_full => json!(NAMES[self.choice()]),
            // A named one is mostly an enumeration, which has no empty member.
            Form::Text if shape.name != "string" => return None,
            Form::Text | Form::Bytes => json!(""),
            Form::Number => json!(if is_full { 1 + self.choice() } else { 0 }),
            Form::Bool => json!(is_full && self.dialect.other_values),
            _ => return None,
        })
    }
}
