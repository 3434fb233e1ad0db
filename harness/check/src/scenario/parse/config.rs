//! The blocks that make up a configuration, and `provider` blocks.

use std::collections::BTreeMap;

use cty::Text;

use super::declaration::{Dialect, declaration, schema_body, unescaped_body};
use super::fields::{Fields, check_name, labels, names, string};
use super::{Parsed, types};
use crate::scenario::ast::declared_kind;
use crate::scenario::{
    Argument, BodyBlock, Config, Constant, Expr, ExprKind, ProviderBlock, ProviderName,
    SourceError, Span, Variable, evaluate,
};

/// Names that core takes for itself in a `provider` block. A provider's own go in a `_` block.
pub const PROVIDER_WORDS: &[&str] =
    &["alias", "version", "count", "for_each", "depends_on", "source", "lifecycle", "locals"];

pub(super) const CONFIG_BLOCKS: &[&str] = &[
    "resource",
    "data",
    "ephemeral",
    "list",
    "action",
    "state_store",
    "variable",
    "locals",
    "output",
    "provider_meta",
];

/// What one file, scenario or step declares.
#[derive(Default)]
pub(super) struct Declared {
    pub config: Config,
    pub providers: Vec<ProviderBlock>,
    places: BTreeMap<String, Span>,
}

impl Declared {
    pub fn from_blocks(blocks: Vec<BodyBlock>) -> Parsed<Self> {
        let mut declared = Self::default();
        blocks.into_iter().try_for_each(|block| declared.add(block, Dialect::Scenario))?;
        Ok(declared)
    }

    /// Takes a `provider` block or one of [`CONFIG_BLOCKS`].
    pub fn add(&mut self, block: BodyBlock, dialect: Dialect) -> Parsed<()> {
        let span = block.span.clone();
        if let Some(kind) = declared_kind(&block.name) {
            let object = declaration(kind, block, dialect)?;
            self.claim(format!("`{}`", object.address), &span)?;
            self.config.objects.push(object);
            return Ok(());
        }
        match &*block.name {
            "provider" => {
                let provider = provider(block, dialect)?;
                self.claim(format!("the provider `{}`", provider.name), &span)?;
                self.providers.push(provider);
            }
            "variable" => {
                let variable = variable(block, dialect)?;
                self.claim(format!("`var.{}`", variable.name), &span)?;
                self.config.variables.push(variable);
            }
            "output" => {
                let output = output(block, dialect)?;
                self.claim(format!("the output `{}`", output.name), &span)?;
                self.config.outputs.push(output);
            }
            "provider_meta" => {
                let [name] = names(&block, ["provider"])?;
                self.claim(format!("the `provider_meta` of `{name}`"), &span)?;
                self.config.provider_meta.push((name, schema_body(block.body)?));
            }
            _ => {
                labels(&block, [])?;
                let mut fields = Fields::new(block.body);
                for local in std::mem::take(&mut fields.rest.arguments) {
                    self.claim(format!("`local.{}`", local.name), &local.span)?;
                    self.config.locals.push(local);
                }
                fields.finish()?;
            }
        }
        Ok(())
    }

    /// Refuses a second thing of one name.
    pub fn claim(&mut self, what: String, span: &Span) -> Parsed<()> {
        let Some(first) = self.places.get(&what) else {
            self.places.insert(what, span.clone());
            return Ok(());
        };
        let help = first.place().map(|place| format!("the first is at {place}"));
        Err(SourceError { message: format!("{what} is declared twice"), span: span.clone(), help })
    }
}

fn provider(block: BodyBlock, dialect: Dialect) -> Parsed<ProviderBlock> {
    let [name] = names(&block, ["name"])?;
    let mut fields = Fields::new(block.body);
    let alias = fields.read("alias", |expr| {
        let alias = string(expr)?;
        check_name(&alias, &expr.span).map(|()| Text::from(alias))
    })?;
    if dialect == Dialect::Module {
        fields.expr("version");
    }
    Ok(ProviderBlock { name: ProviderName { name, alias }, body: unescaped_body(fields)? })
}

fn variable(block: BodyBlock, dialect: Dialect) -> Parsed<Variable> {
    let [name] = names(&block, ["name"])?;
    let mut fields = Fields::new(block.body);
    let constraint = fields.expr("type");
    let ty = constraint.as_ref().map(types::constraint).transpose()?;
    let mut default = fields.expr("default");
    if let (Some(constraint), Some(default)) =
        (constraint.filter(types::has_defaults), &mut default)
    {
        let given = evaluate(default, &Constant)?;
        default.kind = ExprKind::Literal(types::with_defaults(&constraint, &given)?);
    }
    let sensitive = fields.flag("sensitive")?;
    fields.expr("description");
    fields.flag("ephemeral")?;
    dialect.finish(&fields)?;
    Ok(Variable { name, ty, default, sensitive })
}

fn output(block: BodyBlock, dialect: Dialect) -> Parsed<Argument> {
    let [name] = names(&block, ["name"])?;
    let mut fields = Fields::new(block.body);
    let value = fields.expr("value");
    fields.expr("description");
    let is_sensitive = fields.flag("sensitive")?;
    let mut value = match (dialect, value) {
        (Dialect::Module, Some(value)) => value,
        (_, value) => fields.require("value", value)?,
    };
    if is_sensitive {
        value = Expr { span: value.span.clone(), ..Expr::call("sensitive", vec![value]) };
    }
    Ok(Argument { name, span: block.span, value })
}
