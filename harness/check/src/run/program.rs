//! Starts a provider's binary once, to learn what it offers.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cty::Text;

use super::error::RunError;
use super::findings;
use super::options::Options;
use crate::api::{Shapes, StandIn};
use crate::contract::{Rule, Violation};
use crate::model::call::{GetProviderSchema, GetResourceIdentitySchemas};
use crate::model::schema::ProviderSchema;
use crate::model::{Kind, Report, Rpc, Subject};
use crate::play::{Provider, Stage, violation_of};
use crate::plugin::{
    self, Connection, Failure, Launch, Launcher, Manner, Surroundings, Watch, source_address,
};

/// Core waits without end; the largest providers take a few seconds.
const SCHEMA_BUDGET: Duration = Duration::from_secs(120);

const PREFIX: &str = "terraform-provider-";

/// `random` for `terraform-provider-random_v3.9.0`.
pub fn name_in(path: &Path) -> Option<Text> {
    let file = path.file_name()?.to_str()?;
    file.strip_prefix(PREFIX)?
        .split(['_', '.'])
        .next()
        .filter(|name| !name.is_empty())
        .map(Text::from)
}

pub fn name_of(options: &Options) -> Text {
    let file =
        || options.provider.file_name().unwrap_or_default().to_string_lossy().as_ref().into();
    let specimen = options.specimen_faults.as_ref().map(|_| "specimen".into());
    specimen.or_else(|| name_in(&options.provider)).unwrap_or_else(file)
}

/// The prefix of the type names, for a binary whose own name doesn't tell.
fn name_from_types(schema: &ProviderSchema) -> Option<Text> {
    schema.types.keys().next()?.name.split('_').next().map(Text::from)
}

/// A failure that is the provider's fault also goes into the report.
pub fn load(
    stage: &Stage,
    name: Option<Text>,
    launcher: Arc<dyn Launcher>,
    report: &mut Report,
) -> Result<(Provider, u8), RunError> {
    let scratch = stage
        .sandbox
        .scratch()
        .map_err(|error| RunError::io("make a scratch folder in", &std::env::temp_dir(), &error))?;
    let stand_in = stage.authority.clone().map(StandIn::start).transpose();
    let stand_in = stand_in.map_err(|error| {
        RunError::new(
            format!("cannot start the stand-in API: {error}"),
            "it needs a port on 127.0.0.1",
        )
    })?;
    let subject = Subject::new(
        Kind::Provider,
        name.clone().unwrap_or_else(|| report.provider.name.as_str().into()),
    );
    let mut blame =
        |violation, rpc| report.findings.push(findings::without_scenario(&subject, violation, rpc));
    let Stage { sandbox, abort, .. } = stage;
    let (stand_in, manner) = (stand_in.as_ref(), Manner::default());
    let connection = launcher
        .start(Surroundings { sandbox, scratch: &scratch, stand_in, manner, trail: None, abort })
        .map_err(|error| {
            if stage.is_aborted() {
                return RunError::Interrupted;
            }
            if error.is_bad_handshake() {
                blame(Violation::new(Rule::BadHandshake, error.to_string()), None);
            }
            error.into()
        })?;
    let budget = SCHEMA_BUDGET + launcher.program().map(Launch::allowance).unwrap_or_default();
    let watch = Watch::new(budget, stage.timing.grace, &stage.abort);
    let fetched = plugin::call(&*connection, GetProviderSchema {}, &watch).result;
    let beyond_limits = || {
        Violation::new(Rule::SchemaMissing, "gave no schema within our limits on time and memory")
    };
    let violation = match fetched {
        Ok(reply) if !reply.has_errors() => {
            let mut schema = reply.body;
            add_identities(&*connection, &watch, &mut schema);
            let protocol = connection.protocol();
            stage.add_provider_cpu(connection.shutdown().cpu);
            let name = name.or_else(|| name_from_types(&schema)).unwrap_or(subject.name);
            let shared_attributes = schema.shared_attributes();
            let program = launcher.program().map(|it| &*it.program);
            let (shapes, address) = (Shapes::of(program).into(), source_address(program, &name));
            return Ok((
                Provider { name, address, launcher, schema, shared_attributes, shapes },
                protocol,
            ));
        }
        Ok(reply) => {
            let errors = reply.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
            Violation::new(
                Rule::SchemaMissing,
                errors.map(ToString::to_string).collect::<Vec<_>>().join("; "),
            )
        }
        Err(Failure::Aborted) => return Err(RunError::Interrupted),
        Err(Failure::LimitHit(_) | Failure::StopIgnored { .. }) => beyond_limits(),
        Err(failure) => violation_of(failure).map_or_else(beyond_limits, |(violation, crash)| {
            Violation { details: crash.iter().flat_map(findings::trace).collect(), ..violation }
        }),
    };
    let message = format!("provider `{}` gave no schema: {}", subject.name, violation.message);
    blame(violation, Some(Rpc::GetProviderSchema));
    Err(RunError::new(message, "nothing can be checked until GetProviderSchema works"))
}

/// Providers from before identities don't have the call, and core does without it.
fn add_identities(connection: &dyn Connection, watch: &Watch<'_>, schema: &mut ProviderSchema) {
    if let Ok(reply) = plugin::call(connection, GetResourceIdentitySchemas {}, watch).result {
        schema.identities = reply.body.items;
        schema.defects.extend(reply.body.defects);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_without_its_version() {
        let name = |file: &str| name_in(Path::new(file)).map(|name| name.to_string());
        assert_eq!(
            name("a/terraform-provider-google-beta_v1.2.3_x5").as_deref(),
            Some("google-beta")
        );
        assert_eq!(name("main"), None);
    }
}
