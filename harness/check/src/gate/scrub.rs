//! Takes out of a text whatever differs from one run or machine to the next.

use std::borrow::Cow;
use std::env;
use std::net::Ipv6Addr;
use std::sync::LazyLock;

use regex::{Captures, Regex};

struct Pattern {
    /// Its group `keep`, if it has one, stays in front of the placeholder.
    regex: Regex,
    placeholder: &'static str,
    /// A closer look than a regular expression can take.
    accepts: fn(&str) -> bool,
}

/// In order: what holds ids and numbers of its own comes before them.
static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    const MONTH: &str = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
    const CLOCK: &str = r"\d\d:\d\d:\d\d(?:\.\d+)?";
    const ZONE: &str = r"(?:Z| ?[+-]\d\d:?\d\d)?(?: (?:UTC|[A-Z]{2,3}T)\b)?(?: m=[+-][\d.]+)?";
    let pattern = |placeholder, source: &str, accepts| {
        // ASCII classes keep the fast engine in use on text that isn't ASCII.
        let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\d", "[0-9]");
        let regex = Regex::new(&source).expect("the patterns are constant and tested");
        Pattern { regex, placeholder, accepts }
    };
    let any: fn(&str) -> bool = |_| true;
    vec![
        pattern("<path>", &path_pattern(), any),
        pattern(
            "<id>",
            r#"(?P<keep>(?i-u:(?:request|trace|correlation|activity|host)[ _-]?id)\\?["']? ?[:=] ?\\?["']?)[[:alnum:]][[:word:]+/=-]*"#,
            any,
        ),
        pattern("<id>", "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}", any),
        pattern("<time>", &format!(r"\b\d{{4}}[-/]\d\d[-/]\d\d(?:[T ]{CLOCK}{ZONE}|\b)"), any),
        pattern(
            "<time>",
            &format!(
                r"\b(?:[MTWFS][a-z]{{2}},? )?(?:\d\d? {MONTH} \d{{4}}|{MONTH} +\d\d?) {CLOCK}{ZONE}(?: \d{{4}}\b)?"
            ),
            any,
        ),
        pattern("<time>", r"\b\d{8}T\d{6}Z|\b(?:1[6-9]|20)\d{8}(?:\.\d+)?\b", any),
        pattern("<address>", r"\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b|\blocalhost:\d+", any),
        pattern("<address>", r"\[[[:xdigit:]]*:[[:xdigit:]:]+(?:%[[:word:]]+)?\]:\d+", any),
        pattern("<address>", r"[[:word:]]*(?::[[:word:]]*){1,6}:[[:word:]]+", is_ipv6_address),
        pattern("<time>", &format!(r"\b{CLOCK}\b"), any),
        pattern("<port>", r"(?P<keep>\b(?i-u:port)[ :=]+)(?:[3-5]\d|6[0-4])\d{3}\b", any),
        pattern("<pointer>", r"\b0x[[:xdigit:]]{6,}\b", any),
        pattern("<id>", r"(?P<keep>\b(?:goroutine|pid|PID)[ :=]+)\d+", any),
        pattern("<id>", "[[:word:]+/-]{20,}={0,2}", is_random_base64),
        pattern("<id>", "[[:alnum:]]{12,}", is_hexadecimal_id),
        pattern("<duration>", r"\b(?:\d+(?:\.\d+)?(?:ns|[uµμm]s|[smh]))+\b", any),
        pattern("<duration>", r"\b\d+(?:\.\d+)? (?:milli)?seconds?\b", any),
    ]
});

pub fn scrub(text: &str) -> String {
    let mut text = text.to_owned();
    for Pattern { regex, placeholder, accepts } in PATTERNS.iter() {
        if !regex.is_match(&text) {
            continue;
        }
        let replace = |found: &Captures| {
            if accepts(&found[0]) {
                format!("{}{placeholder}", found.name("keep").map_or("", |kept| kept.as_str()))
            } else {
                found[0].to_owned()
            }
        };
        if let Cow::Owned(replaced) = regex.replace_all(&text, replace) {
            text = replaced;
        }
    }
    text
}

/// Absolute paths in a temporary, home or working folder. The path of a URL is not one.
fn path_pattern() -> String {
    let usual = "(?:/private)?(?:/tmp|/var/tmp|/var/folders)|/dev/shm|/run/user|/home|/Users|/root";
    let local = [Some(env::temp_dir()), env::current_dir().ok(), env::home_dir()];
    let mut roots: Vec<String> = local
        .into_iter()
        .flatten()
        .flat_map(|root| [root.canonicalize().ok(), Some(root)])
        .flatten()
        .filter_map(|root| Some(root.to_str()?.trim_end_matches('/').to_owned()))
        // A backslash would be taken for one of the escapes that get rewritten.
        .filter(|root| root.starts_with('/') && !root.contains('\\'))
        .map(|root| regex::escape(&root))
        .collect();
    roots.sort_by_key(|root| std::cmp::Reverse(root.len()));
    roots.push(usual.to_owned());
    format!(
        r#"(?P<keep>^|://|[^[:word:]./-])(?:{})(?:/[^\s"'`:,;)\]]*[^\s"'`:,;)\].\\]|\b)"#,
        roots.join("|")
    )
}

