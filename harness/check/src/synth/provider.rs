//! A provider block and its environment, made up and then repaired from what the provider asks for.

use std::collections::BTreeMap;

use cty::{Type, Value};

use super::mentions::mentions;
use super::pem::RSA_KEY;
use super::place::{Form, Place, places};
use super::{Draft, Synth, stock};
use crate::model::pattern;
use crate::model::schema::Block;
use crate::model::script::STAND_IN_URL;
use crate::model::secrets::signs::is_secret_name;
use crate::model::vendors::VENDORS;
use crate::model::{Diagnostic, gist};
use crate::sandbox::is_sandbox_variable;
use crate::scenario::Body;

/// The sandbox leads every name to the stand-in API.
const HOST_NAME: &str = "example.test";
const CREDENTIAL: &str = "DummyValue1";
const GENEROUS_RATE: i64 = 1_000;

const MAX_NESTED_ENDPOINTS: usize = 2;
const MAX_VARIABLES: usize = 16;
const MAX_TEXT_CHARS: usize = 4_000;

#[derive(Clone)]
pub struct ProviderDraft<'s> {
    block: &'s Block,
    synth: Synth<'s>,
    draft: Draft,
    pub env: BTreeMap<String, String>,
    /// For the gist of each error, how many of the remedies it has had.
    remedies_had: BTreeMap<String, usize>,
}

/// Gives whether it changed anything.
type Remedy<'s> = fn(&mut ProviderDraft<'s>, &[Diagnostic], &str) -> bool;

fn is_look_up(name: &str) -> bool {
    pattern!(&VENDORS.provider_block.look_up).is_match(name)
        && !pattern!(&VENDORS.provider_block.skips_check).is_match(name)
}

fn is_endpoint(place: &Place<'_>) -> bool {
    pattern!(&VENDORS.provider_block.endpoint).is_match(&place.name)
        && place.has_type(&Type::String)
}

/// Whether setting it may send the provider to another host or another source of credentials.
pub fn leads_elsewhere(place: &Place<'_>) -> bool {
    is_look_up(&place.name) || pattern!(&VENDORS.provider_block.endpoint).is_match(&place.name)
}

/// Those that a user would set today.
fn arguments<'s>(object: &Place<'s>) -> Vec<Place<'s>> {
    let mut all = object.children();
    all.retain(|place| !place.is_deprecated() && !is_look_up(&place.name));
    all
}

/// A provider that takes nothing like credentials or an endpoint seldom has an API.
pub fn may_have_account(block: &Block) -> bool {
    let minimal = ProviderDraft::minimal(block);
    let is_sign = |place: &Place<'_>| place.sensitive || place.is_required();
    arguments(&minimal.synth.root).iter().any(is_sign)
        || minimal.furnished().iter().any(|it| !it.body().is_empty())
}

fn text_of(errors: &[Diagnostic]) -> String {
    errors
        .iter()
        .flat_map(|it| format!("{it}\n").chars().collect::<Vec<_>>())
        .take(MAX_TEXT_CHARS)
        .collect()
}

impl<'s> ProviderDraft<'s> {
    /// What the schema requires.
    pub fn minimal(block: &'s Block) -> Self {
        let mut synth = Synth::new(block);
        let look_ups = synth.root.children().into_iter().filter(|it| is_look_up(&it.name));
        synth.dead_ends.extend(look_ups.map(|place| place.path));
        let mut new = Self {
            block,
            draft: synth.minimal(),
            synth,
            env: BTreeMap::new(),
            remedies_had: BTreeMap::new(),
        };
        for place in new.synth.root.children() {
            if let Some(value) = new.draft.at(&place.path).cloned() {
                new.set(&place, value);
            }
        }
        new
    }

    pub fn body(&self) -> Body {
        self.draft.to_body(self.block)
    }

    /// With these in place of its own.
    pub fn with(mut self, settings: &Body) -> Self {
        self.draft.overlay(Draft::from_body(settings, self.block));
        self
    }

    fn set(&mut self, place: &Place<'_>, value: Draft) -> bool {
        // A credential is masked wherever its text stands, so no resource may have that text too.
        let is_plain =
            value.as_value().and_then(Value::as_str).is_some_and(|it| stock::PLAIN.contains(&it));
        let value =
            if is_plain && is_secret_name(&place.name) { Draft::text(CREDENTIAL) } else { value };
        let is_new = self.draft.at(&place.path).is_none_or(|it| it.as_value() != value.as_value());
        self.synth.set(&mut self.draft, &place.path, value);
        is_new
    }

    fn has(&self, place: &Place<'_>) -> bool {
        self.draft.at(&place.path).is_some()
    }

