//! A scenario as ordinary configurations, to be applied in turn with the real CLI.

use std::collections::BTreeSet;
use std::fmt::Write;

use cty::{Text, Value};

use crate::model::schema::Block;
use crate::model::script::{STAND_IN_URL, Script};
use crate::model::{Kind, Reach};
use crate::play::{Stage, TERRAFORM_DATA};
use crate::scenario::{
    Access, Action, Argument, Config, Expr, ExprKind, Instance, InstanceKey, ProviderBlock,
    Reference, Scenario, Step, Variable, print_config, print_expr, print_provider,
};

const WARNING: &str = "\
# Made by provider-check. Never run this with real credentials: it creates, changes and
# destroys whatever it names.
";

/// The name of a block that is there only to make core start and configure the provider.
const ANCHOR: &str = "makes_core_use_the_provider";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Validate,
    Plan,
    Apply,
}

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Plan => "plan",
            Self::Apply => "apply",
        }
    }
}

pub struct CliStep {
    pub text: String,
    pub command: Command,
    pub refresh: bool,
    pub api: Option<Script>,
    /// It takes an interrupt, another binary or the simulator, which `--confirm-with` doesn't bring.
    pub is_manual: bool,
    /// What we played and the command leaves out, so that its success refutes nothing.
    pub leaves_out: Option<&'static str>,
}

/// Gives nothing for a scenario that no configuration can express. Its leading `state` steps
/// are left to a state file. `shared` are the provider blocks from outside the scenario.
pub fn of(
    scenario: &Scenario,
    reach: Reach,
    stage: &Stage,
    shared: &[ProviderBlock],
) -> Option<Vec<CliStep>> {
    if reach > Reach::Api {
        return None;
    }
    let (mut scenario, mut shared) = (scenario.clone(), shared.to_vec());
    scenario.visit_exprs_mut(&mut spell_out_api_url);
    shared.iter_mut().for_each(|block| block.body.visit_exprs_mut(&mut spell_out_api_url));
    let is_given = |step: &&Step| matches!(step.action, Action::State(_) | Action::StateFile(_));
    let steps: Vec<_> = scenario
        .steps
        .iter()
        .skip_while(is_given)
        .filter(|step| !matches!(step.action, Action::Restart))
        .collect();
    let mut written = Vec::new();
    let mut last = Config::default();
    for (number, step) in (1..).zip(&steps) {
        let (mut config, command, extra) = translate(step, &last, stage)?;
        if config.objects.iter().any(|object| {
            matches!(object.address.subject.kind, Kind::List | Kind::Action | Kind::StateStore)
        }) {
            return None;
        }
        // A script answers in turn, and the CLI asks more often than we do.
        let is_scripted =
            scenario.has_replies() || stage.api.shared.as_ref().is_some_and(Script::has_answers);
        let leaves_out = left_out(&scenario, step, &last, number == steps.len())
            .or(is_scripted.then_some("surely get the same replies"));
        last = config.clone();
        let mut providers: Vec<ProviderBlock> = scenario
            .providers
            .iter()
            .filter(|own| !own.body.is_empty() || own.name.alias.is_some())
            .cloned()
            .collect();
        let is_hidden = |block: &&ProviderBlock| providers.iter().any(|own| own.name == block.name);
        providers
            .extend(shared.iter().filter(|block| !is_hidden(block)).cloned().collect::<Vec<_>>());
        declare_variables(&mut config, &providers, step, &scenario);
        let gate = format!("unknown_in_step_{number}");
        let mut has_unknowns = false;
        let mut hide = |expr: &mut Expr| has_unknowns |= hide_behind(&gate, expr);
        config.visit_exprs_mut(&mut hide);
        providers.iter_mut().for_each(|block| block.body.visit_exprs_mut(&mut hide));
        let mut text = header(step, command, stage, &provider_meta(&mut config, stage));
        let outputs = std::mem::take(&mut config.outputs);
        let mut parts: Vec<String> = providers.iter().map(print_provider).collect();
        parts.extend(has_unknowns.then(|| {
            format!("# Its output is unknown in the plan, and so is what is picked by it.\nresource \"{TERRAFORM_DATA}\" \"{gate}\" {{\n  input = 0\n}}\n")
        }));
        parts.extend([print_config(&config), extra]);
        if config.objects.is_empty() && outputs.is_empty() && number == 1 {
            parts.extend(anchor(stage));
        }
        parts.extend(outputs.iter().map(|output| output_block(&output.name, &output.value)));
        parts.iter().filter(|part| !part.is_empty()).for_each(|part| _ = write!(text, "\n{part}"));
        let is_manual =
            step.interrupt.is_some() || step.on_old_release || scenario.dialect().is_some();
        let refresh = step.refresh.unwrap_or(true);
        written.push(CliStep {
            text,
            command,
            refresh,
            api: step.api.clone(),
            is_manual,
            leaves_out,
        });
    }
    if written.is_empty() {
        let text = header(&Step::default(), Command::Validate, stage, "") + "\n";
        let text = text + &anchor(stage).unwrap_or_default();
        written.push(CliStep {
            text,
            command: Command::Validate,
            refresh: true,
            api: None,
            is_manual: false,
            leaves_out: None,
        });
    }
    Some(written)
}

