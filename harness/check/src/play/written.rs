//! The secrets that the user wrote down, which are known before anything is played.

use std::cell::RefCell;
use std::collections::HashMap;

use cty::Value;

use super::files::{locate_file, read_small_file};
use super::secret_places::SecretPlaces;
use super::secrets::Secrets;
use super::stage::Stage;
use super::terms::Author;
use crate::api::Masker;
use crate::model::script::Script;
use crate::model::secrets::signs::MIN_LEARNT_LENGTH;
use crate::model::secrets::{Disguise, distinct_strings};
use crate::model::{Kind, MIN_DISTINCT_LENGTH, Redactor, Subject};
use crate::scenario::{
    self, Config, Constant, Expr, ExprKind, Known, ProviderBlock, Scenario, SecretSearch,
    SourceError, Span, Step, Written,
};

/// Tells the redactor of them, and of the files that they come from.
pub fn written_secrets<'s>(
    stage: &Stage,
    scenario: &'s Scenario,
    whole_providers: bool,
    redactor: &mut Redactor,
) -> Vec<Written<'s>> {
    let shared = RefCell::new(redactor);
    let read = |path: &str| {
        let bytes = read_users_file(stage, &scenario.span, path)?;
        shared.borrow_mut().add(&String::from_utf8_lossy(&bytes));
        Ok(bytes)
    };
    let schemas = |subject: &Subject| {
        let mut providers = stage.providers.iter();
        let schema = match subject.kind {
            Kind::Provider => &providers.find(|it| it.answers_to(&subject.name))?.schema.provider,
            _ => providers.find_map(|it| it.schema.types.get(subject))?,
        };
        Some(&*schema.block)
    };
    let found =
        SecretSearch { schemas: &schemas, read: &read, whole_providers }.in_scenario(scenario);
    for Written { expr, value, .. } in &found {
        // What is short may be glue in a template, or a switch. Where a schema marks it, it is
        // learnt when it is played.
        let least = if expr.span.0.is_some() { MIN_LEARNT_LENGTH } else { MIN_DISTINCT_LENGTH };
        value.walk(&mut |_, part| {
            let number = part.as_number().map(ToString::to_string);
            let text = part.as_str().or(number.as_deref()).filter(|text| text.len() >= least);
            text.into_iter().for_each(|text| shared.borrow_mut().add(text));
            shared.borrow_mut().add_keys(part);
        });
    }
    found
}

/// Those of the settings' provider blocks, as the scenario at this place would read them.
pub(super) fn learn_from_settings(stage: &Stage, scenario: &Span, redactor: &mut Redactor) {
    let providers = stage.blocks.iter().map(|(block, _)| block.clone()).collect();
    let steps = vec![Step::default()];
    let holder = Scenario { providers, steps, span: scenario.clone(), ..Scenario::default() };
    written_secrets(stage, &holder, false, redactor);
    learn_from_texts(stage, &holder, redactor);
}

/// Visits the value of each expression that a user wrote, and of each one inside those.
fn visit_values(
    stage: &Stage,
    scenario: &Span,
    block: &ProviderBlock,
    mut visit: impl FnMut(&Value),
) {
    let (config, read) = (Config::default(), |path: &str| read_users_file(stage, scenario, path));
    let known = Known::new(&config, &read);
    block.body.clone().visit_exprs_mut(&mut |expr| {
        expr.span.0.as_ref().and_then(|_| known.value(expr)).iter().for_each(&mut visit);
    });
}

fn read_users_file(stage: &Stage, scenario: &Span, path: &str) -> Result<Vec<u8>, String> {
    read_small_file(&locate_file(stage, scenario, path).ok_or("there is no such file")?)
}

/// A value such as `Bearer TOKEN` is a credential under any name.
pub(super) fn learn_from_texts(stage: &Stage, scenario: &Scenario, redactor: &mut Redactor) {
    for block in &scenario.providers {
        visit_values(stage, &scenario.span, block, |value| {
            value.walk(&mut |_, part| {
                part.as_str().into_iter().for_each(|it| redactor.learn_from_setting(it))
            });
        });
    }
}

/// For the requests of a recording that we made unasked, which has no value of the settings' provider blocks.
pub fn masker_for_made_up(stage: &Stage, mut redactor: Redactor) -> Masker {
    for (block, _) in stage.blocks.iter().filter(|(_, author)| *author == Author::User) {
        visit_values(stage, &Span::default(), block, |value| {
            distinct_strings(value, &mut |text| redactor.add(text.trim_end_matches('/')));
        });
    }
    Masker { redactor }
}

/// For the requests that this script answers.
pub fn masker_for(stage: &Stage, script: Option<&Script>) -> Masker {
    let redactor = stage.redactor.clone();
    match script.is_some_and(|it| it.is_made_up) {
        true => masker_for_made_up(stage, redactor),
        false => Masker { redactor },
    }
}

/// Checks the user's provider blocks, and makes their sensitive values secrets of the run.
pub fn learn_secrets_of_blocks(stage: &mut Stage) -> Result<(), SourceError> {
    let mut secrets = Secrets::new(stage.redactor.clone());
    learn_from_settings(stage, &Span::default(), &mut secrets.redactor);
    for (block, _) in &stage.blocks {
        let provider = stage.provider_named(&block.name.name, &block.body.span)?;
        let schema = &provider.schema.provider.block;
        // A block that calls `file()` is decoded when it is used, and its secrets learnt then.
        if let Ok(value) = scenario::decode(&block.body, schema, &Constant) {
            secrets.learn(&provider.subject(), schema, &value, Author::User);
        }
    }
    stage.redactor = secrets.redactor;
    Ok(())
}

/// Puts stand-ins first where secrets are written, and then wherever else a known one stands.
/// `elsewhere` has what is a secret only by its use outside this scenario.
pub fn mask_expressions(
    stage: &Stage,
    scenario: &mut Scenario,
    elsewhere: &SecretPlaces,
    whole_providers: bool,
    disguise: &mut Disguise<'_>,
) {
    let written = written_secrets(stage, scenario, whole_providers, &mut Redactor::default());
    let mut secrets: HashMap<*const Expr, Value> =
        written.into_iter().map(|it| (it.expr as *const Expr, it.value)).collect();
    scenario.visit_exprs_mut(&mut |expr| {
        expr.picked_keys_mut().into_iter().for_each(|key| *key = disguise.key(key).into());
        let secret = secrets.remove(&(expr as *const Expr));
        let masked = match (secret.as_ref().or(elsewhere.at(&expr.span)), &expr.kind) {
            (Some(secret), _) => disguise.secret_value(secret),
            (None, ExprKind::Literal(value)) => disguise.value(value),
            (None, _) => return,
        };
        expr.kind = ExprKind::Literal(masked);
    });
}
