//! `--changed`: finds the types that are as they were in the old release.

use std::collections::{BTreeMap, BTreeSet};

use super::options::Options;
use crate::explore::{Target, entered};
use crate::model::schema::ProviderSchema;
use crate::model::{Kind, Subject};
use crate::play::Stage;
use crate::plugin::{Revision, Users};

const MOST_NAMED: usize = 8;

/// The types to leave out, and notes on why the others are played.
pub fn unchanged(options: &Options, stage: &Stage) -> (BTreeSet<Subject>, Vec<String>) {
    let reasons = match reasons(options, stage) {
        Ok(reasons) => reasons,
        Err(why) => {
            return (BTreeSet::new(), vec![format!("`--changed` left nothing out, since {why}.")]);
        }
    };
    let mut by_reason = BTreeMap::<_, BTreeSet<_>>::new();
    reasons
        .into_iter()
        .for_each(|(subject, reason)| _ = by_reason.entry(reason).or_default().insert(subject));
    let unchanged = by_reason.remove(&None).unwrap_or_default();
    let count = unchanged.iter().filter(|it| it.kind != Kind::Provider).count();
    let left_out = format!(
        "`--changed` left out {count} types, whose schemas and code are as in {}. The JSON report lists them.",
        options.old_release_name
    );
    let played = by_reason.iter().filter_map(|(reason, all)| {
        let names = Vec::from_iter(all.iter().take(MOST_NAMED).map(ToString::to_string)).join(", ");
        let more = all.len().checked_sub(MOST_NAMED + 1).map(|it| format!(" and {} more", it + 1));
        Some(format!("Played, since {}: {names}{}.", reason.as_ref()?, more.unwrap_or_default()))
    });
    (unchanged, [left_out].into_iter().chain(played).collect())
}

fn has_same_schema(old: &ProviderSchema, new: &ProviderSchema, subject: &Subject) -> bool {
    let name = &subject.name;
    match subject.kind {
        Kind::Provider => {
            (&old.provider, &old.provider_meta, old.capabilities)
                == (&new.provider, &new.provider_meta, new.capabilities)
        }
        Kind::Function => old.functions.get(name) == new.functions.get(name),
        _ => {
            old.types.get(subject) == new.types.get(subject)
                && old.identities.get(name) == new.identities.get(name)
        }
    }
}

/// For each type, why it is played. Fails with why all are.
fn reasons(options: &Options, stage: &Stage) -> Result<BTreeMap<Subject, Option<String>>, String> {
    let provider = &stage.providers[0];
    let (old, old_program) =
        stage.old.as_ref().zip(options.against.as_ref()).ok_or("there is no old release")?;
    let is_same =
        |subject: &Subject| has_same_schema(&old.providers[0].schema, &provider.schema, subject);
    is_same(&provider.subject()).then_some(()).ok_or("the provider's own schema has changed")?;
    let revision = Revision::between(old_program, &options.provider)?;
    let users = match revision.is_empty() {
        true => None,
        false => {
            let entered = revision
                .breakpoints()
                .filter(|_| stage.unconfigured.is_none())
                .and_then(|it| entered(stage, it));
            Some(
                entered
                    .and_then(|it| Users::of(&revision, &it))
                    .ok_or("the provider could not be traced, to tell its types' code apart")?,
            )
        }
    };
    let reason = |subject: &Subject| match &users {
        _ if !is_same(subject) => Some("their schemas are new or have changed".to_owned()),
        Some(Users::Some { changed, unchanged })
            if subject.kind != Kind::Provider && !unchanged.contains(subject) =>
        {
            Some(changed.get(subject).map_or("their code could not be told".to_owned(), |it| {
                format!("`{it}` has changed")
            }))
        }
        _ => None,
    };
    if let Some(Users::All(cause)) = &users {
        return Err(format!("`{cause}` has changed, and any type may use that"));
    }
    let all = Target::all(&provider.name, &provider.schema);
    Ok(all.into_iter().map(|it| (it.subject.clone(), reason(&it.subject))).collect())
}