    /// With no waits, and this many retries. Some providers take 0 for their default.
    pub fn paced(mut self, retries: i64) -> Self {
        for place in arguments(&self.synth.root).iter().filter(|it| it.has_type(&Type::Number)) {
            let least = match place.name.as_str() {
                name if pattern!(&VENDORS.provider_block.retries).is_match(name) => retries,
                _ if self.has(place) => continue,
                name if pattern!(&VENDORS.provider_block.delay).is_match(name) => {
                    name.ends_with("_ms").into()
                }
                name if pattern!(&VENDORS.provider_block.rate).is_match(name) => GENEROUS_RATE,
                _ => continue,
            };
            self.set(place, Draft::Leaf(Value::int(least)));
        }
        self
    }

    pub fn has_retries(&self) -> bool {
        let is_retries =
            |it: &Place<'_>| pattern!(&VENDORS.provider_block.retries).is_match(&it.name);
        arguments(&self.synth.root).iter().any(|it| is_retries(it) && self.has(it))
    }

    /// With an account, an endpoint and credentials, and with checks turned off. The likeliest first.
    pub fn furnished(&self) -> Vec<Self> {
        let (root, all) = (&self.synth.root, &VENDORS.provider_block.credentials);
        let mut objects = vec![root.clone()];
        if !arguments(root).iter().any(is_endpoint) {
            let blocks = arguments(root).into_iter().map(|it| it.element().unwrap_or(it));
            let with_endpoint = blocks.filter(|it| {
                matches!(it.form, Form::Object(_)) && arguments(it).iter().any(is_endpoint)
            });
            objects.extend(with_endpoint.take(MAX_NESTED_ENDPOINTS));
            // A provider that has nothing at its top keeps its connection in a block.
            if arguments(root)
                .iter()
                .all(|it| self.has(it) == self.furnish(root, all, STAND_IN_URL).has(it))
            {
                objects.rotate_left(1);
            }
        }
        let each_way = all.iter().map(std::slice::from_ref);
        let ways = Vec::from_iter(each_way.take(1).chain([&all[..]]).chain(all.chunks(1).skip(1)));
        let at_url = ways
            .iter()
            .flat_map(|way| objects.iter().map(|it| self.furnish(it, way, STAND_IN_URL)));
        at_url.chain([self.furnish(&objects[0], all, HOST_NAME)]).collect()
    }

    fn furnish(&self, object: &Place<'s>, credentials: &[String], endpoint: &str) -> Self {
        let mut new = self.clone();
        let is_credential = regex::RegexSet::new(credentials).unwrap_or_default();
        for place in arguments(object) {
            let (name, is_text) = (place.name.as_str(), place.has_type(&Type::String));
            let value = if let Some(text) =
                VENDORS.provider_block.values.get(name).filter(|_| is_text)
            {
                Draft::text(text)
            } else if pattern!(&VENDORS.provider_block.skips_check).is_match(name)
                && !place.is_collection()
            {
                Draft::Leaf(Value::Bool(true))
            } else if is_credential.is_match(name)
                && pattern!(&VENDORS.provider_block.key).is_match(name)
            {
                Draft::text(&RSA_KEY)
            } else if is_endpoint(&place) {
                // A required URL keeps its last slash, for a client that only appends a path.
                let given =
                    self.draft.at(&place.path).and_then(Draft::as_value).and_then(Value::as_str);
                Draft::text(given.filter(|it| it.starts_with(endpoint)).unwrap_or(endpoint))
            } else if pattern!(&VENDORS.provider_block.account).is_match(name)
                || is_credential.is_match(name)
            {
                self.synth.typical(&place, 0)
            } else {
                continue;
            };
            if value.as_value().is_some() {
                new.set(&place, value);
            }
        }
        new
    }

