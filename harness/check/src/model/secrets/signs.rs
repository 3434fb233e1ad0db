//! The signs of a secret that no schema marks: its name, its shape, or the file that holds it.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value as Json};

use super::constant;

/// A shorter value under a secret's name is masked there, but not looked for elsewhere.
pub const MIN_LEARNT_LENGTH: usize = 6;

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        r"passw|passphrase|passcode|secret|token|credential|authorization|cookie|session|signature",
        r"|(api|access|private|client|account|subscription|signing)_?key|connection_?string",
        r"|^(key|sig|auth|jwt)$|^x_auth|(^|_)(pass|pwd|pin|t?otp|dsn|psk|bearer)$",
    ))
});
static ABOUT_A_SECRET: LazyLock<Regex> = LazyLock::new(|| constant("(name|type|url|uri|arn|_at)$"));
/// Whoever knows such a URL has access, unlike with a `token_url`.
static SECRET_URL: LazyLock<Regex> =
    LazyLock::new(|| constant("(secret|password|signed|sas|hook|connection|private)_?ur[il]$"));
/// Any other `..._key` is taken to open something.
static KEY_OF_DATA: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        "(^|_)(public|pub|ssh|host|partition|sort|hash|range|row|foreign|object|s3|blob|cache",
        "|idempotency|tag|label|map|lookup|project|repo|repository|space|issue|flag|environment",
        "|group|parent|resource|metric|field|attribute|topology|index|kms|next|start)_keys?$",
    ))
});
static MEASURE: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        "(^|_)(id|ttl|timeout|length|count|version|size|bits|seconds|secs|minutes|hours|days|max",
        "|min|age|lifetime|lifespan|duration|period|limit|uses|interval|expir[a-z]*|time|port",
        "|validity|created|updated)(_|$)",
    ))
});

/// `primaryKey` and `Primary-Key` are `primary_key`.
fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut last = '_';
    for next in name.chars() {
        if next.is_uppercase() && (last.is_lowercase() || last.is_numeric()) {
            snake.push('_');
        }
        snake.push(if next.is_alphanumeric() { next.to_ascii_lowercase() } else { '_' });
        last = next;
    }
    snake
}

pub fn is_secret_name(name: &str) -> bool {
    let name = snake_case(name);
    let is_key =
        (name.ends_with("_key") || name.ends_with("_keys")) && !KEY_OF_DATA.is_match(&name);
    is_key
        || SECRET_URL.is_match(&name)
        || (SECRET_NAME.is_match(&name) && !ABOUT_A_SECRET.is_match(&name))
}

/// In an object, a bare `key` names something, as in a tag.
pub fn is_secret_field(name: &str) -> bool {
    name != "key" && is_secret_name(name)
}

/// A key such as `password` gives nothing away, even if a secret happens to be that word.
pub fn is_plain_name(key: &str) -> bool {
    key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}

/// Of a key in a value that is secret as a whole. One that reads like the name of a field, such
/// as `ipv4_address` or `X-Api-Key`, is a part of its form.
pub fn is_secret_key(key: &str) -> bool {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| constant(r"^([a-z_]*_)?[a-z]{1,5}[0-9]{1,3}(_[a-z_]*)?$"));
    let names_a_secret = is_secret_name(key) && !key.contains(|it: char| it.is_ascii_digit());
    key.len() >= MIN_LEARNT_LENGTH
        && !(is_plain_name(key) || ATTRIBUTE.is_match(key) || names_a_secret)
}

/// Of a field inside a secret, such as `credentials.type`.
pub fn only_describes(name: &str) -> bool {
    name == "id" || ABOUT_A_SECRET.is_match(&snake_case(name))
}

/// Of a number under a secret's name, such as `token_ttl`.
pub fn is_measure(name: &str) -> bool {
    MEASURE.is_match(&snake_case(name))
}

/// Whether these fields are a pair such as `{name = "DB_PASSWORD", value = ..}`, of which `field`
/// is the secret.
pub fn is_value_of_pair<'a>(
    field: &str,
    mut fields: impl Iterator<Item = (&'a str, &'a str)>,
) -> bool {
    let is_label = |name: &str| ["name", "key"].iter().any(|it| name.to_lowercase().ends_with(it));
    field.to_lowercase().contains("value")
        && fields.any(|(name, text)| is_label(name) && is_secret_field(text))
}

/// The fields of a JSON object that hold a secret. `is_inside` is set if the object is one.
pub fn secret_fields(fields: &Map<String, Json>, is_inside: bool) -> Vec<bool> {
    let texts = || fields.iter().filter_map(|(name, it)| Some((&**name, it.as_str()?)));
    let holds_secret = |name: &String| {
        (is_inside && !only_describes(name))
            || is_secret_field(name)
            || is_value_of_pair(name, texts())
    };
    fields.keys().map(holds_secret).collect()
}