/// `api_url()` is ours alone.
fn spell_out_api_url(expr: &mut Expr) {
    if is_call_of("api_url", expr) {
        expr.kind = ExprKind::Literal(Value::string(STAND_IN_URL));
    }
}

fn is_call_of(function: &str, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call { name, .. } if name.trim_start_matches("core::") == function)
}

fn left_out(
    scenario: &Scenario,
    step: &Step,
    last: &Config,
    is_last: bool,
) -> Option<&'static str> {
    let has_resource = || last.objects.iter().any(|it| it.address.subject.kind == Kind::Resource);
    match &step.action {
        _ if scenario.deferral => Some("allow deferrals"),
        Action::Import(import) if import.id.is_some() => Some("save what they import"),
        Action::Refresh if !has_resource() => Some("declare what they refresh"),
        Action::Refresh if !is_last => Some("save what they refresh"),
        _ => None,
    }
}

/// Declares each variable that the step uses. One without a default stays so, and the CLI asks
/// for its value, unless nothing uses it.
fn declare_variables(
    config: &mut Config,
    providers: &[ProviderBlock],
    step: &Step,
    scenario: &Scenario,
) {
    let mut references: Vec<_> = providers.iter().flat_map(|it| it.body.references()).collect();
    config.visit_exprs_mut(&mut |expr| references.extend(expr.references()));
    if let Action::Import(import) = &step.action {
        references.extend(import.id.iter().flat_map(Expr::references));
    }
    let used: BTreeSet<Text> = references
        .into_iter()
        .filter_map(|(reference, _)| match reference {
            Reference::Variable(name) => Some(name),
            _ => None,
        })
        .collect();
    config.variables.retain(|it| it.default.is_some() || used.contains(&it.name));
    for name in used {
        if config.variables.iter().all(|declared| declared.name != name) {
            let steps = std::iter::once(step).chain(&scenario.steps);
            let elsewhere = steps.flat_map(|it| &it.config.variables).find(|it| it.name == name);
            let bare = Variable { name, ty: None, default: None, sensitive: false };
            config.variables.push(elsewhere.cloned().unwrap_or(bare));
        }
    }
}

/// A block without instances, of the type that asks for least. Core ignores an unused provider.
fn anchor(stage: &Stage) -> Option<String> {
    let types = stage.providers[0].schema.types.iter();
    let candidates = types.filter_map(|(subject, schema)| {
        let keyword = match subject.kind {
            Kind::Resource => "resource",
            Kind::Data => "data",
            _ => return None,
        };
        Some((keyword, &subject.name, &schema.block))
    });
    let (keyword, name, block) = candidates.min_by_key(|(.., block)| {
        let needs_blocks = block.blocks.values().any(|nested| nested.min_items > 0);
        (needs_blocks, required(block).count(), block.attributes.len())
    })?;
    let mut text = format!("{keyword} \"{name}\" \"{ANCHOR}\" {{\n  count = 0\n");
    for name in required(block) {
        _ = writeln!(text, "  {name} = {TERRAFORM_DATA}.{ANCHOR}.output");
    }
    text.push_str("}\n");
    if required(block).next().is_some() {
        _ = writeln!(text, "\nresource \"{TERRAFORM_DATA}\" \"{ANCHOR}\" {{}}");
    }
    Some(text)
}

fn required(block: &Block) -> impl Iterator<Item = &Text> {
    block.attributes.iter().filter(|(_, attribute)| attribute.required).map(|(name, _)| name)
}