    /// Follows a sentence such as "unless validate = false".
    pub fn set_flag(&mut self, errors: &[Diagnostic]) -> bool {
        let advice =
            pattern!(r#"([a-z][a-z0-9_]*)["'`]? ?(?:=|to|is set to|is) ?["'`]?(true|false)\b"#);
        let (text, flags) = (text_of(errors), arguments(&self.synth.root));
        advice.captures_iter(&text).any(|found| {
            let flag = flags.iter().find(|it| *it.name == found[1] && it.has_type(&Type::Bool));
            flag.is_some_and(|it| {
                !self.has(it) && self.set(it, Draft::Leaf(Value::Bool(&found[2] == "true")))
            })
        })
    }

    /// Gives whether anything was changed. An error that comes again gets the next remedy.
    pub fn repair(&mut self, errors: &[Diagnostic]) -> bool {
        let in_general: Remedy<'s> = |it, errors, _| it.synth.repair(&mut it.draft, errors, &[]);
        let remedies =
            [Self::add_named, Self::give_key, Self::give_digits, in_general, Self::add_variables]
                .into_iter()
                .chain([Self::give_key as Remedy<'s>, in_general, in_general, in_general]);
        let text = text_of(errors);
        let had = self.remedies_had.get(&gist(&text)).copied().unwrap_or(0);
        let mut untried = (1..).zip(remedies).skip(had);
        let Some((count, _)) = untried.find(|(_, remedy)| remedy(self, errors, &text)) else {
            return false;
        };
        self.remedies_had.insert(gist(&text), count);
        for place in
            self.synth.root.children().iter().filter(|it| is_look_up(&it.name) && !it.is_required())
        {
            self.draft.remove(&place.path);
        }
        true
    }

    /// The texts that it asks for, as `api_key` or as "API key". Of a choice, the first.
    fn add_named(&mut self, _: &[Diagnostic], text: &str) -> bool {
        let asks = pattern!(r"(?i)\b(set|missing|required|provide|specif|empty|configur|need|no )");
        let (root, lower) = (self.synth.root.clone(), text.to_lowercase());
        let marked = mentions(&root, &root.path, text);
        let is_named = |it: &Place<'_>| {
            marked.iter().any(|other| other.path == it.path)
                || (it.name.contains('_') && lower.contains(&it.name.replace('_', " ")))
        };
        let mut absent = arguments(&root);
        absent.retain(|it| {
            it.has_type(&Type::String) && is_named(it) && !self.has(it) && asks.is_match(text)
        });
        absent.truncate(if pattern!(r"(?i)one of|either|conflict").is_match(text) {
            0
        } else {
            absent.len()
        });
        for place in &absent {
            self.set(
                place,
                if is_endpoint(place) {
                    Draft::text(STAND_IN_URL)
                } else {
                    self.synth.typical(place, 0)
                },
            );
        }
        !absent.is_empty()
    }

    /// Puts an RSA key where one can't be read: in PEM, or else in a JSON file's text.
    fn give_key(&mut self, _: &[Diagnostic], text: &str) -> bool {
        let is_about_key =
            pattern!(r"(?i)\b(pem|rsa|pkcs.?\d*|json|private key|invalid character)\b");
        let takes_key = |it: &Place<'_>| pattern!(&VENDORS.provider_block.key).is_match(&it.name);
        let places = places(self.block);
        let mut given =
            places.iter().filter(|it| takes_key(it) && it.has_type(&Type::String) && self.has(it));
        let Some(place) = given.next().filter(|_| is_about_key.is_match(text)).cloned() else {
            return false;
        };
        let mut file = VENDORS.provider_block.key_file.clone();
        file["private_key"] = RSA_KEY.as_str().into();
        let mut forms = [RSA_KEY.clone(), file.to_string()];
        if pattern!(r"(?i)json|invalid character").is_match(text) {
            forms.reverse();
        }
        forms.iter().any(|form| self.set(&place, Draft::text(form)))
    }

    /// Forty hex digits pass for most keys and tokens that have a form.
    fn give_digits(&mut self, _: &[Diagnostic], text: &str) -> bool {
        let is_about_form = pattern!(r"(?i)\b(characters?|length|format|hex(adecimal)?)\b");
        let (root, digits) = (self.synth.root.clone(), &"0123456789abcdef".repeat(3)[..40]);
        let mut named = mentions(&root, &root.path, text);
        named.retain(|it| {
            self.has(it)
                && pattern!("key|token|secret").is_match(&it.name)
                && is_about_form.is_match(text)
        });
        named.iter().filter(|place| self.set(place, Draft::text(digits))).count() > 0
    }

    fn add_variables(&mut self, _: &[Diagnostic], text: &str) -> bool {
        let names =
            pattern!(r"\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\b").find_iter(text).map(|it| it.as_str());
        let may_be_set = |name: &&str| {
            pattern!(&VENDORS.provider_block.variable).is_match(name)
                && !is_look_up(name)
                && !is_sandbox_variable(name)
                && !["TF_", "PLUGIN_", "LD_"].iter().any(|own| name.starts_with(own))
        };
        let before = self.env.len();
        for name in names.filter(may_be_set).take(MAX_VARIABLES.saturating_sub(before)) {
            let is_url =
                pattern!("_(URL|URI|ADDR|ADDRESS|HOST|SERVER|MASTER|ENDPOINT)$").is_match(name);
            let stocked = stock::for_name(&name.to_lowercase()).first().copied();
            let value = if is_url { STAND_IN_URL } else { stocked.unwrap_or(CREDENTIAL) };
            self.env.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
        self.env.len() > before
    }
}

#[cfg(test)]
mod tests;
