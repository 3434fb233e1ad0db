//! A finding's folder, and the command that replays it.

use std::path::Path;

use cty::Value;

use super::confirm::Confirmed;
use super::real_core::Trial;
use super::steps::{self, CliStep};
use super::{DEFAULT_OUT, Options, RunError};
use crate::gate::write_atomically;
use crate::model::{Excerpt, Finding, Level};
use crate::play::{Pool, Redactor, Stage, starting_state, write_samples};
use crate::scenario::{
    Action, Expr, ExprKind, Scenario, Source, Span, parse_scenarios, print_scenario,
};
use crate::synth::{SAMPLE_FILE, SAMPLE_FOLDER};

/// Blocks up to this long are shown whole.
const MAX_EXCERPT_LINES: usize = 14;

/// A longer scenario is left out of reports.
const MAX_TEXT_BYTES: usize = 64 << 10;

pub struct Writer<'a> {
    pub out: &'a Path,
    /// Replays a scenario, once that is added to it.
    pub command: &'a str,
    pub stage: &'a Stage,
    /// The real CLI that confirms findings.
    pub cli: Option<&'a Path>,
}

impl Writer<'_> {
    pub fn write(
        &self,
        pool: &Pool<'_>,
        confirmed: &Confirmed,
        finding: &mut Finding,
    ) -> Result<(), RunError> {
        let Self { out, command, stage, cli } = *self;
        let sighted = &confirmed.sighted;
        let folder = out.join(&finding.id);
        let file = folder.join("scenario.hcl");
        let scenario = portable(&sighted.scenario, &sighted.redactor);
        let text = print_scenario(&scenario);
        finding.excerpt = if sighted.is_ours {
            excerpt_of_generated(&file, &text, confirmed)
        } else {
            let excerpt = sighted.observation.span.excerpt();
            excerpt
                .map(|excerpt| Excerpt { text: sighted.redactor.redact(&excerpt.text), ..excerpt })
        };
        save(&file, &text)?;
        finding.reproducer = Some(folder.display().to_string());
        finding.replay = Some(format!("{command} --scenario {}", word(&file)));
        finding.scenario_text = Some(text).filter(|text| text.len() <= MAX_TEXT_BYTES);
        let providers = stage.blocks.iter().map(|(block, _)| block.clone()).collect();
        let shared =
            portable(&Scenario { providers, ..Scenario::default() }, &sighted.redactor).providers;
        // What an earlier run wrote for this id may have had more steps.
        _ = std::fs::remove_dir_all(folder.join("steps"));
        let Some(steps) = steps::of(&scenario, finding.reach, stage, &shared) else {
            return Ok(());
        };
        let state = starting_state(pool, &sighted.scenario);
        save_steps(&folder, &steps, state.as_deref())?;
        if let Some(cli) = cli.filter(|_| !finding.flaky) {
            let trial = Trial {
                stage,
                cli,
                steps: &steps,
                state: state.as_deref(),
                files: &Default::default(),
            };
            finding.confirmed =
                trial.confirms(finding).map_err(|error| RunError::io("run", cli, &error))?;
            if finding.confirmed == Some(false) {
                finding.level = Level::Warning;
            }
        }
        Ok(())
    }
}

fn save(file: &Path, text: &str) -> Result<(), RunError> {
    write_atomically(file, text.as_bytes()).map_err(|error| RunError::io("write", file, &error))
}

fn save_steps(folder: &Path, steps: &[CliStep], state: Option<&str>) -> Result<(), RunError> {
    for (number, step) in (1..).zip(steps) {
        save(&folder.join(format!("steps/{number}.tf")), &step.text)?;
    }
    state.map(|state| save(&folder.join("terraform.tfstate"), state)).transpose()?;
    let names_sample =
        |step: &CliStep| [SAMPLE_FILE, SAMPLE_FOLDER].iter().any(|name| step.text.contains(name));
    if steps.iter().any(names_sample) {
        write_samples(folder).map_err(|error| RunError::io("write to", folder, &error))?;
    }
    Ok(())
}

