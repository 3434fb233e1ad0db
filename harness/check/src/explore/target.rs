//! One thing to explore, as a block to fill in.

use std::sync::Arc;

use cty::{Path, Step, Text};

use crate::model::schema::{Attribute, Block, Function, ProviderSchema, Shape};
use crate::model::script::Script;
use crate::model::{Diagnostic, Kind, Subject};
use crate::scenario::{Address, Body};

#[derive(Clone)]
pub struct Target {
    pub subject: Subject,
    /// For a function, one required attribute for each parameter.
    pub block: Arc<Block>,
    /// A configuration to start from, in place of the minimal one.
    pub start: Option<Body>,
    /// From the one that adds most.
    pub seeds: Vec<Seed>,
    /// What each of its scenarios asks of the stand-in, unless the template has a script.
    pub api: Option<Script>,
    /// From the examples.
    pub import_ids: Vec<String>,
}

/// What an example does with one object.
#[derive(Clone)]
pub struct Seed {
    pub name: String,
    /// An argument without a place in a file is one that we made up.
    pub steps: Vec<Body>,
}

impl Target {
    /// The provider itself, and all that it offers.
    pub fn all(name: &Text, schema: &ProviderSchema) -> Vec<Self> {
        let target = |subject, block| Self {
            subject,
            block,
            start: None,
            seeds: Vec::new(),
            api: None,
            import_ids: Vec::new(),
        };
        let provider =
            target(Subject::new(Kind::Provider, name.clone()), schema.provider.block.clone());
        let types =
            schema.types.iter().map(|(subject, own)| target(subject.clone(), own.block.clone()));
        let functions = schema.functions.iter().map(|(name, function)| {
            target(Subject::new(Kind::Function, name.clone()), Arc::new(parameters(function)))
        });
        let mut all: Vec<Self> = [provider].into_iter().chain(types).chain(functions).collect();
        all.sort_by(|a, b| a.subject.cmp(&b.subject));
        all
    }

    pub(super) fn address(&self) -> Address {
        Address { subject: self.subject.clone(), name: "subject".into() }
    }

    /// Points a function's errors at the attributes that stand for its arguments.
    pub(super) fn locate(&self, mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for error in errors.iter_mut().filter(|_| self.subject.kind == Kind::Function) {
            let position = match error.path.0.first() {
                Some(Step::Index(index)) => usize::try_from(*index).unwrap_or(0),
                _ => 0,
            };
            let name = self.block.attributes.keys().nth(position).cloned();
            error.path = Path(name.map(Step::Attribute).into_iter().collect());
        }
        errors
    }
}

fn parameters(function: &Function) -> Block {
    let all = function.parameters.iter().chain(&function.variadic).enumerate();
    let attributes = all.map(|(position, parameter)| {
        let attribute = Attribute {
            shape: Shape::Plain(parameter.ty.clone()),
            description: parameter.description.clone(),
            required: true,
            ..Attribute::default()
        };
        (format!("argument{position:02}_{}", parameter.name).into(), attribute)
    });
    Block { attributes: attributes.collect(), ..Block::default() }
}