/// The secret in a header, without the scheme or the cookie's name that a client needs to read it.
pub fn secret_of_header(name: &str, value: &str) -> Option<Range<usize>> {
    static FRAME: LazyLock<Regex> =
        LazyLock::new(|| constant(r"(?is)^(?:(?:bearer|basic|token) )?(.*)"));
    static COOKIE: LazyLock<Regex> = LazyLock::new(|| constant("^(?:[^=;]*=)?([^;]*)"));
    let frame = if name.eq_ignore_ascii_case("set-cookie") { &COOKIE } else { &FRAME };
    Some(frame.captures(value).filter(|_| is_secret_name(name))?.get(1)?.range())
}

/// Each alternative has one group, which is the credential.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    constant(concat!(
        // A token in place of the user. Outside HTTP, a shorter one is a user's name.
        r#"(?i:https?|wss?)://([^\s/:@"?#{]{8,})(?::|:x-oauth-basic)?@"#,
        r#"|://([^\s/:@"?#{]{16,}):?@"#,
        r#"|://[^\s/:@"]*:([^\s/"]+)@"#,
        // A password with a slash, unless that follows a port, as in `host:80/a@b`.
        r#"|://[^\s/:@"\[]*:((?:\d*[^\s/"@\d?#,;)'<>\\][^\s/"@]*|\d{6,})?/[^\s"@]*)@"#,
        // As in `user:password@tcp(host)/db` and `user:password@/db`.
        r#"|:(/?[^\s"/][^\s"]*)@(?:(?:tcp[46]?|unix)?\(|/\w)"#,
        r"|(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)-----END [A-Z ]+-----)",
    ))
});

/// The passwords and tokens of URLs and data source names, and private keys.
pub fn credentials_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let all = CREDENTIAL.captures_iter(text);
    all.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}

/// A webhook's address has its credential in the path, where nothing but its length and its mix tells.
pub fn tokens_in_url(text: &str) -> impl Iterator<Item = &str> {
    const LEAST_LENGTH: usize = 16;
    static AFTER_HOST: LazyLock<Regex> =
        LazyLock::new(|| constant(r#"://[^\s/?#"'`<>,;]*([^\s"'`<>\\]*)"#));
    let rests = AFTER_HOST.captures_iter(text).filter_map(|url| Some(url.get(1)?.as_str()));
    // Of a list of addresses, this has the later ones too.
    let after_host = rests.flat_map(|rest| {
        rest.split("://").enumerate().flat_map(|(nth, rest)| {
            rest.split(['/', '?', '&', '=', '#', ',', ';', ')', ']']).skip(nth.min(1))
        })
    });
    after_host.filter(|part| {
        let has = |class: fn(char) -> bool| part.contains(class);
        let is_mixed =
            has(char::is_numeric) || (has(char::is_uppercase) && has(char::is_lowercase));
        part.len() >= LEAST_LENGTH && is_mixed
    })
}

/// Each has a name, and then a value in one of its further groups.
static FIELDS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        r"<([\w:.-]+)>([^<]+)",
        r#"([\w.%-]+)=([^&\s"<]+)"#,
        r#";\s*([\w.-]+)=([^;&\s"<]+)"#,
        r#"([\w.-]+)["']?\s*[:=]\s*(?:"((?:[^"\\]|\\.)+)"|'([^']+)')"#,
        r#"(?m)^[ \t-]*(?:export )?([\w.-]+)(?::[ \t]| *= *)[ \t]*([^\s"'{\[|>][^\r\n]*)"#,
        r"(?i)<(?:\w*name|\w*key)>([^<]+)</\w+>\s*<\w*value>([^<]+)",
        r#"(?i)(?:name|key)"?\s*[:=]\s*"?([\w.-]+)"?[\s,&]+"?[\w.]*value"?\s*[:=]\s*(?:"((?:[^"\\]|\\.)+)"|([^&\s"<,}]+))"#,
    ]
    .map(constant)
});
static SCHEME: LazyLock<Regex> = LazyLock::new(|| {
    constant(r"(?i)(?:^|\bauthorization\W+)(?:bearer|basic|token) ([\w.~+/=-]{8,})")
});

/// The values under a secret's name in a query, a form, XML, JSON, YAML or a file of variables.
pub fn named_values_in(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<_> =
        SCHEME.captures_iter(text).filter_map(|it| Some(it.get(1)?.range())).collect();
    for (number, pattern) in FIELDS.iter().enumerate() {
        // In XML and in a query, `key` is mostly an API key.
        let is_secret = if number < 2 { is_secret_name } else { is_secret_field };
        let secret = pattern.captures_iter(text).filter(|field| is_secret(&field[1]));
        found.extend(secret.filter_map(|field| Some(field.get(2).or(field.get(3))?.range())));
    }
    found
}

/// The secrets in a text that are worth looking for elsewhere.
pub fn values_in(text: &str) -> impl Iterator<Item = &str> {
    let named = named_values_in(text).into_iter().filter(|it| it.len() >= MIN_LEARNT_LENGTH);
    named.chain(credentials_in(text)).map(|part| &text[part])
}

