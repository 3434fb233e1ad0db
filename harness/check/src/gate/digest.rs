//! A type's built-in cases, as each distinct diagnostic and outcome with the attributes that give it.

use std::collections::{BTreeMap, BTreeSet};

use super::snapshot_file::Section;
use crate::model::{Rpc, gist, pattern};

pub const CHECKS: &str = "[built-in] validating and planning";
pub const EFFECTS: &str = "[built-in] applying and reading";

const FROM: &str = "    from ";
const BASE: &str = "the least configuration";
const ATTRIBUTE: &str = "<attribute>";
/// A longer list gets a line for each first letter, so that a new name changes one line.
const LONGEST_LIST: usize = 160;

/// The kinds of case that go without saying.
const PLAIN_KINDS: [&str; 3] = ["set", "change", "update"];

/// A diagnostic or an outcome of one case.
#[derive(Default)]
struct Fact {
    /// As in `error in PlanResourceChange`, or `replace`.
    head: String,
    path: String,
    /// The summary, and the lines of the detail.
    words: Vec<String>,
}

/// A case is named `KIND: PLACE`, perhaps with more words.
fn kind_and_place(case: &Section) -> (&str, String) {
    let name = case.heading.split_once("] ").unwrap_or_default().1;
    let (kind, rest) = name.split_once(": ").unwrap_or((name, ""));
    (kind, without_indexes(rest.split(' ').next().unwrap_or_default()))
}

fn without_indexes(path: &str) -> String {
    pattern!(r"\[[^\]]*\]").replace_all(path, "").into_owned()
}

fn facts(case: &Section) -> Vec<Fact> {
    let outcome = |text: &str| {
        let head = pattern!(r"^\S+: (\S+)$").replace(text, "$1").into_owned();
        Fact { head, ..Fact::default() }
    };
    let diagnostic =
        pattern!(r"^    ((?:error|warning|invalid severity) in \w+)(?: at (.*?))?:(?: |$)(.*)");
    let mut all = Vec::new();
    for line in pattern!("x{200,}").replace_all(&case.text, "<long text>").lines() {
        if let Some(detail) = line.strip_prefix("      |") {
            all.last_mut().into_iter().for_each(|it: &mut Fact| it.words.push(detail.into()));
        } else if let Some(text) = line.strip_prefix("    -> ") {
            all.push(outcome(text));
        } else if let Some(parts) = diagnostic.captures(line) {
            let path = without_indexes(parts.get(2).map_or("", |it| it.as_str()));
            all.push(Fact { head: parts[1].into(), path, words: vec![parts[3].into()] });
        } else if let Some((_, steps)) = line.split_once(" => ") {
            let lists = steps.split("; ").filter_map(|it| it.split_once('(')?.1.strip_suffix(')'));
            all.extend(lists.flat_map(|list| list.split(", ")).map(outcome));
        }
    }
    all.retain(|it| !it.head.trim().is_empty());
    all
}

type Key = (String, String, String);

impl Fact {
    /// What only names another of our values is the same diagnostic.
    fn key(&self, place: &str) -> Key {
        let owner = if self.path.is_empty() { place } else { &self.path };
        (
            self.head.clone(),
            owner.to_owned(),
            gist(&pattern!("Mixed Case|<long text>").replace_all(&self.words.join(" "), "")),
        )
    }

    /// That of the base's error which makes this one no news.
    fn key_at_base(&self, place: &str) -> Option<Key> {
        let (head, _, gist) = self.key(place);
        (!place.is_empty()).then_some((head, String::new(), gist))
    }

    fn has_effects(&self) -> bool {
        Rpc::ALL.iter().any(|rpc| rpc.has_effects() && self.head.ends_with(rpc.name()))
    }

    /// The same for each attribute that gives it. It has no line feed at its end.
    fn text(&self, place: &str) -> String {
        let name = place.rsplit('.').next().unwrap_or_default();
        let general = |line: &String| {
            let mut paths = pattern!(r"\w+(?:\.\w+|\[[^\]]*\])*").find_iter(line);
            let is_own = |path: &str| {
                without_indexes(path).split('.').rfind(|it| it.parse::<u64>().is_err())
                    == Some(name)
            };
            match paths.find(|it| is_own(it.as_str())) {
                Some(own) => format!("{}{ATTRIBUTE}{}", &line[..own.start()], &line[own.end()..]),
                None => line.clone(),
            }
        };
        let mut text = format!("  {}", self.head);
        if !self.path.is_empty() && self.path != place {
            text += &format!(" at {}", self.path);
        }
        if !self.words.is_empty() {
            text +=
                &format!(": {}", Vec::from_iter(self.words.iter().map(general)).join("\n    |"));
        }
        Vec::from_iter(text.lines().map(str::trim_end)).join("\n")
    }
}

