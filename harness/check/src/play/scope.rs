//! What the expressions of one instance can refer to.

use cty::{Text, Type, Value};

use super::error::{Flow, Halt, PlayError};
use super::event::Event;
use super::files::{list_for_scenario, read_for_scenario};
use super::phase::{Moment, Phase};
use super::terms::Author;
use super::{function, requests};
use crate::model::Subject;
use crate::model::schema::Block;
use crate::scenario::{
    self, Body, Config, Constant, Declaration, Expr, Instance, InstanceKey, Origin, Reference,
    Scope, SourceError,
};

#[derive(Clone)]
pub(super) struct Slot<'a> {
    pub phase: &'a Phase<'a>,
    pub key: InstanceKey,
    pub each_value: Option<Value>,
    /// `self`, `result` or `reply`, where there is one.
    pub named: Option<(&'static str, Value)>,
}

impl<'a> Slot<'a> {
    pub fn root(phase: &'a Phase<'a>) -> Self {
        Self { phase, key: InstanceKey::None, each_value: None, named: None }
    }

    pub fn with(&self, name: &'static str, value: Value) -> Self {
        Self { named: Some((name, value)), ..self.clone() }
    }

    pub fn instance(&self, declaration: &Declaration) -> Instance {
        Instance { address: declaration.address.clone(), key: self.key.clone() }
    }

    fn halt(&self, error: SourceError) -> Halt {
        self.phase.known().function_halt.take().unwrap_or_else(|| error.into())
    }

    pub fn evaluate(&self, expr: &Expr) -> Flow<Value> {
        scenario::evaluate(expr, self).map_err(|error| self.halt(error))
    }

    pub fn evaluate_as(&self, expr: &Expr, ty: &Type) -> Flow<Value> {
        cty::convert(&self.evaluate(expr)?, ty)
            .map_err(|error| SourceError::new(error.to_string(), &expr.span).into())
    }

    pub fn evaluate_text(&self, expr: &Expr) -> Flow<Text> {
        match self.evaluate_as(expr, &Type::String)? {
            Value::String(text) => Ok(text),
            _ => Err(SourceError::new("a known string is required", &expr.span).into()),
        }
    }

    /// Gives the configuration value, and learns its secrets.
    pub fn decode(
        &self,
        subject: &Subject,
        body: &Body,
        block: &Block,
        author: Author,
    ) -> Flow<Value> {
        let value = scenario::decode(body, block, self).map_err(|error| self.halt(error))?;
        self.phase.player.recorder.secrets().learn(subject, block, &value, author);
        Ok(value)
    }

    pub fn config_of(&self, declaration: &Declaration) -> Flow<Value> {
        let block = self.phase.block_of(declaration)?;
        let (player, subject) = (self.phase.player, &declaration.address.subject);
        let config = self.decode(subject, &declaration.body, block, player.terms.author)?;
        player.recorder.record(Event::Config(subject.clone(), config.clone()));
        let names = player.memory.fresh_names.as_ref();
        Ok(names.map(|names| names.rename(subject, &config)).unwrap_or(config))
    }

    /// Checks `precondition` or `postcondition` blocks. One that is still unknown holds.
    pub fn check(&self, conditions: &[(Expr, Expr)]) -> Flow {
        for (condition, message) in conditions {
            if self.evaluate_as(condition, &Type::Bool)?.as_bool() == Some(false) {
                let message = format!("condition failed: {}", self.evaluate_text(message)?);
                return Err(SourceError::new(message, &condition.span).into());
            }
        }
        Ok(())
    }

    fn variable(&self, name: &str) -> Result<Value, String> {
        let variables = &self.phase.config.variables;
        let variable = variables.iter().find(|variable| variable.name.as_str() == name);
        let variable = variable.ok_or_else(|| format!("`var.{name}` is not declared"))?;
        let ty = variable.ty.clone().unwrap_or(Type::Dynamic);
        let default = variable.default.as_ref();
        let default = default.ok_or_else(|| format!("`var.{name}` needs a `default`"))?;
        let value = scenario::evaluate(default, &Constant).map_err(|error| error.message)?;
        let value = cty::convert(&value, &ty).map_err(|error| format!("`var.{name}`: {error}"))?;
        if variable.sensitive {
            self.phase.player.recorder.secrets().redactor.add_value(&value);
        }
        // Core validates without the variables' values, defaults included.
        Ok(if self.phase.moment == Moment::Validate {
            Value::unknown(Type::Dynamic)
        } else {
            value
        })
    }

    fn local(&self, name: &Text) -> Result<Value, String> {
        if let Some(value) = self.phase.known().locals.get(name) {
            return Ok(value.clone());
        }
        let local = self.phase.config.locals.iter().find(|local| local.name == *name);
        let local = local.ok_or_else(|| format!("`local.{name}` is not declared"))?;
        let value = scenario::evaluate(&local.value, &Slot::root(self.phase)).map_err(|error| {
            let place = error.span.place().map(|place| format!(" at {place}")).unwrap_or_default();
            format!("in `local.{name}`{place}: {}", error.message)
        })?;
        self.phase.known().locals.insert(name.clone(), value.clone());
        Ok(value)
    }

    fn outputs(&self) -> Result<Value, String> {
        let outputs = self.phase.config.outputs.iter().map(|output| {
            let value = scenario::evaluate(&output.value, &Slot::root(self.phase));
            Ok((output.name.clone(), value.map_err(|error| error.message)?))
        });
        outputs.collect::<Result<Vec<_>, String>>().map(Value::object)
    }