/// Whether all of a file is a secret, going by its name.
pub fn is_secret_file(path: &Path) -> bool {
    const ENDINGS: [&str; 9] =
        ["env", "key", "p12", "pfx", "jks", "tfvars", "tfstate", "keytab", "kubeconfig"];
    let is_hidden = path.components().any(|part| {
        matches!(part, std::path::Component::Normal(name) if name.as_encoded_bytes().starts_with(b"."))
    });
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_hidden || name.split('.').any(|part| ENDINGS.contains(&part) || is_secret_name(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_a_secret_from_what_describes_one() {
        let secret = "password primaryKey secret_url X-Api-Key DB_PASS pin connectionString \
                      webhookUrl LICENSE_KEY Set-Cookie";
        let plain = "token_url secret_name public_key partitionKey bypass spin monkey expires_at";
        assert!(secret.split(' ').all(is_secret_name));
        assert_eq!(plain.split(' ').find(|name| is_secret_name(name)), None);
    }

    #[test]
    fn a_named_value_is_found_in_each_notation() {
        for text in [
            "a=b&api_key=hunter22&c=d",
            "Server=x;Password=hunter22;User=y",
            "<Name>x</Name><Secret>hunter22</Secret>",
            r#"{"a": "b", "token": "hunter22"}"#,
            "db:\n  password: hunter22\n  user: x\n",
            "A=b\nexport DB_PASSWORD='hunter22'\n",
            "<Key>DB_PASSWORD</Key> <Value>hunter22</Value>",
            "- name: DB_PASSWORD\n  value: hunter22\n",
            "Tags.1.Key=token&Tags.1.Value=hunter22",
            "Bearer hunter22",
            "postgres://me:hunter22@host/db",
        ] {
            let shortest = values_in(text).min_by_key(|value| value.len());
            assert_eq!(shortest, Some("hunter22"), "{text}");
        }
        assert_eq!(values_in("invalid token: expired at http://host:8080/a@b").count(), 0);
    }

    #[test]
    fn a_credential_is_found_in_each_kind_of_address() {
        let found = |text: &'static str| Vec::from_iter(credentials_in(text).map(|at| &text[at]));
        for (text, secret) in [
            ("git+https://hunter22@host/x", "hunter22"),
            ("https://hunter22:x-oauth-basic@host", "hunter22"),
            ("nats://hunter22hunter22@host", "hunter22hunter22"),
            ("db://me:hun/ter+22@host/db@x", "hun/ter+22"),
            ("db://me:/hunter22@host", "/hunter22"),
            ("db://me:12hun/ter@host", "12hun/ter"),
            ("dsn me:hun/t@r22@tcp(host:3306)/db", "hun/t@r22"),
            ("mysql://me:hunter22@tcp(host)/db", "hunter22"),
            ("me:hunter22@/db", "hunter22"),
        ] {
            assert_eq!(found(text), [secret], "{text}");
        }
        for text in [
            "ssh://git@host postgres://postgres@host mailto:me@host",
            "https://example.test?to=me@host https://example.test/me@host",
            "oci://host:5000/image@sha256:00 http://[::1]:80/a@b http://host:80?to=/a@b",
        ] {
            assert!(found(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn a_long_mixed_part_of_an_address_is_a_token() {
        let url = "https://hooks-of-region-1.test/incoming-messages/T01/x9Qk27LmZp4Rw8Tt?t=AbcdefghIjklmnop";
        assert_eq!(Vec::from_iter(tokens_in_url(url)), ["x9Qk27LmZp4Rw8Tt", "AbcdefghIjklmnop"]);
    }

    #[test]
    fn a_token_ends_where_its_address_does() {
        let url = "https://hooks-of-region-1.test/x9Qk27LmZp4Rw8Tt";
        for text in [
            format!("{url}\r\n{url}\n"),
            format!("{url},{url};"),
            format!(r#"{{"a": "{url}\n", "b": ['{url}']}}"#),
            format!("see ({url}) or <{url}>"),
        ] {
            assert_eq!(Vec::from_iter(tokens_in_url(&text)), ["x9Qk27LmZp4Rw8Tt"; 2], "{text}");
        }
    }

    #[test]
    fn a_key_is_secret_unless_it_reads_like_a_name() {
        assert!(["AKIAXYZABC", "me@host.test", "token-9f8e7d"].into_iter().all(is_secret_key));
        let names = ["username", "ipv4_address", "sha256", "Authorization", "DB_PASSWORD"];
        assert!(!names.into_iter().any(is_secret_key));
    }

    #[test]
    fn a_file_is_secret_by_its_name() {
        let is_secret = |name: &str| is_secret_file(Path::new(name));
        assert!(
            ["./.env", "../.ssh/id", "prod.tfvars", "credentials.json"].map(is_secret) == [true; 4]
        );
        assert!(["./n.txt", "../policy.json", "cert.pem"].map(is_secret) == [false; 3]);
    }
}
