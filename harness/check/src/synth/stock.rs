//! Typical values of common formats, and the words that call for each.

use std::sync::LazyLock;

use regex::Regex;

use super::pem::PEMS;

/// These exist in every scenario's working directory.
pub const SAMPLE_FILE: &str = "sample.txt";
pub const SAMPLE_FOLDER: &str = "samples";

/// Nothing listens here outside the sandbox; inside, the stand-in API does.
const URLS: &[&str] = &[
    "http://127.0.0.1:18080/",
    "https://example.test/",
    "https://127.0.0.1:18080/a",
    "s3://example/a",
];

const ARNS: &[&str] = &[
    "arn:aws:iam::123456789012:role/example",
    "arn:aws:kms:us-east-1:123456789012:key/00000000-0000-4000-8000-000000000001",
    "arn:aws:lambda:us-east-1:123456789012:function:example",
    "arn:aws:sns:us-east-1:123456789012:example",
    "arn:aws:s3:::example",
];

const UUIDS: &[&str] =
    &["12345678-1234-4123-8123-123456789012", "12345678-1234-4123-8123-123456789013"];

const POLICY: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}"#;

/// For a string that nothing is known about, in the order in which they are tried.
pub(super) const PLAIN: &[&str] = &[
    "example",
    "sample",
    "EXAMPLE",
    "example-name-1",
    "Example_1",
    "1",
    "abc",
    "/example",
    "a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6",
];

struct Format {
    /// Matches the attribute's name.
    named: Regex,
    /// Matches a description or a diagnostic.
    described: Regex,
    values: Vec<&'static str>,
}

/// The more specific formats come first.
static FORMATS: LazyLock<Vec<Format>> = LazyLock::new(|| {
    let format = |named: &str, described: &str, values: &[&'static str]| {
        Some(Format {
            named: Regex::new(named).ok()?,
            described: Regex::new(&format!(r"(?i)\b(?:{described})\b")).ok()?,
            values: values.to_vec(),
        })
    };
    let pems = &*PEMS;
    [
        format(r"(^|_)arns?$", "arn", ARNS),
        format(
            r"(request_pem|csr(_pem)?|signing_request)$",
            "certificate (signing )?request|csr",
            &[&pems.request],
        ),
        format(
            r"(private_key(_pem)?(_wo)?|key_pem|client_key)$",
            "private key",
            &[&pems.private_key],
        ),
        format(r"(cert(ificate)?(_pem|_body|_chain)?|_pem)$", "pem|x\\.?509", &[&pems.certificate]),
        format(r"public_key$", "public key", &[&pems.public_key]),
        format(
            r"cidr|(address|ip)_(prefix|range|space)",
            "cidr",
            &["10.0.0.0/16", "10.1.0.0/24", "2001:db8::/56"],
        ),
        format(r"ipv6", "ipv6", &["2001:db8::1", "2001:db8::2"]),
        format(
            r"(^|_)(ip|ips|ipv4|ip_address(es)?)$",
            "ipv4|ip address|valid ip",
            &["192.0.2.1", "192.0.2.2"],
        ),
        format(r"(^|_)(policy|policy_document)$", "policy document|json policy", &[POLICY, "{}"]),
        format(r"json", "json", &["{}", r#"{"key":"value"}"#, "[]", POLICY]),
        format(r"(^|_)(urls?|uris?|endpoint|issuer)$", "url|uri|https", URLS),
        format(
            r"rfc3339|timestamp|_at$|(start|end|expir[a-z]+)_(time|date)$",
            "rfc ?3339|timestamp|iso.?8601|as \"2006",
            &["2090-01-01T00:00:00Z", "2091-06-15T12:30:00Z", "2090-01-01", "12:00"],
        ),
        format(
            r"duration|timeout|interval|^(create|read|update|delete)$",
            "duration",
            &["1ms", "2ms", "1h", "PT1H", "60s", "P1D", "60"],
        ),
        format(r"schedule|cron", "cron", &["0 0 * * *", "rate(1 hour)", "cron(0 0 * * ? *)"]),
        format(r"_window$", "hh24|hh:mm", &["01:00-02:00", "sun:01:00-sun:02:00", "01:00"]),
        format(r"email", "e-?mail", &["user@example.test", "other@example.test"]),
        format(r"(^|_)(uuid|guid|tenant_id|subscription_id|client_id)$", "uuid|guid", UUIDS),
        format(
            r"(account|owner|catalog)(_ids?)?$",
            "account id|12 digits",
            &["123456789012", "123456789013"],
        ),
        format(r"(^|_)regions?(_name)?$", "region", &["us-east-1", "us-west-2"]),
        format(r"base64|b64", "base-?64", &["ZXhhbXBsZQ==", "c2FtcGxl"]),
        format(
            r"(^|_)(domain|domain_name|hostname|fqdn|dns_names?|host)$",
            "domain name|hostname|fqdn",
            &["example.test", "other.example.test"],
        ),
        format(r"permissions?$|file_mode$", "octal|file mode", &["0644", "0600"]),
        format(
            r"(^|_)(output|destination|target)_(path|file)$",
            "output file",
            &["output.txt", "other.txt"],
        ),
        format(r"(^|_)(dir|directory|folder)$", "not a directory", &[SAMPLE_FOLDER, "."]),
        format(
            r"(^|_)(file|filename|file_?path|source)$",
            "no such file",
            &[SAMPLE_FILE, "other.txt"],
        ),
        format(r"^(program|command|executable)$", "executable", &["cat", "true"]),
        format(r"phone", "phone|e\\.164", &["+12025550100", "+12025550101"]),
        format(r"(^|_)version$", "semantic version|semver", &["1", "1.0.0", "1.0"]),
        format(r"time_?zone", "time ?zone", &["UTC", "Europe/Paris"]),
        format(
            r"(^|_)port$",
            "an? (integer|number|float)|numeric|digits|strconv",
            &["1", "2", "123456789012"],
        ),
        format(r"^$", "an? bool(ean)?", &["true", "false"]),
        format(
            r"^$",
            "hex(adecimal)?",
            &["0123456789abcdef", "0123456789abcdef0123456789abcdef01234567"],
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
});

/// The values that suit an attribute of this name.
pub(super) fn for_name(name: &str) -> &'static [&'static str] {
    FORMATS.iter().find(|format| format.named.is_match(name)).map_or(&[], |format| &format.values)
}

/// The values of every format that the text speaks of.
pub(super) fn for_text(text: &str) -> impl Iterator<Item = &'static str> {
    let spoken_of = FORMATS.iter().filter(move |format| format.described.is_match(text));
    spoken_of.flat_map(|format| format.values.iter().copied())
}

/// A last resort: some plain strings, then one value of each format.
pub(super) fn everything() -> impl Iterator<Item = &'static str> {
    let short = FORMATS.iter().filter_map(|format| format.values.first().copied());
    PLAIN.iter().copied().chain(short.filter(|value| value.len() < 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_compiles() {
        assert_eq!(FORMATS.len(), 32);
    }

    #[test]
    fn names_and_messages_choose_formats() {
        assert_eq!(for_name("destination_cidr_block")[0], "10.0.0.0/16");
        assert!(for_name("ca_private_key_pem")[0].contains("PRIVATE KEY"));
        assert!(for_name("warnings").is_empty());
        assert_eq!(for_text("\"body\" contains an invalid JSON").next(), Some("{}"));
    }
}
