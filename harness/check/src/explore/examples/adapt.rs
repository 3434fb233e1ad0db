//! Replaces what an example can't evaluate here by unknown or made-up values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cty::{Step, Text, Type, Value};

use super::sample::HOLE;
use crate::model::Redactor;
use crate::model::secrets::{Disguise, Likeness, signs};
use crate::play::{Stage, TERRAFORM_DATA, list_files, read_small_file};
use crate::scenario::{
    self, Action, Address, Argument, Body, BodyBlock, Config, Constant, Declaration, Expr,
    ExprKind, Reference, Scope, Span, evaluate,
};
use crate::synth::{Draft, Place, Synth, stock_private_key};

/// What is known before anything is played. Objects are unknown.
struct Known<'a> {
    folder: &'a Path,
    /// Knows the secrets of the folder, which a file may repeat.
    redactor: &'a Redactor,
    variables: BTreeMap<Text, Value>,
    locals: BTreeMap<Text, Value>,
    objects: BTreeSet<Address>,
    /// False while `for_each` is a made-up one, whose values have no useful shape.
    has_each_value: bool,
    remarks: Vec<String>,
}

impl Scope for Known<'_> {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        let unknown = Value::unknown(Type::Dynamic);
        let found = match reference {
            Reference::Variable(name) => self.variables.get(name).cloned(),
            Reference::Local(name) => self.locals.get(name).cloned(),
            Reference::Object(address) => self.objects.contains(address).then_some(unknown),
            Reference::CountIndex | Reference::EachKey => Some(unknown),
            Reference::EachValue => self.has_each_value.then_some(unknown),
            Reference::Path(_) => Some(Value::string(".")),
            Reference::Name(_) => None,
        };
        found.ok_or_else(|| format!("`{reference}` has no value here"))
    }

    fn planning(&self) -> bool {
        true
    }

    fn call_provider(&self, _: &str, _: &str, _: Vec<Value>) -> Result<Value, String> {
        Ok(Value::unknown(Type::Dynamic))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        // An example may name the author's own key files, which are not ours to send anywhere.
        if signs::is_secret_file(Path::new(path)) {
            return Err(format!("`{path}` is named like a file of secrets"));
        }
        Ok(disguise(self.redactor).bytes(&read_small_file(&self.beside(path)?)?))
    }

    fn list_files(&self, folder: &str, depth: usize) -> Result<Vec<String>, String> {
        list_files(&self.beside(folder)?, depth)
    }
}

pub(super) fn disguise(redactor: &Redactor) -> Disguise<'_> {
    Disguise::new(redactor, Likeness::Shaped, stock_private_key())
}

/// Gives a remark for each change, or nothing for a call whose arguments can't be known.
pub(super) fn adapt(
    stage: &Stage,
    folder: &Path,
    redactor: &Redactor,
    step: &mut scenario::Step,
) -> Option<Vec<String>> {
    let config = &mut step.config;
    let mut known = Known {
        folder,
        redactor,
        variables: BTreeMap::new(),
        locals: BTreeMap::new(),
        objects: BTreeSet::new(),
        has_each_value: true,
        remarks: Vec::new(),
    };
    config.objects.retain(|object| {
        let subject = &object.address.subject;
        let is_offered = subject.name.as_str() == TERRAFORM_DATA
            || stage.provider_of(subject, &object.span).is_ok();
        if !is_offered {
            known.remark(
                &object.span,
                format!("`{}` was left out: no provider of this run offers it", object.address),
            );
        }
        is_offered
    });
    known.objects = config.objects.iter().map(|object| object.address.clone()).collect();
    known.learn_values(config);
    for object in &mut config.objects {
        known.adapt_meta(object);
        if let Ok(provider) = stage.provider_of(&object.address.subject, &object.span) {
            let synth = Synth::new(&provider.schema.types[&object.address.subject].block);
            known.adapt_body(&synth, &synth.root, &mut object.body);
        } else {
            known.adapt_untyped(&mut object.body);
        }
    }
    if let Action::Call(call) = &mut step.action {
        for argument in &mut call.arguments {
            let value = known.evaluate(argument).ok().filter(Value::is_wholly_known)?;
            argument.kind = Expr::from(value).kind;
        }
        step.config = Config::default();
    }
    Some(known.remarks)
}