    /// The settings' block for the provider under test, which a reproducer must not copy.
    fn settings(&self) -> Result<Value, String> {
        let stage = self.phase.player.stage;
        let provider = &stage.providers[0];
        let refers_to_itself = |body: &Body| {
            body.references().iter().any(|(it, _)| *it == Reference::Name("settings".into()))
        };
        let block = stage
            .default_block(provider)
            .filter(|block| block.body.span.0.is_some() && !refers_to_itself(&block.body));
        let block = block.ok_or("`settings` needs a `provider` block in provider-check.hcl")?;
        let subject = provider.subject();
        let nothing = Config::default();
        let phase = Phase::new(self.phase.player, &nothing, self.phase.moment);
        let value = Slot::root(&phase).decode(
            &subject,
            &block.body,
            &provider.schema.provider.block,
            Author::User,
        );
        value.map_err(|_| "the `provider` block in provider-check.hcl has a mistake".to_owned())
    }

    /// In the sandbox the scratch folder stands in for the scenario's own.
    fn module_path(&self) -> String {
        let player = self.phase.player;
        let folder = player.folder().filter(|_| player.stage.is_live());
        folder.map_or_else(|| ".".to_owned(), |folder| folder.display().to_string())
    }
}

impl Scope for Slot<'_> {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        let validating = self.phase.moment == Moment::Validate;
        match (reference, &self.key) {
            (Reference::Variable(name), _) => self.variable(name),
            (Reference::Local(name), _) => self.local(name),
            (Reference::Object(address), _) => self
                .phase
                .known()
                .objects
                .get(address)
                .cloned()
                .ok_or_else(|| format!("`{address}` has no value in this step")),
            (Reference::CountIndex, _) if validating => Ok(Value::unknown(Type::Number)),
            (Reference::EachKey, _) if validating => Ok(Value::unknown(Type::String)),
            (Reference::EachValue, _) if validating => Ok(Value::unknown(Type::Dynamic)),
            (Reference::CountIndex, InstanceKey::Index(index)) => {
                Ok(Value::Number((*index as u64).into()))
            }
            (Reference::CountIndex, _) => Err("`count.index` needs a block with `count`".into()),
            (Reference::EachKey, InstanceKey::Key(key)) => Ok(Value::String(key.clone())),
            (Reference::EachKey | Reference::EachValue, _) => {
                self.each_value.clone().ok_or_else(|| "`each` needs a block with `for_each`".into())
            }
            (Reference::Path(_), _) => Ok(Value::string(self.module_path())),
            (Reference::Name(name), _) => match (&self.named, name.as_str()) {
                (Some((own, value)), name) if *own == name => Ok(value.clone()),
                (_, "output") if self.named.is_some() => self.outputs(),
                (_, "requests") => Ok(requests::of_step(self.phase.player)),
                (_, "subject") => {
                    let objects = &self.phase.known().objects;
                    let subject =
                        objects.iter().rfind(|(address, _)| address.name.as_str() == "subject");
                    subject.map(|(_, it)| it.clone()).ok_or("this step has no subject".into())
                }
                (_, "settings") => self.settings(),
                (_, "terraform") => Ok(Value::object([("workspace", Value::string("default"))])),
                _ => Err(format!("`{name}` means nothing here")),
            },
        }
    }

    fn planning(&self) -> bool {
        matches!(self.phase.moment, Moment::Validate | Moment::Plan)
    }

    fn call_provider(
        &self,
        provider: &str,
        function: &str,
        arguments: Vec<Value>,
    ) -> Result<Value, String> {
        let player = self.phase.player;
        function::call(player, Some(provider), function, arguments, &player.step_span()).map_err(
            |halt| match halt {
                Halt::Fatal(error) if matches!(*error, PlayError::Source(_)) => error.to_string(),
                halt => {
                    self.phase.known().function_halt = Some(halt);
                    format!("the call to `{function}` failed")
                }
            },
        )
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        read_for_scenario(self.phase.player, path)
    }

    fn list_files(&self, folder: &str, depth: usize) -> Result<Vec<String>, String> {
        list_for_scenario(self.phase.player, folder, depth)
    }

    fn origin(&self, reference: &Reference, attribute: Option<&str>) -> Origin<'_> {
        let config = self.phase.config;
        let written = match (reference, attribute) {
            (Reference::Variable(name), _) => {
                let is_marked = config.variables.iter().any(|it| it.name == *name && it.sensitive);
                return if is_marked { Origin::Sensitive } else { Origin::Plain };
            }
            (Reference::Local(name), _) => config.locals.iter().find(|it| it.name == *name),
            (Reference::Object(address), Some(name)) => {
                let object = config.objects.iter().find(|it| it.address == *address);
                let block = object.and_then(|it| self.phase.block_of(it).ok());
                if block.and_then(|it| it.attributes.get(name)).is_some_and(|it| it.sensitive) {
                    return Origin::Sensitive;
                }
                object.and_then(|it| it.body.argument(name))
            }
            _ => None,
        };
        written.map_or(Origin::Plain, |it| Origin::Written(&it.value))
    }

    fn note_call(&self, name: &str, arguments: &[Value], result: &Value) {
        // All unknown values that we make up pass through here.
        if name != "unknown" {
            self.phase.player.recorder.secrets().redactor.learn_from_call(name, arguments, result);
        }
    }
}