fn is_ipv6_address(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.parse::<Ipv6Addr>().is_ok()
}

fn is_hexadecimal_id(text: &str) -> bool {
    // Messages about a number's range quote these.
    const LIMITS: [&str; 3] =
        ["9223372036854775807", "9223372036854775808", "18446744073709551615"];
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && text.bytes().any(|byte| byte.is_ascii_digit())
        && !LIMITS.contains(&text)
}

/// Whether scrubbed text has a long name that base64 could have spelled by chance.
pub fn may_hold_token(text: &str) -> bool {
    let mut names = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_+/-".contains(c));
    names.any(|name| {
        name.len() >= 20 && name.contains(char::is_uppercase) && name.contains(char::is_numeric)
    })
}

/// Tells `q3Zk9xW1bT0aLm7RpV2cYg` from `InvalidParameterCombination`: a name is mostly words.
fn is_random_base64(text: &str) -> bool {
    let bytes = text.as_bytes();
    if !bytes.iter().any(u8::is_ascii_uppercase) || !bytes.iter().any(u8::is_ascii_lowercase) {
        return false;
    }
    let is_break = |before: u8, after: u8| {
        before.is_ascii_lowercase() && after.is_ascii_uppercase()
            || before.is_ascii_digit() != after.is_ascii_digit()
    };
    let breaks = bytes.windows(2).filter(|pair| is_break(pair[0], pair[1])).count();
    let in_words: usize = bytes
        .split(|byte| !byte.is_ascii_lowercase())
        .filter(|run| run.len() >= 3)
        .map(|run| run.len() + 1)
        .sum();
    text.ends_with("==") || breaks * 4 > bytes.len() || in_words * 2 < bytes.len()
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

    use super::*;

    #[test]
    fn volatile_text_goes() {
        for (text, scrubbed) in [
            ("id 6F9619FF-8B86-D011-B42D-00C04FC964FF.", "id <id>."),
            ("sha_3f9a1c0e5b7d2468 i-0123456789abcdef0", "sha_<id> i-<id>"),
            ("terraform-20260102030405123400000001", "terraform-<id>"),
            ("ID 5577006791947779410 exists", "ID <id> exists"),
            ("RequestID: 8XK2, HostID: a/b+c=, api", "RequestID: <id>, HostID: <id>, api"),
            (r#"{"request_id":"req_x"}"#, r#"{"request_id":"<id>"}"#),
            ("at 2026-01-02T03:04:05.678+01:00,", "at <time>,"),
            ("2026-01-02 03:04:05.6 +0000 UTC m=+0.012 ok", "<time> ok"),
            ("2026/01/02 03:04:05 [WARN]", "<time> [WARN]"),
            ("Fri, 02 Jan 2026 03:04:05 GMT; Fri Jan  2 03:04:05 UTC 2026", "<time>; <time>"),
            ("20260102T030405Z 1767323045 03:04:05", "<time> <time> <time>"),
            ("1m3.5s, 250µs, 12ms, 3 seconds", "<duration>, <duration>, <duration>, <duration>"),
            ("open /tmp/a1/work/x.txt: denied", "open <path>: denied"),
            ("see \"/home/me/.kube/config\" or /var/tmp/x.", "see \"<path>\" or <path>."),
            ("dial unix:///tmp/plugin123", "dial unix://<path>"),
            ("tcp 127.0.0.1:4312->[::1]:80: reset", "tcp <address>-><address>: reset"),
            ("http://localhost:41234/v1 fe80::1", "http://<address>/v1 <address>"),
            ("on port 41234", "on port <port>"),
            ("(*T)(0xc000123456) in goroutine 17", "(*T)(<pointer>) in goroutine <id>"),
        ] {
            assert_eq!(scrub(text), scrubbed);
            assert_eq!(scrub(scrubbed), scrubbed);
        }
    }

    #[test]
    fn what_explains_an_error_stays() {
        for text in [
            "InvalidParameterCombination in DescribeDBClusterSnapshots",
            "aws_s3_bucket_server_side_encryption_configuration",
            "github.com/example/terraform-provider-x/internal/provider/resource_id.go:136",
            "https://example.com/home/tmp/v1 and /tmpfs/x and /etc/hosts",
            "between -9223372036854775808 and 2147483647, got: 1.5",
            "arn:aws:iam::aws:policy provider::time::parse std::fmt",
            "AWS_EC2_METADATA_DISABLED is unset in v1.2.3 (status 403)",
        ] {
            assert_eq!(scrub(text), text);
        }
    }

    #[test]
    fn random_tokens_go() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut bytes = |count| (0..count).map(|_| random.u8(..)).collect::<Vec<_>>();
        for _ in 0..200 {
            for token in [STANDARD.encode(bytes(16)), URL_SAFE_NO_PAD.encode(bytes(48))] {
                assert_eq!(scrub(&format!("got {token}.")), "got <id>.", "{token}");
            }
        }
    }
}
