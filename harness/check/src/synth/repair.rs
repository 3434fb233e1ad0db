//! Changes a configuration so that the errors it got go away.

use cty::{Number, Path, Step, Type, Value};

use super::hints;
use super::ids::ids_shown_in;
use super::mentions::mentions;
use super::place::{Form, Place};
use super::typical::{MAX_ELEMENTS, MAX_ERRORS, MAX_TEXT_CHARS};
use super::{Draft, MAX_WORDS, Synth, stock};
use crate::model::Diagnostic;
use crate::model::pattern;

/// How many values one attribute is tried with.
const MAX_REJECTIONS: usize = 32 + MAX_WORDS;

/// How many of the words that a description quotes are tried as values.
const MAX_QUOTED: usize = 3;

/// One pass over a reply's errors.
struct Mender<'a, 's> {
    synth: &'a mut Synth<'s>,
    draft: &'a mut Draft,
    pinned: &'a [Path],
    /// Errors come in groups that say the same thing, so each place is changed once.
    touched: Vec<Path>,
}

impl Synth<'_> {
    /// Gives whether anything was changed. What is at a `pinned` path is never taken out.
    pub fn repair(&mut self, draft: &mut Draft, errors: &[Diagnostic], pinned: &[Path]) -> bool {
        let mut mender = Mender { synth: self, draft, pinned, touched: Vec::new() };
        for error in errors.iter().take(MAX_ERRORS) {
            mender.mend(error);
        }
        !mender.touched.is_empty()
    }

    /// A word of the code that crashes the provider may have a neighbour that doesn't. Gives whether one was there.
    pub fn try_next_word(&mut self, draft: &mut Draft) -> bool {
        let replacement = self.accepted.iter().find_map(|(key, values)| {
            let place = self.root.follow(&key.0).0;
            let sent =
                draft.at(&place.path)?.as_value().filter(|it| values[..] == [(*it).clone()])?;
            let words = self.vocabulary.near(&place.name).into_iter().map(Value::string);
            let next = words.skip_while(|it| it != sent).nth(1)?;
            Some((key.clone(), place.path, sent.clone(), next))
        });
        let Some((key, path, sent, next)) = replacement else { return false };
        self.rejected.entry(key.clone()).or_default().push(sent);
        self.accepted.insert(key, vec![next.clone()]);
        self.set(draft, &path, Draft::Leaf(next));
        true
    }

    /// A crash tells nothing, so this guesses: it gives empty blocks something, or else adds the
    /// root's first absent block. Gives whether anything was changed.
    pub fn fill_out(&mut self, draft: &mut Draft) -> bool {
        let mut mender = Mender { synth: self, draft, pinned: &[], touched: Vec::new() };
        let root = mender.synth.root.clone();
        let is_empty = |object: &&Place<'_>| !object.children().iter().any(|it| mender.has(it));
        let mut additions: Vec<_> = (mender.objects(&root).iter().skip(1).filter(is_empty))
            // A block of alternatives needs one of those more than it needs a setting.
            .filter_map(|object| {
                object.children().into_iter().min_by_key(|it| !matches!(it.form, Form::Many(..)))
            })
            .collect();
        let blocks = additions.iter().filter(|it| matches!(it.form, Form::Many(..)));
        mender.synth.fillers.extend(blocks.map(|it| it.path.clone()));
        if additions.is_empty() {
            let is_absent_block =
                |place: &Place<'_>| matches!(place.form, Form::Many(..)) && !mender.has(place);
            additions.extend(root.children().into_iter().find(is_absent_block));
        }
        for place in &additions {
            let value = mender.synth.typical(place, 0);
            mender.put(place, value);
        }
        !additions.is_empty()
    }

    /// Makes what the errors point at unknown, which gets a configuration as far as the plan.
    pub fn hide(&self, draft: &mut Draft, errors: &[Diagnostic]) {
        for error in errors.iter().take(MAX_ERRORS) {
            let (place, _) = self.root.follow(&error.path.0);
            if let Some(value) = draft.at(&place.path).filter(|value| value.as_value().is_some()) {
                let hidden = value.clone().unknown();
                self.set(draft, &place.path, hidden);
            }
        }
    }
}

