//! Chooses, of all that the examples do with a type, the few that differ most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use cty::Value;

use crate::explore::HOLE;
use crate::model::{Subject, pattern, stable_hash};
use crate::scenario::{Address, Body, Config, Expr, ExprKind};

const MAX_CHOSEN: usize = 24;
/// Beyond so many of a type, one is kept in mind only if it sets or changes something new.
const MAX_ALIKE: usize = 100;
const WEIGHT_OF_A_BRANCH: usize = 8;

/// A place that is set or changed, or a value there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Trait {
    digest: u64,
    /// Whether the provider is likely to have code for just this.
    is_branch: bool,
}

struct Candidate<T> {
    owner: Rc<T>,
    address: Address,
    traits: BTreeSet<Trait>,
}

pub struct Choice<T>(BTreeMap<Subject, (Vec<Candidate<T>>, HashSet<Trait>)>);

/// By path, what is written there. A place that has no constant has an empty text.
type Written = BTreeSet<(String, String)>;

fn in_expr(path: &str, expr: &Expr, all: &mut Written) {
    let text = match &expr.kind {
        ExprKind::Literal(Value::String(text)) => text.to_string(),
        ExprKind::Literal(value) => value.to_string(),
        ExprKind::Tuple(items) => {
            items.iter().for_each(|item| in_expr(path, item, all));
            items.len().min(2).to_string()
        }
        ExprKind::Object(entries) => {
            for (key, item) in entries {
                let key = key.as_literal().and_then(Value::as_str).unwrap_or_default();
                in_expr(&format!("{path}.{key}"), item, all);
            }
            String::new()
        }
        _ => String::new(),
    };
    all.insert((path.to_owned(), text));
}

fn in_body(path: &str, body: &Body, all: &mut Written) {
    all.insert((path.to_owned(), String::new()));
    body.arguments.iter().for_each(|it| in_expr(&format!("{path}.{}", it.name), &it.value, all));
    body.blocks.iter().for_each(|it| in_body(&format!("{path}.{}", it.name), &it.body, all));
}

fn traits(steps: &[Written]) -> BTreeSet<Trait> {
    let one = |parts: &[&str], is_branch| Trait { digest: stable_hash(parts), is_branch };
    let mut all = BTreeSet::new();
    for (path, text) in steps.iter().flatten() {
        let is_choice = pattern!(r"^(true|false|[A-Z_]+)$").is_match(text)
            || pattern!(r"(type|mode|kind|method|protocol|action)$").is_match(path);
        all.insert(one(&[path], true));
        all.extend((!text.contains(HOLE)).then(|| one(&[path, text], is_choice)));
    }
    let changes = steps.windows(2).flat_map(|pair| pair[0].symmetric_difference(&pair[1]));
    all.extend(changes.map(|(path, _)| one(&["changed", path, ""], true)));
    all
}

impl<T> Choice<T> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Each object of the steps is a candidate for its type.
    pub fn offer<'c>(&mut self, owner: &Rc<T>, steps: impl Iterator<Item = &'c Config>) {
        let mut objects = BTreeMap::<&Address, Vec<Written>>::new();
        for object in steps.flat_map(|config| &config.objects) {
            let mut written = Written::new();
            in_body("", &object.body, &mut written);
            objects.entry(&object.address).or_default().push(written);
        }
        for (address, steps) in objects {
            let (candidates, seen) = self.0.entry(address.subject.clone()).or_default();
            let (traits, has_room) = (traits(&steps), candidates.len() < MAX_ALIKE);
            if traits.iter().any(|it| (it.is_branch || has_room) && !seen.contains(it)) {
                seen.extend(&traits);
                candidates.push(Candidate {
                    owner: owner.clone(),
                    address: address.clone(),
                    traits,
                });
            }
        }
    }

    /// For each type, from the one that adds most.
    pub fn finish(self) -> Vec<(Rc<T>, Address)> {
        let mut chosen = Vec::new();
        for (mut candidates, mut wanted) in self.0.into_values() {
            for _ in 0..MAX_CHOSEN {
                let gain = |it: &Candidate<T>| -> usize {
                    let new = it.traits.iter().filter(|it| wanted.contains(it));
                    new.map(|it| if it.is_branch { WEIGHT_OF_A_BRANCH } else { 1 }).sum()
                };
                let best = candidates.iter().map(gain).zip((0..).map(Reverse)).max();
                let Some((1.., Reverse(best))) = best else { break };
                let Candidate { owner, address, traits } = candidates.remove(best);
                wanted.retain(|it| !traits.contains(it));
                chosen.push((owner, address));
            }
        }
        chosen
    }
}
