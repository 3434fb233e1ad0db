//! The checks that core makes as it loads a provider's schemas.

use std::collections::BTreeSet;

use cty::{Path, Step, Text, Type};

use super::values::nested;
use super::{Rule, Violation};
use crate::model::schema::{
    Attribute, Block, Defect, DefectKind, Function, IdentitySchema, NestedBlock, Nesting,
    ProviderSchema,
};
use crate::model::{Core, Kind, Subject};

/// The provider's own subject has an empty name, since a schema doesn't tell it.
pub fn check_schema(schema: &ProviderSchema) -> Vec<(Subject, Violation)> {
    let mut found = Vec::new();
    let mut check = |subject: Subject, run: &dyn Fn(&mut Review)| {
        let mut review = Review::default();
        run(&mut review);
        for mut violation in review.found {
            if matches!(subject.kind, Kind::List | Kind::Action | Kind::StateStore) {
                violation.sole_enforcer = Some(Core::Terraform);
            }
            violation.core_says = Some("Failed to load plugin schemas".to_owned());
            found.push((subject.clone(), violation));
        }
    };
    for defect in &schema.defects {
        check(defect.subject.clone(), &|review| review.defect(defect, schema));
    }
    check(Subject::new(Kind::Provider, ""), &|review| review.version(schema.provider.version));
    for (subject, item) in &schema.types {
        if matches!(subject.kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::List) {
            check(subject.clone(), &|review| {
                review.version(item.version);
                // Terraform ignores a list's version.
                review.doubt_if(subject.kind == Kind::List);
                review.block(&item.block, false);
            });
        }
    }
    for (name, identity) in &schema.identities {
        let subject = Subject::new(Kind::Resource, name.clone());
        let is_unused = !schema.types.contains_key(&subject);
        check(subject, &|review| {
            review.identity(identity);
            review.doubt_if(is_unused);
        });
    }
    for (name, function) in &schema.functions {
        check(Subject::new(Kind::Function, name.clone()), &|review| {
            review.function(name, function)
        });
    }
    found
}

#[derive(Default)]
struct Review {
    path: Path,
    found: Vec<Violation>,
}

impl Review {
    fn report(&mut self, rule: Rule, message: impl Into<String>) {
        self.found.push(Violation::new(rule, message).at(self.path.clone()));
    }

    /// For what has been found so far, where core doesn't look.
    fn doubt_if(&mut self, doubtful: bool) {
        self.found.iter_mut().for_each(|violation| violation.doubtful |= doubtful);
    }

    fn within(&mut self, name: &Text, check: impl FnOnce(&mut Self)) {
        self.path.0.push(Step::Attribute(name.clone()));
        check(self);
        self.path.0.pop();
    }

    fn defect(&mut self, defect: &Defect, schema: &ProviderSchema) {
        let (rule, message) = match &defect.kind {
            DefectKind::ProviderSchemaMissing => {
                (Rule::SchemaMissing, "gave no schema for the provider block".to_owned())
            }
            DefectKind::BlockMissing => {
                (Rule::SchemaUnparsable, "gave a schema without a block".to_owned())
            }
            DefectKind::TypeUnparsable(problem) => {
                (Rule::SchemaUnparsable, format!("declared a type that does not parse: {problem}"))
            }
            DefectKind::TypeAmbiguous => (
                Rule::SchemaAttributeType,
                "declared both a type and a nested type, or neither".to_owned(),
            ),
            DefectKind::NestingUndefined(mode) => {
                (Rule::SchemaNestingMode, format!("declared the undefined nesting mode {mode}"))
            }
        };
        // Core doesn't validate the schemas of these, and fails only if it trips over one.
        let doubtful =
            matches!(defect.subject.kind, Kind::Provider | Kind::Action | Kind::StateStore)
                && matches!(rule, Rule::SchemaAttributeType | Rule::SchemaNestingMode);
        let violation = Violation::new(rule, message).at(defect.path.clone());
        let sole_enforcer = is_of_identity(defect, schema).then_some(Core::Terraform);
        self.found.push(Violation { doubtful, sole_enforcer, ..violation });
    }

    fn version(&mut self, version: i64) {
        if version < 0 {
            self.report(Rule::SchemaNegativeVersion, format!("declared schema version {version}"));
        }
    }

    fn block(&mut self, block: &Block, in_set: bool) {
        self.deprecation(block.deprecated, &block.deprecation_message);
        for (name, attribute) in &block.attributes {
            self.within(name, |review| review.attribute(attribute, in_set));
        }
        for (name, inner) in &block.blocks {
            self.within(name, |review| {
                review.block_name(name, block);
                review.bounds(inner);
                review.contents(inner.nesting, &inner.block, in_set);
            });
        }
    }