/// For a folder that this run made. One that the user named may be meant for a commit.
pub fn keep_out_of_git(out: &Path) -> Result<(), RunError> {
    if !out.ends_with(DEFAULT_OUT) || !out.is_dir() {
        return Ok(());
    }
    save(&out.join(".gitignore"), "*\n")
}

/// The scenario without its secrets, and with paths that hold in another folder.
fn portable(scenario: &Scenario, redactor: &Redactor) -> Scenario {
    let mut scenario = scenario.clone();
    scenario.visit_exprs_mut(&mut |expr: &mut Expr| {
        let ExprKind::Literal(literal) = &mut expr.kind else { return };
        *literal = literal.transform(&mut |_, value| match &value {
            Value::String(text) => Value::string(redactor.redact(text)),
            Value::Number(number) if redactor.hides(&number.to_string()) => Value::int(0),
            _ => value,
        });
    });
    for step in &mut scenario.steps {
        if let Action::StateFile(path) = &mut step.action {
            *path = std::path::absolute(&*path).unwrap_or_else(|_| path.clone());
        }
    }
    scenario
}

/// The failing step as the reproducer has it, pointing at the attribute if one is to blame.
fn excerpt_of_generated(
    file: &Path,
    text: &str,
    Confirmed { sighted, .. }: &Confirmed,
) -> Option<Excerpt> {
    let printed = parse_scenarios(&Source::new(file, text)).ok()?.pop()?;
    let step = printed.steps.get(sighted.observation.step).or(printed.steps.last())?;
    let steps = printed.steps.iter().take(sighted.observation.step + 1).rev();
    let object = steps
        .flat_map(|step| step.config.objects.iter().rev())
        .find(|object| object.address.subject == sighted.observation.subject);
    let is_damaged = sighted.observation.reach != crate::model::Reach::Config;
    let given =
        printed.steps.iter().find(|step| is_damaged && matches!(step.action, Action::State(_)));
    let line_of = |span: &Span| span.position().map(|(line, _)| line);
    let (first_line, line) = match (given, object, printed.providers.first()) {
        (Some(given), ..) => (line_of(&given.span)?, None),
        (_, Some(object), _) => (
            line_of(&object.span)?,
            sighted.path.as_ref().and_then(|path| line_of(&object.body.span_of(path))),
        ),
        (.., Some(block)) => (
            line_of(&block.body.span)?,
            sighted.path.as_ref().and_then(|path| line_of(&block.body.span_of(path))),
        ),
        _ => (line_of(&step.span)?, None),
    };
    let line = line.unwrap_or(first_line).max(first_line);
    let lines: Vec<&str> = text.lines().collect();
    let indent = |text: &str| text.len() - text.trim_start().len();
    let opening = *lines.get(first_line - 1)?;
    let closes = |text: &&str| indent(text) == indent(opening) && text.ends_with('}');
    let length = lines[first_line - 1..].iter().position(closes)? + 1;
    let skipped = (line - first_line + 3).saturating_sub(MAX_EXCERPT_LINES);
    let shown: Vec<&str> = lines
        .into_iter()
        .skip(first_line - 1)
        .take(length)
        .skip(skipped)
        .take(MAX_EXCERPT_LINES)
        .collect();
    Some(Excerpt {
        file: file.display().to_string(),
        first_line: first_line + skipped,
        text: shown.join("\n"),
        line,
    })
}

/// As a shell reads it.
fn word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+@".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The run's command line, as far as a replay needs it.
pub fn command(options: &Options) -> String {
    let provider =
        if options.specimen_faults.is_some() { "demo".to_owned() } else { word(&options.provider) };
    let mut words = vec!["provider-check".to_owned(), provider];
    words.extend(options.with.iter().map(|path| format!("--with {}", word(path))));
    words.extend(options.against.iter().map(|path| format!("--against {}", word(path))));
    words.extend(options.config.iter().map(|path| format!("--config {}", word(path))));
    words.extend(
        options
            .readable
            .iter()
            .chain(&options.examples)
            .map(|path| format!("--allow-read {}", word(path))),
    );
    words.extend(options.allowed_ports.iter().map(|port| format!("--allow-port {port}")));
    words.extend(options.live.then(|| "--live".to_owned()));
    words.join(" ")
}
