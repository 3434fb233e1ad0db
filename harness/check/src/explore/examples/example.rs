//! One sample, as a scenario and as seeds for its types.

use cty::Value;

use super::json_blocks::part_all_blocks;
use super::sample::{Authority, HOLE, Sample};
use super::{adapt, context, secrets};
use crate::explore::target::Seed;
use crate::model::{Kind, Subject};
use crate::play::Stage;
use crate::scenario::{
    Action, Address, Config, Declaration, Expr, ExprKind, FunctionCall, Module, Reference,
    Scenario, Step,
};
use crate::synth::Place;

pub struct Example<'s> {
    pub sample: &'s Sample,
    pub scenario: Scenario,
    /// Each thing that was made up or left out, with its place.
    pub remarks: Vec<String>,
}

/// A page on importing shows a block without arguments, for the state to go to.
pub(super) fn is_stub(stage: &Stage, module: &Module, object: &Declaration) -> bool {
    let Address { subject, .. } = &object.address;
    let needs_arguments =
        stage.providers[0].schema.types.get(subject).is_some_and(|schema| {
            Place::root(&schema.block).children().iter().any(Place::is_required)
        });
    let is_imported = module.imports.iter().any(|(to, _)| *to == object.address);
    subject.kind == Kind::Resource && object.body.is_empty() && (is_imported || needs_arguments)
}

/// A value that is all hole is made up as that of a variable without a default is.
fn open_hole(expr: &mut Expr) {
    let text = match &expr.kind {
        ExprKind::Variable(name) | ExprKind::Literal(Value::String(name)) => name.clone(),
        _ => return,
    };
    if text.strip_prefix(HOLE).is_some_and(|number| number.parse::<usize>().is_ok()) {
        expr.kind = Expr::path("var", &[&text]).kind;
    }
}

/// The calls of the provider's functions in outputs and locals.
fn calls<'c>(
    stage: &Stage,
    own: &'c Config,
    lender_of: &dyn Fn(&Reference) -> Option<&'c Config>,
) -> Vec<Step> {
    let (provider, mut found) = (&stage.providers[0], Vec::new());
    let mut note = |expr: &Expr| {
        let Some((name, arguments)) = expr.called() else { return };
        let [.., "provider", owner, name] = Vec::from_iter(name.split("::"))[..] else { return };
        let is_expanded = matches!(expr.kind, ExprKind::Call { expand_last: true, .. });
        if provider.answers_to(owner)
            && provider.schema.functions.contains_key(name)
            && !is_expanded
        {
            let mut config = Config::default();
            context::borrow(&mut config, expr.references(), own, lender_of);
            let call = FunctionCall {
                name: Some(name.into()),
                provider: None,
                arguments: arguments.to_vec(),
            };
            found.push(Step {
                action: Action::Call(call),
                config,
                span: expr.span.clone(),
                ..Step::default()
            });
        }
    };
    own.outputs.iter().chain(&own.locals).for_each(|it| it.value.visit(&mut note));
    found
}

impl<'s> Example<'s> {
    /// Gives nothing for one that asks nothing of the provider under test.
    pub fn of(stage: &Stage, sample: &'s Sample) -> Option<Self> {
        let (around, is_test) = (&*sample.neighbourhood, sample.authority == Authority::Test);
        let lender_of = |reference: &_| around.lender_of(reference).filter(|_| !is_test);
        let offered = &stage.providers[0].schema.types;
        let (mut steps, mut remarks) = (Vec::new(), Vec::new());
        for module in sample.modules() {
            let mut objects = module.config.objects.clone();
            objects.retain(|object| !is_stub(stage, module, object));
            let first = objects.iter().find(|it| offered.contains_key(&it.address.subject));
            let mut own = calls(stage, &module.config, &lender_of);
            if let Some(span) = first.map(|it| it.span.clone()) {
                let wanted = objects.iter().flat_map(Declaration::references).collect();
                let mut config = Config { objects, ..Config::default() };
                context::borrow(&mut config, wanted, &module.config, &lender_of);
                part_all_blocks(stage, &mut config.objects);
                own.insert(0, Step { config, span, ..Step::default() });
            }
            for mut step in own {
                if is_test {
                    step.visit_exprs_mut(&mut open_hole);
                }
                secrets::replace(stage, around, &mut step);
                let redactor = &secrets::of(stage, around).redactor;
                let adapted = adapt::adapt(stage, &around.folder, redactor, &mut step);
                remarks.extend(adapted.iter().flatten().filter(|_| !is_test).cloned());
                steps.extend(adapted.map(|_| step));
            }
        }
        let creates = steps.iter().find(|step| matches!(step.action, Action::Apply));
        let span = creates.map(|step| step.span.clone());
        steps.extend(span.map(|span| Step { action: Action::Destroy, span, ..Step::default() }));
        steps.first()?;
        let (name, api) = (format!("example {}", sample.name), stage.api.generated_script());
        let scenario = Scenario { name, generated: true, api, steps, ..Scenario::default() };
        Some(Self { sample, scenario, remarks })
    }

    /// What becomes of one of its objects, from step to step.
    pub fn seed(&self, address: &Address) -> Option<Seed> {
        let applies = self.scenario.steps.iter().filter(|it| matches!(it.action, Action::Apply));
        let objects = applies.flat_map(|step| &step.config.objects);
        let steps =
            Vec::from_iter(objects.filter(|it| it.address == *address).map(|it| it.body.clone()));
        (!steps.is_empty())
            .then(|| Seed { name: format!("{}, {}", self.scenario.name, address.name), steps })
    }

    /// The types and functions that it plays.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.scenario.steps.iter().flat_map(|step| {
            let called =
                if let Action::Call(call) = &step.action { call.name.clone() } else { None };
            let objects = step.config.objects.iter().map(|it| it.address.subject.clone());
            objects.chain(called.map(|name| Subject::new(Kind::Function, name)))
        })
    }
}