    fn attribute(&mut self, attribute: &Attribute, in_set: bool) {
        let mode = match (attribute.required, attribute.optional, attribute.computed) {
            (false, false, false) => Some("neither required, optional nor computed"),
            (true, true, _) => Some("both required and optional"),
            (true, _, true) => Some("both required and computed"),
            _ => None,
        };
        if let Some(mode) = mode {
            self.report(Rule::SchemaAttributeMode, format!("declared an attribute as {mode}"));
        }
        if attribute.write_only && in_set {
            self.report(Rule::SchemaWriteOnlyInSet, "declared a write-only attribute inside a set");
        }
        self.deprecation(attribute.deprecated, &attribute.deprecation_message);
        if let Some((nesting, block)) = nested(attribute) {
            if nesting == Nesting::Group {
                self.report(Rule::SchemaNestingMode, "nested an attribute as a group");
            }
            self.contents(nesting, block, in_set);
        }
    }

    fn contents(&mut self, nesting: Nesting, block: &Block, in_set: bool) {
        let is_set = nesting == Nesting::Set;
        if is_set && !in_set && block.ty().has_dynamic() {
            self.report(Rule::SchemaDynamicInSet, "declared a dynamic attribute inside this set");
        }
        self.block(block, in_set || is_set);
    }

    fn block_name(&mut self, name: &str, parent: &Block) {
        let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
        if parent.attributes.contains_key(name) {
            self.report(Rule::SchemaBlockName, format!("named a block and an attribute {name:?}"));
        } else if name.is_empty() || !name.bytes().all(allowed) {
            self.report(Rule::SchemaBlockName, format!("named a block {name:?}"));
        }
    }

    fn bounds(&mut self, inner: &NestedBlock) {
        let (min, max) = (inner.min_items, inner.max_items);
        let (kind, valid) = match inner.nesting {
            Nesting::Single => ("single", min == max && max <= 1),
            Nesting::Group => ("group", min == 0 && max == 0),
            Nesting::Map => ("map", min == 0 && max == 0),
            Nesting::List => ("list", min <= max || max == 0),
            Nesting::Set => ("set", min <= max || max == 0),
        };
        if !valid || min < 0 || max < 0 {
            let message = format!("gave a {kind} block min_items {min} and max_items {max}");
            self.report(Rule::SchemaBlockBounds, message);
        }
    }

    fn deprecation(&mut self, deprecated: bool, message: &str) {
        if !deprecated && !message.is_empty() {
            let message = "gave a deprecation message to something that is not deprecated";
            self.report(Rule::SchemaDeprecationFlag, message);
        }
    }

    fn identity(&mut self, identity: &IdentitySchema) {
        if identity.version < 0 {
            let message = format!("declared identity version {}", identity.version);
            self.report(Rule::SchemaIdentity, message);
        }
        for (name, attribute) in &identity.attributes {
            self.within(name, |review| {
                if attribute.required_for_import == attribute.optional_for_import {
                    let message = "declared an identity attribute as both required and optional \
                        for import, or as neither";
                    review.report(Rule::SchemaIdentity, message);
                }
                if matches!(attribute.ty, Type::Map(_) | Type::Set(_) | Type::Object(_)) {
                    let message = format!("gave an identity attribute the type {}", attribute.ty);
                    review.report(Rule::SchemaIdentity, message);
                }
            });
        }
    }

    fn function(&mut self, name: &str, function: &Function) {
        if !is_identifier(name) {
            self.report(Rule::SchemaFunctionName, format!("named a function {name:?}"));
        }
        let mut seen = BTreeSet::new();
        for parameter in function.parameters.iter().chain(&function.variadic) {
            let name = &parameter.name;
            if !is_identifier(name) {
                self.report(Rule::SchemaFunctionName, format!("named a parameter {name:?}"));
            } else if !seen.insert(name) {
                self.report(Rule::SchemaFunctionName, format!("named two parameters {name:?}"));
            }
        }
    }
}

/// An attribute whose type doesn't parse is left out, so if the resource has one of that name, the
/// defect is its identity's.
fn is_of_identity(defect: &Defect, schema: &ProviderSchema) -> bool {
    let [Step::Attribute(name)] = defect.path.0.as_slice() else { return false };
    let own = schema.types.get(&defect.subject).and_then(|it| it.block.attributes.get(name));
    defect.subject.kind == Kind::Resource
        && matches!(defect.kind, DefectKind::TypeUnparsable(_))
        && own.is_some()
}

fn is_identifier(name: &str) -> bool {
    let mut characters = name.chars();
    characters.next().is_some_and(|first| first.is_alphabetic() || first == '_')
        && characters.all(|next| next.is_alphanumeric() || matches!(next, '_' | '-'))
}