/// By place, the kinds of case.
type Causes = BTreeMap<String, BTreeSet<String>>;

fn list(causes: &Causes) -> String {
    let item = |(place, kinds): (&String, &BTreeSet<String>)| {
        let place = if place.is_empty() { BASE } else { place };
        let odd = Vec::from_iter(kinds.iter().map(String::as_str));
        let is_plain = odd.iter().all(|it| PLAIN_KINDS.contains(it) || *it == "run");
        if is_plain { place.to_owned() } else { format!("{place} ({})", odd.join(", ")) }
    };
    let items = Vec::from_iter(causes.iter().map(item));
    let is_short = items.join(", ").len() <= LONGEST_LIST;
    let lines = items.chunk_by(|one, next| is_short || one.chars().next() == next.chars().next());
    lines.map(|items| format!("{FROM}{}\n", items.join(", "))).collect()
}

/// The cases come in the order of their play. Without applies there is only the first section.
pub fn condense(cases: &[Section], has_applies: bool) -> Vec<Section> {
    let mut parts: [BTreeMap<String, Causes>; 2] = Default::default();
    // The first case stands for the others with its key.
    let mut firsts = BTreeMap::new();
    for case in cases {
        let (kind, place) = kind_and_place(case);
        for fact in facts(case) {
            let is_of_base = fact.key_at_base(&place).is_some_and(|it| firsts.contains_key(&it));
            let (text, first) = firsts
                .entry(fact.key(&place))
                .or_insert_with(|| (fact.text(&place), place.clone()));
            if *first == place && !is_of_base {
                let causes =
                    parts[usize::from(fact.has_effects())].entry(text.clone()).or_default();
                causes.entry(place.clone()).or_default().insert(kind.to_owned());
            }
        }
    }
    let section = |(heading, facts): (&str, &BTreeMap<String, Causes>)| {
        let lines = facts.iter().map(|(text, causes)| format!("{text}\n{}", list(causes)));
        Section::new(format!("{heading}\n{}", String::from_iter(lines)))
    };
    let all = [CHECKS, EFFECTS].into_iter().zip(&parts);
    all.filter(|(heading, facts)| *heading == CHECKS || has_applies || !facts.is_empty())
        .map(section)
        .collect()
}

/// What a stored digest says of errors, for cases that come in the order of their play.
#[derive(Default)]
pub struct StoredErrors {
    texts: BTreeSet<String>,
    places: BTreeSet<String>,
    /// An earlier case stands for these.
    settled: BTreeSet<Key>,
}

impl StoredErrors {
    pub fn of(sections: &[Section]) -> Self {
        let mut stored = Self::default();
        let entry = pattern!(r"(?m)^(  error in .*(?:\n    \|.*)*)((?:\n    from .*)*)");
        for found in sections.iter().flat_map(|it| entry.captures_iter(&it.text)) {
            stored.texts.insert(found[1].to_owned());
            let causes = pattern!(r" \([^)]*\)").replace_all(&found[2], "").replace(BASE, "");
            let places = causes.split(FROM).skip(1).flat_map(|line| line.trim_end().split(", "));
            stored.places.extend(places.map(str::to_owned));
        }
        stored
    }

    /// Whether the case has an error that is new, at a place that had another.
    pub fn expect_another(&self, case: &Section) -> bool {
        let place = kind_and_place(case).1;
        let is_new = |it: &Fact| {
            let mut keys = it.key_at_base(&place).into_iter().chain([it.key(&place)]);
            !keys.any(|key| self.settled.contains(&key)) && !self.texts.contains(&it.text(&place))
        };
        self.places.contains(&place)
            && facts(case).iter().any(|it| it.head.starts_with("error") && is_new(it))
    }

    pub fn settle(&mut self, case: &Section) {
        self.settled.extend(facts(case).iter().map(|it| it.key(&kind_and_place(case).1)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_that_the_digest_leaves_to_the_base_is_not_new() {
        let case = |name: &str, error: &str| {
            Section::new(format!("[a] {name}\n    error in CallFunction: {error}\n"))
        };
        let cases = [
            case("run", "invalid CIDR \"example\""),
            case("null: block", "must not be null"),
            case("empty: block", "invalid CIDR \"\""),
        ];
        let mut stored = StoredErrors::of(&condense(&cases, true));
        for case in &cases {
            assert!(!stored.expect_another(case), "{}", case.text);
            stored.settle(case);
        }
        assert!(stored.expect_another(&case("long: block", "is too long")));
    }
}
