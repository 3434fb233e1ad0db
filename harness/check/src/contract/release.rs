//! What a provider's schemas must keep from those of its previous release.

use cty::{Path, Step, Text, Type};

use super::release_identity::compare_identities;
use super::{Rule, Violation};
use crate::model::schema::{Attribute, Block, Function, NestedBlock, ProviderSchema, Shape};
use crate::model::{Kind, Subject};

/// The provider's own subject has an empty name.
pub fn compare_schemas(old: &ProviderSchema, new: &ProviderSchema) -> Vec<(Subject, Violation)> {
    let mut all = Vec::new();
    let mut compare = |subject: &Subject, check: &dyn Fn(&mut Comparison)| {
        let mut comparison = Comparison::default();
        check(&mut comparison);
        all.extend(comparison.found.into_iter().map(|violation| (subject.clone(), violation)));
    };
    compare(&Subject::new(Kind::Provider, ""), &|it| {
        it.blocks(&old.provider.block, &new.provider.block);
    });
    for (subject, was) in &old.types {
        compare(subject, &|it| {
            let Some(now) = new.types.get(subject) else { return it.removed(subject) };
            if subject.kind == Kind::Resource && now.version < was.version {
                let message =
                    format!("the schema version was {} and is {}", was.version, now.version);
                it.report(Rule::ReleaseVersionLowered, message);
            }
            it.blocks(&was.block, &now.block);
            let identity = old.identities.get(&subject.name);
            if let Some(was) = identity.filter(|_| subject.kind == Kind::Resource) {
                it.found.extend(compare_identities(was, new.identities.get(&subject.name)));
            }
        });
    }
    for (name, was) in &old.functions {
        let subject = Subject::new(Kind::Function, name.clone());
        compare(&subject, &|it| match new.functions.get(name) {
            Some(now) => it.functions(was, now),
            None => it.removed(&subject),
        });
    }
    all
}

#[derive(Default)]
struct Comparison {
    path: Path,
    found: Vec<Violation>,
}

impl Comparison {
    fn report(&mut self, rule: Rule, message: impl Into<String>) {
        self.found.push(Violation::new(rule, message).at(self.path.clone()));
    }

    fn removed(&mut self, subject: &Subject) {
        self.report(Rule::ReleaseTypeRemoved, format!("the old release has the {subject}"));
    }

    fn within(&mut self, name: &Text, check: impl FnOnce(&mut Self)) {
        self.path.0.push(Step::Attribute(name.clone()));
        check(self);
        self.path.0.pop();
    }

    fn blocks(&mut self, old: &Block, new: &Block) {
        let has = |block: &Block, name| {
            block.attributes.contains_key(name) || block.blocks.contains_key(name)
        };
        for name in old.attributes.keys().chain(old.blocks.keys()) {
            let attributes = old.attributes.get(name).zip(new.attributes.get(name));
            let blocks = old.blocks.get(name).zip(new.blocks.get(name));
            self.within(name, |it| match (attributes, blocks) {
                (Some((was, now)), _) => it.attributes(name, was, now),
                (_, Some((was, now))) => it.nested_blocks(was, now),
                _ if !has(new, name) => {
                    it.report(Rule::ReleaseAttributeRemoved, format!("{name} is gone"));
                }
                _ => it.change_of_syntax(name, old, new),
            });
        }
        let required = new.attributes.iter().filter(|(_, it)| it.required).map(|(name, _)| name);
        let needed = new.blocks.iter().filter(|(_, it)| it.min_items > 0).map(|(name, _)| name);
        for name in required.chain(needed).filter(|name| !has(old, name)) {
            self.within(name, |it| {
                it.report(Rule::ReleaseNowRequired, format!("{name} is new, and required"))
            });
        }
    }

    /// Core lets a list or set of plain objects be written as blocks too.
    fn change_of_syntax(&mut self, name: &Text, old: &Block, new: &Block) {
        let takes_blocks = |attribute: &Attribute| {
            let is_plain = matches!(attribute.shape, Shape::Plain(Type::List(_) | Type::Set(_)));
            attribute.is_settable() && is_plain
        };
        let is_harmless = match (old.attributes.get(name), new.attributes.get(name)) {
            (Some(was), _) => !was.is_settable(),
            (_, now) => now.is_some_and(takes_blocks),
        };
        let types = old.ty().attribute(name).zip(new.ty().attribute(name));
        if !is_harmless || !types.is_some_and(|(was, now)| extends(was, now, true)) {
            let (was, now) = match old.blocks.contains_key(name) {
                true => ("a block", "an attribute"),
                false => ("an attribute", "a block"),
            };
            self.report(Rule::ReleaseTypeChanged, format!("{name} was {was} and is {now}"));
        }
    }

