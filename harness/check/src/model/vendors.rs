//! What is known of particular clouds and APIs. It is all in `vendors.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value as Json;

pub static VENDORS: LazyLock<Vendors> = LazyLock::new(|| {
    serde_json::from_str(include_str!("vendors.json")).expect("a test parses the same text")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vendors {
    /// The more specific come first.
    pub formats: Vec<Format>,
    /// What follows the prefix in an id such as `vpc-0123456789`, the likeliest first.
    pub id_digits: Vec<String>,
    /// A pattern for what stands before the name of a request's field, in a client's error.
    pub before_field_name: String,
    /// Whole ids of a form of their own. An error asks for one by its first word.
    pub ids: Vec<String>,
    /// Headers of a reply that no longer fit once its body is masked.
    pub checksum_headers: Vec<String>,
    pub provider_block: ProviderBlock,
    pub log_ins: Vec<LogIn>,
    /// A pattern for the path of a request that may be some other log-in.
    pub log_in_path: String,
    /// What the token in a log-in's reply says.
    pub token_claims: Json,
    /// The fields that clients look for in the reply to some other log-in.
    pub identity: Json,
    pub queries: Queries,
    pub signs: Signs,
    pub refusals: Refusals,
    pub replies: Replies,
}

/// For the replies of the simulator. A field's name is matched in lower case, with only its letters and digits.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    /// Patterns for fields: that name an object, that hold its status, a time or a URL, that tell of trouble
    /// or of more pages, that tell of the reply itself, and that hold the object or a list of them.
    pub naming: String,
    pub status: String,
    pub time: String,
    pub url: String,
    pub unwanted: String,
    pub about_reply: String,
    pub envelopes: Vec<String>,
    pub list_envelopes: Vec<String>,
    /// Statuses of an object that is ready, the likeliest first.
    pub ready: Vec<String>,
    /// Thirty-two bytes in base64, which pass for a public key.
    pub key: String,
    /// By a field's name, a value that its clients insist on.
    pub values: BTreeMap<String, Json>,
    /// A pattern for the Go type of an error which says that an object isn't there.
    pub absence_type: String,
    /// Patterns for the name of an action.
    pub reading_action: String,
    pub creating_action: String,
    pub deleting_action: String,
    /// By API version, the kinds that a Kubernetes cluster offers. Those that start with `/` have no namespace.
    pub cluster_kinds: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Format {
    /// A pattern for an attribute's name.
    pub named: String,
    /// A pattern for whole words of a description or a diagnostic, in any case.
    pub described: String,
    /// Best first. `synth` fills in those that are written as `<certificate>`.
    pub values: Vec<String>,
}

/// Patterns for the names of a provider's arguments, unless they say otherwise.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderBlock {
    pub account: String,
    /// One for each way to log in. A provider may refuse to have two.
    pub credentials: Vec<String>,
    pub endpoint: String,
    /// Switches that turn off a check against the API.
    pub skips_check: String,
    pub retries: String,
    pub delay: String,
    /// Limits on the requests in a second.
    pub rate: String,
    /// What makes a provider ask the machine or a CLI for credentials, in any case. Also for variables.
    pub look_up: String,
    /// Values that keep a provider from work which no test needs.
    pub values: BTreeMap<String, String>,
    /// For a variable that may be set.
    pub variable: String,
    /// For an argument that takes a key, and the JSON file of one, which lacks `private_key`.
    pub key: String,
    pub key_file: Json,
}

/// A request with which a client logs in or finds its way, and its reply.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogIn {
    /// A pattern for `METHOD /path`.
    pub request: String,
    /// One for the request's body.
    #[serde(default)]
    pub body: String,
    /// Whether a POST is answered with 201.
    #[serde(default)]
    pub creates: bool,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// With `{token}`, `{origin}` and `{base}`, the URL up to `/.well-known`, to fill in.
    pub reply: Json,
}

/// Patterns for a request that changes nothing, though its method could.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Queries {
    pub path: String,
    pub body: String,
    /// A header's name, and the pattern for its value.
    pub header: (String, String),
}

/// What in a request tells how its API reports errors.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signs {
    /// Starts of `Authorization`, for APIs that tell by a code in the body and not by the status.
    pub error_code_schemes: Vec<String>,
    /// Starts of `Authorization`, for APIs that answer a form with XML.
    pub xml_for_form_schemes: Vec<String>,
    /// Parts of `Authorization` that name a service which speaks XML.
    pub xml_scopes: Vec<String>,
    pub xml_headers: Vec<String>,
    /// The name and value of the header that marks CBOR. A reply needs it too.
    pub cbor_header: (String, String),
}

/// Error bodies, with `{code}`, `{message}` and `{reason}` to fill in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusals {
    /// Has the fields that AWS, Google, Azure, Kubernetes and most REST clients look for.
    pub json: Json,
    /// OAuth token endpoints have an `error` of their own shape.
    pub json_for_form: Json,
    /// In parts. S3 and Azure Storage read the top level, AWS's query protocol `Error`, and EC2
    /// `Errors`.
    pub xml: Vec<String>,
    /// The keys and values of a map.
    pub cbor: Vec<(String, String)>,
}

/// Whether a bare 404 says nothing, from the API that takes this `Authorization` header.
pub fn tells_by_error_code(authorization: &[u8]) -> bool {
    let mut schemes = VENDORS.signs.error_code_schemes.iter();
    schemes.any(|scheme| authorization.starts_with(scheme.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_parses_and_its_patterns_compile() {
        let Vendors { provider_block: block, queries, replies, .. } = &*VENDORS;
        let of_formats = VENDORS.formats.iter().flat_map(|it| [&it.named, &it.described]);
        let of_log_ins = VENDORS.log_ins.iter().flat_map(|it| [&it.request, &it.body]);
        let of_block = [&block.account, &block.endpoint, &block.skips_check, &block.retries]
            .into_iter()
            .chain([&block.delay, &block.rate, &block.look_up, &block.variable, &block.key])
            .chain(&block.credentials);
        let others = [&queries.path, &queries.body, &queries.header.1, &VENDORS.log_in_path];
        for pattern in of_formats
            .chain(of_log_ins)
            .chain(of_block)
            .chain(others)
            .chain([
                &VENDORS.before_field_name,
                &replies.naming,
                &replies.status,
                &replies.time,
                &replies.url,
            ])
            .chain([&replies.unwanted, &replies.about_reply, &replies.absence_type])
            .chain([&replies.reading_action, &replies.creating_action, &replies.deleting_action])
        {
            regex::Regex::new(pattern).unwrap();
        }
    }

    #[test]
    fn only_some_apis_tell_by_an_error_code() {
        assert!(tells_by_error_code(b"AWS4-HMAC-SHA256 Credential=x"));
        assert!(!tells_by_error_code(b"Bearer AWS") && !tells_by_error_code(b""));
    }
}