fn header(step: &Step, command: Command, stage: &Stage, meta: &str) -> String {
    let flag = if step.refresh == Some(false) { " -refresh=false" } else { "" };
    let mut text =
        format!("{WARNING}#\n# Copy it over main.tf, and run: tofu {}{flag}\n", command.name());
    text.push_str("# Terraform takes the same command.\n");
    if step.on_old_release {
        text.push_str("# Use the old release of the provider for this step.\n");
    }
    if let Some(interrupt) = step.interrupt {
        let which =
            if interrupt.nth > 1 { format!("call {} of ", interrupt.nth) } else { String::new() };
        _ = writeln!(text, "# Press Ctrl-C once while {which}{} runs.", interrupt.during);
    }
    text.push_str("\nterraform {\n  required_providers {\n");
    for provider in &stage.providers {
        _ = writeln!(text, "    {} = {{ source = \"{}\" }}", provider.name, provider.address);
    }
    text + "  }\n" + &textwrap::indent(meta, "  ") + "}\n"
}

/// Takes out the `provider_meta` blocks, which core wants in the `terraform` block.
fn provider_meta(config: &mut Config, stage: &Stage) -> String {
    let blocks = std::mem::take(&mut config.provider_meta);
    let takers = stage.providers.iter().filter(|provider| provider.schema.provider_meta.is_some());
    let taken = takers.filter_map(|provider| {
        let (_, body) = blocks.iter().find(|(name, _)| provider.takes_meta_of(name))?;
        Some((provider.name.clone(), body.clone()))
    });
    print_config(&Config { provider_meta: taken.collect(), ..Config::default() })
}

fn output_block(name: &str, value: &Expr) -> String {
    format!("output \"{name}\" {{\n  value     = {}\n  sensitive = true\n}}\n", print_expr(value))
}

/// Turns `unknown(v)` into `[v][terraform_data.gate.output]`.
fn hide_behind(gate: &str, expr: &mut Expr) -> bool {
    if !is_call_of("unknown", expr) {
        return false;
    }
    let ExprKind::Call { arguments, .. } = &mut expr.kind else { return false };
    let choices = Box::new(ExprKind::Tuple(std::mem::take(arguments)).into());
    expr.kind = ExprKind::Traversal(
        choices,
        vec![Access::Index(Expr::path(TERRAFORM_DATA, &[gate, "output"]))],
    );
    true
}

/// The step's configuration, the command to run on it, and blocks that only core has.
fn translate(step: &Step, last: &Config, stage: &Stage) -> Option<(Config, Command, String)> {
    let mut config = step.config.clone();
    let (command, extra) = match &step.action {
        Action::Validate => (Command::Validate, String::new()),
        Action::Plan => (Command::Plan, String::new()),
        Action::Apply => (Command::Apply, String::new()),
        Action::Destroy => {
            config.objects.clear();
            (Command::Apply, String::new())
        }
        Action::Refresh => {
            // Its own variables and locals are all that a first step has for the provider blocks.
            if !last.objects.is_empty() {
                config = last.clone();
            }
            (Command::Plan, String::new())
        }
        Action::Move(moved) => {
            let (from, to) = (moved.from.as_ref()?, moved.to.as_ref()?);
            (Command::Apply, format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n"))
        }
        Action::Import(import)
            if import.identity.is_some() || import.by_identity || import.generate_config =>
        {
            return None;
        }
        Action::Import(import) => {
            let only =
                config.objects.iter().rfind(|object| object.address.subject.kind == Kind::Resource);
            let only = only
                .map(|object| Instance { address: object.address.clone(), key: InstanceKey::None });
            let mut to = import.to.clone().or(only)?;
            let id = import.id.as_ref().map_or_else(|| format!("{to}.id"), print_expr);
            if last.objects.iter().any(|object| object.address == to.address) {
                // The object is in the state already, so it is imported into a twin.
                let mut twin =
                    config.objects.iter().find(|object| object.address == to.address)?.clone();
                to.address.name = "imported".into();
                twin.address = to.address.clone();
                config.objects.push(twin);
            }
            (Command::Plan, format!("import {{\n  to = {to}\n  id = {id}\n}}\n"))
        }
        Action::Call(call) => {
            let provider =
                call.provider.as_ref().map_or(&stage.providers[0].name, |named| &named.name);
            let value = Expr::call(
                &format!("provider::{provider}::{}", call.name.as_ref()?),
                call.arguments.clone(),
            );
            // Terraform compares the results of equal calls, and evaluates a known output only once.
            let output = |name: &str| Argument {
                name: name.into(),
                span: Default::default(),
                value: value.clone(),
            };
            config.outputs.extend(["result", "result_again"].map(output));
            (Command::Apply, String::new())
        }
        Action::Restart | Action::State(_) | Action::StateFile(_) | Action::Rpc(_) => return None,
    };
    Some((config, command, extra))
}
