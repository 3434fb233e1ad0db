//! `resource` blocks and their like, and the bodies that a provider's schema explains.

use cty::Text;

use super::fields::{Fields, items, labels, names};
use super::{Parsed, address};
use crate::model::{Kind, Subject};
use crate::scenario::{
    Address, Body, BodyBlock, Declaration, Dynamic, Expr, ExprKind, IgnoreChanges, Meta,
    SourceError,
};

/// Names that core takes for itself in a declaration. A provider's own go in a `_` block.
pub const DECLARATION_WORDS: &[&str] = &[
    "count",
    "for_each",
    "provider",
    "depends_on",
    "lifecycle",
    "connection",
    "provisioner",
    "locals",
];

/// Whether what has no bearing on a provider is refused or passed over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Scenario,
    Module,
}

impl Dialect {
    pub fn finish(self, fields: &Fields) -> Parsed<()> {
        if self == Self::Scenario { fields.finish() } else { Ok(()) }
    }
}

pub(super) fn declaration(kind: Kind, block: BodyBlock, dialect: Dialect) -> Parsed<Declaration> {
    let [type_name, name] = names(&block, ["type", "name"])?;
    let mut fields = Fields::new(block.body);
    let mut meta = Meta {
        provider: fields.read("provider", address::provider_name)?,
        count: fields.expr("count"),
        for_each: fields.expr("for_each"),
        ..Meta::default()
    };
    if let (Some(_), Some(for_each)) = (&meta.count, &meta.for_each) {
        return Err(SourceError::new("`count` and `for_each` are both set", &for_each.span)
            .with_help("remove one of the two"));
    }
    for entry in fields.expr("depends_on").map(items).unwrap_or_default() {
        match address::dependency(&entry) {
            Ok(address) => meta.depends_on.push((address, entry.span)),
            Err(_) if dialect == Dialect::Module => {}
            Err(error) => return Err(error),
        }
    }
    if let Some(lifecycle) = fields.block("lifecycle")? {
        read_lifecycle(lifecycle, &mut meta, dialect)?;
    }
    if dialect == Dialect::Module {
        fields.blocks(&["provisioner", "connection"]);
    }
    if kind == Kind::List {
        meta.limit = fields.expr("limit");
        meta.include_resource = fields.expr("include_resource");
    }
    let body = if matches!(kind, Kind::List | Kind::Action) {
        let config = fields.block("config")?.map(|config| config.rest);
        fields.finish().map_err(|error| match &error.help {
            Some(help) if !help.starts_with("expected") => error,
            _ => error.with_help("the provider's arguments go in a `config` block"),
        })?;
        schema_body(config.unwrap_or(fields.rest))?
    } else {
        unescaped_body(fields)?
    };
    let address = Address { subject: Subject { kind, name: type_name }, name };
    Ok(Declaration { address, span: block.span, body, meta })
}

fn read_lifecycle(mut fields: Fields, meta: &mut Meta, dialect: Dialect) -> Parsed<()> {
    meta.create_before_destroy = fields.flag("create_before_destroy")?;
    meta.prevent_destroy = fields.flag("prevent_destroy")?;
    meta.replace_triggered_by = fields.expr("replace_triggered_by").map(items).unwrap_or_default();
    meta.ignore_changes = match fields.expr("ignore_changes") {
        None => IgnoreChanges::None,
        Some(Expr { kind: ExprKind::Variable(word), .. }) if &*word == "all" => IgnoreChanges::All,
        Some(paths) => IgnoreChanges::Paths(
            items(paths).iter().map(address::attribute_path).collect::<Parsed<_>>()?,
        ),
    };
    for (name, conditions) in
        [("precondition", &mut meta.preconditions), ("postcondition", &mut meta.postconditions)]
    {
        for block in fields.blocks(&[name]) {
            labels(&block, [])?;
            let mut inner = Fields::new(block.body);
            let (condition, message) = (inner.expr("condition"), inner.expr("error_message"));
            let condition = inner.require("condition", condition)?;
            conditions.push((condition, inner.require("error_message", message)?));
        }
    }
    dialect.finish(&fields)
}

/// What is left for the provider, with the content of the `_` block merged in.
pub(super) fn unescaped_body(mut fields: Fields) -> Parsed<Body> {
    if let Some(escaped) = fields.block("_")? {
        fields.rest.arguments.extend(escaped.rest.arguments);
        fields.rest.blocks.extend(escaped.rest.blocks);
    }
    schema_body(fields.rest)
}

/// Gives the `dynamic` blocks at any depth their meaning.
pub(super) fn schema_body(mut body: Body) -> Parsed<Body> {
    let blocks = body.blocks.into_iter().map(|block| match &*block.name {
        "dynamic" => dynamic_block(block),
        _ => Ok(BodyBlock { body: schema_body(block.body)?, ..block }),
    });
    body.blocks = blocks.collect::<Parsed<_>>()?;
    Ok(body)
}

fn dynamic_block(block: BodyBlock) -> Parsed<BodyBlock> {
    let [name] = names(&block, ["block"])?;
    let mut fields = Fields::new(block.body);
    let for_each = fields.expr("for_each");
    let iterator = fields.read("iterator", iterator_name)?.unwrap_or_else(|| name.clone());
    let labels = fields.expr("labels").map(items).unwrap_or_default();
    let content = fields.block("content")?;
    let for_each = fields.require("for_each", for_each)?;
    let body = schema_body(fields.require("content", content)?.rest)?;
    let dynamic = Some(Dynamic { for_each, iterator });
    Ok(BodyBlock { name, span: block.span, labels, dynamic, body })
}

fn iterator_name(expr: &Expr) -> Parsed<Text> {
    match &expr.kind {
        ExprKind::Variable(name) => Ok(name.clone()),
        _ => Err(SourceError::new("expected a name without quotes", &expr.span)),
    }
}