    fn attributes(&mut self, name: &Text, old: &Attribute, new: &Attribute) {
        if new.required && !old.required {
            self.report(Rule::ReleaseNowRequired, format!("{name} is now required"));
        }
        // The legacy SDK calls every `id` optional, and accepts none.
        let is_implicit_id = self.path.0.len() == 1 && name.as_str() == "id" && old.computed;
        if old.is_settable() && !new.is_settable() && !is_implicit_id {
            self.report(Rule::ReleaseNotSettable, format!("{name} is now only computed"));
        }
        if old.sensitive && !new.sensitive && !new.write_only {
            self.report(Rule::ReleaseSensitivityDropped, format!("{name} is no longer sensitive"));
        }
        match (&old.shape, &new.shape) {
            (Shape::Nested(was, old), Shape::Nested(now, new)) if was == now => {
                self.blocks(old, new)
            }
            (_, now) => {
                // A plain object that users write must have every attribute of its type.
                let may_grow = old.computed || matches!(now, Shape::Nested(..));
                self.types(name, &old.ty(), &new.ty(), may_grow);
            }
        }
    }

    fn nested_blocks(&mut self, old: &NestedBlock, new: &NestedBlock) {
        if old.nesting != new.nesting {
            let message = format!("the nesting was {:?} and is {:?}", old.nesting, new.nesting);
            return self.report(Rule::ReleaseTypeChanged, message.to_lowercase());
        }
        let most = |block: &NestedBlock| Some(block.max_items).filter(|most| *most > 0);
        if old.min_items == 0 && new.min_items > 0 {
            self.report(Rule::ReleaseNowRequired, "the block is now required");
        } else if new.min_items > old.min_items {
            let message = format!("the least count was {} and is {}", old.min_items, new.min_items);
            self.report(Rule::ReleaseBlockLimits, message);
        } else if let Some(now) = most(new).filter(|now| most(old).is_none_or(|was| *now < was)) {
            let was = most(old).map_or("unlimited".to_owned(), |was| was.to_string());
            self.report(
                Rule::ReleaseBlockLimits,
                format!("the greatest count was {was} and is {now}"),
            );
        }
        self.blocks(&old.block, &new.block);
    }

    fn types(&mut self, what: &str, old: &Type, new: &Type, may_grow: bool) {
        if !extends(old, new, may_grow) {
            let (was, now) = (
                super::show::shorten(&old.to_string(), 100),
                super::show::shorten(&new.to_string(), 100),
            );
            self.report(Rule::ReleaseTypeChanged, format!("{what} was {was} and is {now}"));
        }
    }

    fn functions(&mut self, old: &Function, new: &Function) {
        let (was, now) = (old.parameters.len(), new.parameters.len());
        if now > was {
            return self.report(
                Rule::ReleaseNowRequired,
                format!("it took {was} argument(s) and needs {now}"),
            );
        }
        let mut takers = new.parameters.iter().chain(new.variadic.iter().cycle());
        for given in old.parameters.iter().chain(&old.variadic) {
            self.within(&given.name, |it| match takers.next() {
                Some(taker) => it.types(&given.name, &given.ty, &taker.ty, false),
                None => it.report(Rule::ReleaseAttributeRemoved, "the parameter is gone"),
            });
        }
        self.types("the result", &old.returns, &new.returns, true);
    }
}

/// Whether what worked with the old type works with the new. With `may_grow`, objects may gain
/// attributes.
fn extends(old: &Type, new: &Type, may_grow: bool) -> bool {
    match (old, new) {
        (_, Type::Dynamic) => true,
        (Type::List(old), Type::List(new))
        | (Type::Set(old), Type::Set(new))
        | (Type::Map(old), Type::Map(new)) => extends(old, new, may_grow),
        (Type::Object(was), Type::Object(now)) => {
            let is_kept = |(name, ty): (&Text, &Type)| {
                now.attributes.get(name).is_some_and(|new| extends(ty, new, may_grow))
            };
            was.attributes.iter().all(is_kept)
                && (may_grow || was.attributes.len() == now.attributes.len())
        }
        _ => old == new,
    }
}
