//! Reads what values are allowed out of a diagnostic or a description.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::pattern;
use crate::model::vendors::VENDORS;

const MAX_OPTIONS: usize = 64;

static OPTIONS: LazyLock<&Regex> = LazyLock::new(|| {
    pattern!(
        r"(?is)(?:one of|(?:valid|possible|allowed|supported|accepted|available|expected) (?:values?|options?|types?)|must be either)(?: the following)?(?: are| is| include)?[:\s]*(.+)"
    )
});

pub(super) fn quoted(text: &str) -> Vec<String> {
    let quotes = pattern!(r#"\\?"([^"\\]*)\\?"|`([^`]*)`|'([^']*)'"#).captures_iter(text);
    quotes
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned()))
        .collect()
}

/// The members of an enumeration that the text lists. A description must quote them.
pub(super) fn options(text: &str, must_be_quoted: bool) -> Vec<String> {
    let after_lead = |text| Some(OPTIONS.captures(text)?.get(1)?.as_str());
    let mut leads = std::iter::successors(after_lead(text), |rest| after_lead(rest));
    // A sentence about valid values may come before the list of them.
    let Some(listed) = leads.find(|rest| rest.starts_with('[')).or(after_lead(text)) else {
        return Vec::new();
    };
    // Go prints a list so with `%#v`.
    let listed = listed.strip_prefix("[]string").unwrap_or(listed);
    let listed = match listed.strip_prefix('[') {
        Some(inside) => inside.split(']').next().unwrap_or(inside),
        None => pattern!(r"(?i)[,;]? \(?(?:but )?got\b|\. |\.$|\n")
            .split(listed)
            .next()
            .unwrap_or(listed),
    };
    let mut options = quoted(&listed.replace(r#""\""#, "\"").replace(r#"\"""#, "\""));
    if options.is_empty() && !must_be_quoted {
        let words = listed.split([' ', ',', '|']).filter(|word| !["", "or", "and"].contains(word));
        options = words.map(str::to_owned).collect();
    }
    options.retain(|option| !option.is_empty());
    options.truncate(MAX_OPTIONS);
    options
}

/// The least and the greatest number that the text allows.
pub(super) fn bounds(text: &str) -> (Option<f64>, Option<f64>) {
    let number =
        |regex: &Regex, group| regex.captures(text)?.get(group)?.as_str().parse::<f64>().ok();
    let both = pattern!(
        r"(?i)(?:range|between|from) \(?(-?\d+(?:\.\d+)?) ?(?:-|and|to) ?(-?\d+(?:\.\d+)?)"
    );
    let exact = pattern!(r"(?i)(?:exactly|divisible by|multiple of|length of|must be) \(?(\d+)\b");
    let least = pattern!(
        r"(?i)(?:at least|minimum(?: of)?|or equal to|(?:less|shorter|fewer) than|>=) \(?(-?\d+(?:\.\d+)?)"
    );
    let above = pattern!(r"(?i)must be (?:greater|more|longer) than \(?(-?\d+)");
    let most = pattern!(
        r"(?i)(?:at most|maximum(?: of)?|exceed|not be (?:greater|more|longer) than|<=) \(?(-?\d+(?:\.\d+)?)"
    );
    let lower = number(both, 1).or(number(least, 1)).or(number(above, 1).map(|bound| bound + 1.0));
    (lower.or(number(exact, 1)), number(both, 2).or(number(most, 1)))
}

pub(super) fn is_about_length(text: &str) -> bool {
    pattern!(r"(?i)length|characters|digits|long").is_match(text)
}

/// The regular expressions that the text may hold.
pub(super) fn patterns(text: &str) -> Vec<String> {
    let unescaped = text.replace(r"\\", r"\");
    let after_keyword = pattern!(
        r#"(?i)(?:regular expression|regexp?|pattern|match(?:es)?)[:\s]+\(?["'`/]?(\S*[\[\\^]\S*?)["'`/]?\)?[,.]?(?:\s|$)"#
    );
    let anchored = pattern!(r"(\^.+\$)");
    let found = after_keyword.captures_iter(&unescaped).chain(anchored.captures_iter(&unescaped));
    found.filter_map(|found| Some(found.get(1)?.as_str().to_owned())).collect()
}

/// The choices of a sentence such as "must be RED or BLUE".
pub(super) fn capitals(text: &str) -> Vec<String> {
    let listed = pattern!(r"must be ((?:[A-Z][A-Z0-9_]+(?:, or |, | or )?){2,})").captures(text);
    let words = listed
        .iter()
        .flat_map(|found| found[1].split([' ', ',']).map(str::to_owned).collect::<Vec<_>>());
    words.filter(|word| !["", "or"].contains(&word.as_str())).collect()
}

/// A string that starts or ends as the text demands.
pub(super) fn affixed(text: &str) -> Option<String> {
    let affix = |regex: &Regex| Some(regex.captures(text)?.get(1)?.as_str());
    let start = affix(pattern!(
        r#"(?i)(?:(?:begin|start)(?:s|ning|ing)? with|prefix(?:ed with)?):? ["'`(]?([^\s"'`)]*[^\w\s"'`),.]|[^\s"'`]+\b)["'`)]?"#
    ));
    let end = affix(pattern!(r#"(?i)(?:ends? (?:with|in)|suffix):? ["'`]([^\s"'`]+)"#));
    let start = start.filter(|start| !["a", "an", "the"].contains(start));
    let digits = VENDORS.id_digits.first()?;
    (start.is_some() || end.is_some())
        .then(|| format!("{}{digits}{}", start.unwrap_or(""), end.unwrap_or("")))
}

/// Ids as clouds like them, for an attribute such as `transit_gateway_id`.
pub(super) fn ids(name: &str) -> Vec<String> {
    let Some(stem) = name.strip_suffix("_id").or(name.strip_suffix("_ids")) else {
        return Vec::new();
    };
    let word = stem.rsplit('_').next().unwrap_or(stem);
    let initial: String = word.chars().take(1).collect();
    let with_digits = |prefix| VENDORS.id_digits.iter().map(move |it| format!("{prefix}-{it}"));
    with_digits(word).chain(with_digits(&initial)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enumerations_are_read_in_each_sdks_wording() {
        for text in [
            r#"expected mode to be one of ["a" "b"], got x"#,
            "expected mode to be one of [a b], got x",
            r#"Attribute mode value must be one of: ["a" "b"], got: "x""#,
            r#"value must be one of: ["\"a\"" "\"b\""], got: "x""#,
            "The value is wrong.\n\nValid Values: [a b]",
            "It does not match any valid values.\n\nPath: mode\nValid Values: [a b ]",
            "mode must be one of a, b, got x",
            r#"Must be one of []string{"a", "b"}"#,
        ] {
            assert_eq!(options(text, false), ["a", "b"], "{text}");
        }
        assert_eq!(options("Supported values are: `a`, `b`. Defaults to `c`.", true), ["a", "b"]);
        assert_eq!(capitals("mode must be FAST or SLOW"), ["FAST", "SLOW"]);
        assert!(options("One of the things that it has", true).is_empty());
    }

    #[test]
    fn bounds_are_read() {
        assert_eq!(
            bounds("expected n to be in the range (-5 - 10), got 11"),
            (Some(-5.0), Some(10.0))
        );
        assert_eq!(bounds("value must be at least 8, got: 1"), (Some(8.0), None));
        assert_eq!(bounds("\"name\" cannot be longer than 4 characters"), (None, Some(4.0)));
    }

    #[test]
    fn patterns_and_prefixes_are_read() {
        let text = r#"expected value of id to match regular expression "^d-\\d{3}$", got x"#;
        assert_eq!(patterns(text)[0], r"^d-\d{3}$");
        assert_eq!(affixed("must begin with 'net-'").unwrap(), "net-0123456789abcdef0");
        assert_eq!(affixed("must start with a letter"), None);
        assert!(ids("own_directory_id").contains(&"d-0123456789".to_owned()));
    }
}