impl Known<'_> {
    fn beside(&self, path: &str) -> Result<PathBuf, String> {
        let is_beside = |file: &PathBuf| {
            self.folder.canonicalize().is_ok_and(|folder| file.starts_with(folder))
        };
        let file = self.folder.join(path).canonicalize().ok().filter(is_beside);
        file.ok_or_else(|| format!("`{path}` is not in the example's folder"))
    }

    fn remark(&mut self, span: &Span, text: String) {
        self.remarks.push(format!("{}: {text}", span.place().unwrap_or_default()));
    }

    /// Keeps the variables and locals that have a value.
    fn learn_values(&mut self, config: &mut Config) {
        config.variables.retain(|variable| {
            let default = variable.default.as_ref().filter(|_| !variable.sensitive);
            let value = default.and_then(|default| evaluate(default, &Constant).ok());
            let value = value.and_then(|value| {
                cty::convert(&value, variable.ty.as_ref().unwrap_or(&Type::Dynamic)).ok()
            });
            value.map(|value| self.variables.insert(variable.name.clone(), value)).is_some()
        });
        loop {
            let before = self.locals.len();
            for local in &config.locals {
                if let Some(Ok(value)) =
                    (!self.locals.contains_key(&local.name)).then(|| self.evaluate(&local.value))
                {
                    self.locals.insert(local.name.clone(), value);
                }
            }
            if self.locals.len() == before {
                break;
            }
        }
        config.locals.retain(|local| self.locals.contains_key(&local.name));
        for local in &mut config.locals {
            if let Some(value) =
                self.locals.get(&local.name).filter(|value| value.is_wholly_known())
            {
                local.value.kind = Expr::from(value.clone()).kind;
            }
        }
    }

    /// Core needs every reference declared, also one in a branch that isn't taken.
    fn evaluate(&self, expr: &Expr) -> Result<Value, String> {
        expr.references().iter().try_for_each(|(reference, _)| self.lookup(reference).map(drop))?;
        evaluate(expr, self).map_err(|error| error.message)
    }

    fn adapt_meta(&mut self, object: &mut Declaration) {
        let meta = &mut object.meta;
        // The example's own provider blocks hold credentials, real or not.
        meta.provider = None;
        meta.prevent_destroy = false;
        meta.preconditions.clear();
        meta.postconditions.clear();
        meta.depends_on.retain(|(address, _)| self.objects.contains(address));
        self.has_each_value = true;
        meta.replace_triggered_by.retain(|trigger| self.evaluate(trigger).is_ok());
        let one_key = Value::object([("key", Value::string("example"))]);
        for (name, expr, stand_in) in
            [("count", &mut meta.count, Value::int(1)), ("for_each", &mut meta.for_each, one_key)]
        {
            if let Some(expr) = expr
                .as_mut()
                .filter(|expr| !self.evaluate(expr).is_ok_and(|value| value.is_known()))
            {
                self.remark(
                    &expr.span,
                    format!("`{name}` has no value here, so there is one instance"),
                );
                self.has_each_value = false;
                *expr = stand_in.into();
            }
        }
    }

    fn adapt_untyped(&mut self, body: &mut Body) {
        for argument in
            body.arguments.iter_mut().filter(|argument| self.evaluate(&argument.value).is_err())
        {
            argument.value = Draft::text("example").unknown().to_expr();
        }
    }

    fn adapt_body(&mut self, synth: &Synth<'_>, place: &Place<'_>, body: &mut Body) {
        body.arguments.retain_mut(|argument| {
            let inner = place.child(&Step::Attribute(argument.name.clone()));
            match &inner {
                Some(inner) => self.adapt_argument(synth, inner, argument),
                None => self.remark(
                    &argument.span,
                    format!("`{}` was left out: it can't be set", argument.name),
                ),
            }
            inner.is_some()
        });
        body.blocks.retain_mut(|block| {
            let inner = place.child(&Step::Attribute(block.name.clone()));
            let Some(inner) = inner.filter(|_| self.can_expand(block)) else {
                self.remark(&block.span, format!("the block `{}` was left out", block.name));
                return false;
            };
            if block.dynamic.is_none() {
                self.adapt_body(synth, &inner.element().unwrap_or(inner), &mut block.body);
            }
            true
        });
    }

    fn can_expand(&self, block: &BodyBlock) -> bool {
        let references = || Body { blocks: vec![block.clone()], ..Body::default() }.references();
        block.dynamic.is_none()
            || references().iter().all(|(reference, _)| self.lookup(reference).is_ok())
    }

    fn adapt_argument(&mut self, synth: &Synth<'_>, place: &Place<'_>, argument: &mut Argument) {
        // Two holes of a test mostly stand for two values.
        let hole = argument.value.references().iter().find_map(|(reference, _)| match reference {
            Reference::Variable(name) => name.strip_prefix(HOLE)?.parse::<usize>().ok(),
            _ => None,
        });
        let made_up = || synth.typical(place, hole.unwrap_or(0) % 2);
        let evaluated = self.evaluate(&argument.value);
        let is_ours = place.sensitive || evaluated.is_err();
        let replacement = match evaluated {
            Ok(value) if place.sensitive && value.is_wholly_known() && !value.is_null() => {
                made_up()
            }
            // Folding makes a reproducer work without the example's files.
            Ok(value) if value.is_wholly_known() => {
                Draft::from_value(&self.with_absolute_paths(&value))
            }
            Ok(_) => return,
            Err(_) if self.adapt_parts(synth, place, &mut argument.value) => return,
            Err(why) => {
                let names_object = |(reference, _): &(Reference, Span)| {
                    matches!(reference, Reference::Object(_) | Reference::Name(_))
                };
                let is_unknown = argument.value.references().iter().any(names_object);
                let what = if is_unknown { "unknown in the plan and made up" } else { "made up" };
                self.remark(&argument.span, format!("`{}` is {what}: {why}", argument.name));
                if is_unknown { made_up().unknown() } else { made_up() }
            }
        };
        argument.value.kind = replacement.to_expr().kind;
        if is_ours {
            // With a place in a file it would count as the user's.
            argument.value.span = Span::default();
        }
    }

    /// One part that has no value here needn't cost the others theirs. Gives whether it has parts.
    fn adapt_parts(&mut self, synth: &Synth<'_>, place: &Place<'_>, whole: &mut Expr) -> bool {
        let name_of = |key: &Expr| Some(Text::from(key.as_literal()?.as_str()?));
        let step = if place.is_keyed() { Step::Key } else { Step::Attribute };
        let parts: Option<Vec<_>> = match &mut whole.kind {
            ExprKind::Tuple(items) => (0..)
                .zip(items)
                .map(|(at, it)| Some((place.child(&Step::Index(at))?, it)))
                .collect(),
            ExprKind::Object(entries) => entries
                .iter_mut()
                .map(|(key, it)| Some((place.child(&step(name_of(key)?))?, it)))
                .collect(),
            _ => None,
        };
        let Some(parts) = parts.filter(|_| !place.sensitive) else { return false };
        for (place, part) in parts {
            let mut argument =
                Argument { name: place.name.clone(), span: part.span.clone(), value: part.clone() };
            self.adapt_argument(synth, &place, &mut argument);
            *part = argument.value;
        }
        true
    }

    /// The provider runs in a scratch folder, where `${path.module}/file` would be missing.
    fn with_absolute_paths(&self, value: &Value) -> Value {
        value.transform(&mut |_, value| {
            let relative = value
                .as_str()
                .and_then(|text| text.strip_prefix("./"))
                .filter(|path| !path.is_empty());
            let file = relative.and_then(|path| self.folder.join(path).canonicalize().ok());
            file.map_or(value, |file| Value::string(&*file.to_string_lossy()))
        })
    }
}