fn values_of(place: &Place<'_>, texts: Vec<String>) -> Vec<Value> {
    let Form::Typed(ty) = place.form else { return Vec::new() };
    let convert = |text: String| cty::convert(&Value::string(text), ty).ok();
    texts.into_iter().filter_map(convert).collect()
}

fn overlaps(one: &Path, other: &Path) -> bool {
    one.0.starts_with(&other.0) || other.0.starts_with(&one.0)
}

impl<'s> Mender<'_, 's> {
    fn has(&self, place: &Place<'_>) -> bool {
        self.draft.at(&place.path).is_some()
    }

    fn is_free(&self, place: &Place<'_>) -> bool {
        !self.touched.iter().any(|path| overlaps(path, &place.path))
    }

    fn can_go(&self, place: &Place<'_>) -> bool {
        self.is_free(place) && !self.pinned.iter().any(|path| path.0.starts_with(&place.path.0))
    }

    fn mend(&mut self, error: &Diagnostic) {
        let text: String = error.to_string().chars().take(MAX_TEXT_CHARS).collect();
        let (at, _) = self.synth.root.follow(&error.path.0);
        let mut named = mentions(&self.synth.root, &at.path, &text);
        let conflict = pattern!(
            r"(?i)conflict|cannot be (specified|set|configured|used)|can't be (specified|set|used)|were specified|\d attributes specified|mutually exclusive|not both|at most one|only (be )?(valid|supported|allowed|specified|set) (when|for|if|with)"
        );
        let demand = pattern!(
            r"(?i)must be (specified|configured|set|provided|defined|present)|(is|are) required|required (argument|attribute|when|for|if)|must (specify|set|provide|define|have a configuration)|missing|at least one (of|attribute)|exactly one|requires|\bno \w+ (specified|provided|given|set)|is not set|expected a non-empty|(not|cannot|can't) be (empty|blank)"
        );
        let size = pattern!(r"(?i)at least \(?(\d+)\)? (element|item|block)|(\d+) item minimum");
        if !at.path.is_root() && named.iter().all(|place| place.path != at.path) {
            named.push(at.clone());
        }
        let wanted = size
            .captures(&text)
            .and_then(|found| found.get(1).or(found.get(3))?.as_str().parse().ok());
        let is_mended = match wanted {
            Some(length) if at.is_collection() => self.grow(&at, length),
            _ if conflict.is_match(&text) => self.drop_one(&named),
            _ if demand.is_match(&text) => self.add(&named, &text) || self.add_nested(&text),
            _ => false,
        };
        if !is_mended
            && !named
                .iter()
                .any(|place| self.touched.iter().any(|path| overlaps(path, &place.path)))
        {
            let suspects = if at.path.is_root() { self.suspects(named, &text) } else { vec![at] };
            suspects.iter().any(|suspect| self.change_value(suspect, &text));
        }
    }

    fn put(&mut self, place: &Place<'_>, value: Draft) {
        self.synth.set(self.draft, &place.path, value);
        self.touched.push(place.path.clone());
    }

    fn grow(&mut self, place: &Place<'_>, length: usize) -> bool {
        let Some(element) = place.element().filter(|_| self.is_free(place)) else { return false };
        let mut grown = self.synth.collection(place, &element, length.clamp(1, MAX_ELEMENTS), 0);
        if let Draft::Items(items) = &mut grown {
            // A set of look-alikes would shrink again.
            let distinct = stock::PLAIN.iter().map(|text| Draft::text(text));
            if element.has_type(&Type::String) && self.synth.choices(&element).len() < items.len() {
                *items = distinct.take(items.len()).collect();
            }
        }
        self.synth.demanded.insert(place.path.without_indexes());
        self.put(place, grown);
        true
    }

    fn drop_one(&mut self, named: &[Place<'_>]) -> bool {
        if named.iter().any(|place| self.touched.contains(&place.path)) {
            return true;
        }
        let mut removable =
            named.iter().rev().filter(|place| self.has(place) && !place.is_required());
        let Some(place) = removable.find(|place| self.can_go(place)) else { return false };
        self.draft.remove(&place.path);
        self.touched.push(place.path.clone());
        true
    }

    fn add(&mut self, named: &[Place<'_>], text: &str) -> bool {
        if named.iter().any(|place| self.touched.contains(&place.path)) {
            return true;
        }
        let is_open = |place: &&Place<'_>| {
            !self.has(place)
                && self.is_free(place)
                && !self.synth.dead_ends.contains(&place.path.without_indexes())
        };
        let mut absent: Vec<&Place<'_>> = named.iter().filter(is_open).collect();
        if !pattern!(r"(?i)all of|together").is_match(text) {
            // A plain value is the likeliest to be accepted as it comes.
            absent.sort_by_key(|place| {
                (place.is_deprecated(), !matches!(place.form, Form::Typed(_)))
            });
            absent.truncate(1);
        }
        if named.len() == 1 {
            self.synth.demanded.extend(absent.iter().map(|place| place.path.without_indexes()));
        }
        for place in &absent {
            let value = self.synth.typical(place, 0);
            self.put(place, value);
        }
        !absent.is_empty()
    }

    /// Adds what the text names without its path, to a block that is there.
    fn add_nested(&mut self, text: &str) -> bool {
        let objects = self.objects(&self.synth.root.clone());
        let named = objects.iter().skip(1).flat_map(|object| {
            let named = mentions(&self.synth.root, &object.path, text);
            named.into_iter().filter(|place| place.path.0.starts_with(&object.path.0))
        });
        let named: Vec<_> = named.collect();
        named.iter().all(|place| !self.has(place)) && self.add(&named, text)
    }

    /// The place and all that is written below it, as far as they are objects.
    fn objects(&self, place: &Place<'s>) -> Vec<Place<'s>> {
        let written = place.children().into_iter().filter(|child| self.has(child));
        let own = matches!(place.form, Form::Object(_)).then(|| place.clone());
        own.into_iter().chain(written.flat_map(|child| self.objects(&child))).collect()
    }

    /// What an error without a path may be about: what it names, or else a value that it quotes.
    fn suspects(&self, mut named: Vec<Place<'s>>, text: &str) -> Vec<Place<'s>> {
        named.retain(|place| self.has(place));
        if !named.is_empty() {
            return named;
        }
        let lower = text.to_lowercase();
        let is_suspect = |place: &Place<'_>| {
            let value =
                self.draft.at(&place.path).and_then(Draft::as_value).and_then(Value::as_str);
            value.is_some_and(|value| value.len() > 2 && text.contains(value))
                || lower.contains(&place.name.replace('_', " "))
        };
        let mut leaves = self.leaves(&self.synth.root);
        leaves.retain(is_suspect);
        leaves
    }

    fn leaves(&self, place: &Place<'s>) -> Vec<Place<'s>> {
        let steps: Vec<Step> = match self.draft.at(&place.path) {
            Some(Draft::Leaf(_)) => return vec![place.clone()],
            Some(Draft::Items(items)) => (0..).take(items.len()).map(Step::Index).collect(),
            Some(Draft::Entries(entries)) if place.is_keyed() => {
                entries.keys().cloned().map(Step::Key).collect()
            }
            Some(Draft::Entries(entries)) => entries.keys().cloned().map(Step::Attribute).collect(),
            _ => Vec::new(),
        };
        steps
            .iter()
            .filter_map(|step| place.child(step))
            .flat_map(|child| self.leaves(&child))
            .collect()
    }

    fn change_value(&mut self, suspect: &Place<'s>, text: &str) -> bool {
        let mut leaves = self.leaves(suspect);
        // The legacy SDK's paths stop at a set; its text names the attribute inside.
        if leaves.iter().any(|leaf| leaf.name != suspect.name && text.contains(leaf.name.as_str()))
        {
            leaves.retain(|leaf| leaf.name != suspect.name && text.contains(leaf.name.as_str()));
        }
        let Some(leaf) = leaves.iter().find(|leaf| self.is_free(leaf)) else { return false };
        let key = leaf.path.without_indexes();
        let current = self.draft.at(&leaf.path).and_then(Draft::as_value).cloned();
        let rejected = self.synth.rejected.entry(key.clone()).or_default();
        rejected.extend(current.filter(|value| !rejected.contains(value)));
        let rejected = rejected.clone();
        let is_new = |value: &Value| !rejected.contains(value);
        let mut listed = values_of(leaf, hints::options(text, false));
        listed.retain(is_new);
        if listed.is_empty() && rejected.len() < MAX_REJECTIONS {
            listed.extend(self.candidates(leaf, text).into_iter().find(is_new));
        }
        let Some(next) = listed.first().cloned() else { return self.give_up(leaf) };
        self.synth.accepted.insert(key, listed);
        self.put(leaf, Draft::Leaf(next));
        true
    }

    /// Takes out the nearest optional thing around a value that nothing satisfies.
    fn give_up(&mut self, leaf: &Place<'_>) -> bool {
        let mut around = (1..=leaf.path.0.len())
            .rev()
            .map(|depth| self.synth.root.follow(&leaf.path.0[..depth]).0);
        let Some(optional) =
            around.find(|place| !place.is_required()).filter(|place| self.can_go(place))
        else {
            return false;
        };
        self.synth.dead_ends.insert(optional.path.without_indexes());
        self.touched.push(optional.path.clone());
        self.draft.remove(&optional.path)
    }

    fn candidates(&self, leaf: &Place<'_>, text: &str) -> Vec<Value> {
        let (least, most) = hints::bounds(text);
        if leaf.has_type(&Type::Number) {
            let numbers = least
                .into_iter()
                .chain(most)
                .chain([1.0, 2.0, 10.0, 60.0, 100.0, 1024.0, 3600.0, 65000.0, 0.0]);
            return numbers.filter_map(Number::from_f64).map(Value::Number).collect();
        }
        if leaf.has_type(&Type::Bool) {
            return self.synth.choices(leaf);
        }
        let mut texts: Vec<String> = Vec::new();
        for pattern in hints::patterns(text) {
            texts.extend(
                [3, 20, 1]
                    .into_iter()
                    .filter_map(|repeat| super::pattern::sample(&pattern, repeat)),
            );
        }
        let sent = self.draft.at(&leaf.path).and_then(Draft::as_value).and_then(Value::as_str);
        texts.extend(ids_shown_in(text, sent.unwrap_or_default()));
        texts.extend(hints::affixed(text));
        texts.extend(stock::for_text(text).filter(|it| it.starts_with('/')).map(str::to_owned));
        texts.extend(hints::ids(&leaf.name));
        if let Some(length) = least.or(most).filter(|_| hints::is_about_length(text)) {
            let length = length.clamp(1.0, 4_096.0) as usize;
            texts.extend(["a", "1", "A"].map(|filler| filler.repeat(length)));
        }
        texts.extend(least.map(|number| number.to_string()));
        texts.extend(hints::capitals(text));
        texts.extend(hints::quoted(leaf.description).into_iter().take(MAX_QUOTED));
        let stocked = stock::for_text(text)
            .chain(stock::for_name(&leaf.name).iter().copied())
            .chain(stock::for_text(leaf.description))
            .chain(stock::PLAIN.iter().copied());
        let words = self.synth.vocabulary.near(&leaf.name).into_iter().filter(|_| !leaf.sensitive);
        let last = words.chain(stock::one_of_each().map(|it| -> &str { it }));
        let given = texts.into_iter().map(Value::string).chain(stocked.map(Value::string));
        given.chain(last.map(Value::string)).collect()
    }
}

#[cfg(test)]
mod tests;
