//! Takes a block apart by name, and reads the constants in it.

use std::time::Duration;

use cty::{Text, Type, Value};
use regex::Regex;

use super::{FORMAT_VERSION, Parsed};
use crate::contract::Rule;
use crate::scenario::eval::describe;
use crate::scenario::{Body, BodyBlock, Constant, Expr, ExprKind, SourceError, Span, evaluate};

/// A body, less what has been taken. It remembers the names asked for, to suggest them.
pub(super) struct Fields {
    pub rest: Body,
    arguments: Vec<&'static str>,
    blocks: Vec<&'static str>,
}

impl Fields {
    pub fn new(body: Body) -> Self {
        Self { rest: body, arguments: Vec::new(), blocks: Vec::new() }
    }

    pub fn expr(&mut self, name: &'static str) -> Option<Expr> {
        self.arguments.push(name);
        let position = self.rest.arguments.iter().position(|item| &*item.name == name)?;
        Some(self.rest.arguments.remove(position).value)
    }

    pub fn read<T>(
        &mut self,
        name: &'static str,
        reader: impl FnOnce(&Expr) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.expr(name).as_ref().map(reader).transpose()
    }

    pub fn flag(&mut self, name: &'static str) -> Parsed<bool> {
        Ok(self.read(name, flag)?.unwrap_or(false))
    }

    /// An argument that holds one item or a list of them.
    pub fn list<T>(
        &mut self,
        name: &'static str,
        reader: impl FnMut(&Expr) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expr(name).map(items).unwrap_or_default().iter().map(reader).collect()
    }

    /// The blocks with any of these names, in the order written.
    pub fn blocks(&mut self, names: &[&'static str]) -> Vec<BodyBlock> {
        self.blocks.extend(names);
        self.rest.blocks.extract_if(.., |block| names.contains(&&*block.name)).collect()
    }

    /// A block without labels, of which there may be one.
    pub fn block(&mut self, name: &'static str) -> Parsed<Option<Self>> {
        let mut blocks = self.blocks(&[name]).into_iter();
        let Some(block) = blocks.next() else { return Ok(None) };
        if let Some(second) = blocks.next() {
            return Err(SourceError::new(format!("this is a second `{name}` block"), &second.span)
                .with_help("merge the two"));
        }
        labels(&block, [])?;
        Ok(Some(Self::new(block.body)))
    }

    /// Checks first that nothing is left, since a misspelt name is the likeliest cause.
    pub fn require<T>(&self, name: &str, value: Option<T>) -> Parsed<T> {
        self.finish()?;
        value.ok_or_else(|| SourceError::new(format!("`{name}` is missing"), &self.rest.span))
    }

    /// Refuses whatever has not been taken.
    pub fn finish(&self) -> Parsed<()> {
        let (noun, name, span, own) = match (self.rest.arguments.first(), self.rest.blocks.first())
        {
            (Some(argument), _) => ("argument", &argument.name, &argument.span, &self.arguments),
            (_, Some(block)) => ("block", &block.name, &block.span, &self.blocks),
            _ => return Ok(()),
        };
        let error = SourceError::new(format!("there is no {noun} `{name}` here"), span);
        Err(if self.blocks.contains(&name.as_str()) {
            error.with_help(format!("it is a block: write `{name} {{ .. }}`, without `=`"))
        } else if self.arguments.contains(&name.as_str()) {
            error.with_help(format!("it is an argument: write `{name} = ..`"))
        } else {
            let all = self.arguments.iter().chain(&self.blocks).copied();
            offering(error, own).suggesting(name, all)
        })
    }

    pub fn check_format_version(&mut self) -> Parsed<()> {
        let Some(version) = self.expr("format_version") else { return Ok(()) };
        if count(&version)? <= FORMAT_VERSION {
            return Ok(());
        }
        let message = format!("this file's format is newer than version {FORMAT_VERSION}");
        Err(SourceError::new(message, &version.span).with_help("upgrade provider-check"))
    }
}

fn offering(error: SourceError, names: &[&str]) -> SourceError {
    if names.is_empty() { error } else { error.with_help(format!("expected {}", names.join(", "))) }
}

/// The labels of a block, one for each of `meanings`.
pub(super) fn labels<const N: usize>(block: &BodyBlock, meanings: [&str; N]) -> Parsed<[Text; N]> {
    let texts = block.labels.iter().filter_map(|label| label.as_literal()?.as_str());
    texts.map(Text::from).collect::<Vec<_>>().try_into().map_err(|_| {
        let shape: String = meanings.iter().map(|meaning| format!(" \"{meaning}\"")).collect();
        SourceError::new(format!("this `{}` block has the wrong labels", block.name), &block.span)
            .with_help(format!("write `{}{shape} {{ .. }}`", block.name))
    })
}

/// Labels that expressions can refer to.
pub(super) fn names<const N: usize>(block: &BodyBlock, meanings: [&str; N]) -> Parsed<[Text; N]> {
    let names = labels(block, meanings)?;
    names.iter().zip(&block.labels).try_for_each(|(name, label)| check_name(name, &label.span))?;
    Ok(names)
}

pub(super) fn check_name(name: &str, span: &Span) -> Parsed<()> {
    hcl_edit::Ident::try_new(name).map(drop).map_err(|_| {
        SourceError::new(format!("{name:?} is not a valid name"), span)
            .with_help("start with a letter or `_`, and go on with letters, digits, `_` and `-`")
    })
}

/// The elements of `[..]`, or else the expression itself.
pub(super) fn items(expr: Expr) -> Vec<Expr> {
    match expr.kind {
        ExprKind::Tuple(items) => items,
        _ => vec![expr],
    }
}

/// The keys and values of `{..}`.
pub(super) fn entries<T>(
    expr: &Expr,
    mut reader: impl FnMut(&Expr, &Expr) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    match &expr.kind {
        ExprKind::Object(entries) => entries.iter().map(|(key, item)| reader(key, item)).collect(),
        _ => Err(SourceError::new("expected `{ key = value }`", &expr.span)),
    }
}

fn constant<T>(
    expr: &Expr,
    ty: Type,
    wanted: &str,
    pick: impl FnOnce(&Value) -> Option<T>,
) -> Parsed<T> {
    let value = evaluate(expr, &Constant)?;
    cty::convert(&value, &ty).ok().as_ref().and_then(pick).ok_or_else(|| {
        let found = if value.ty() == ty { "another" } else { describe(&value) };
        SourceError::new(format!("expected {wanted}, found {found}"), &expr.span)
    })
}

pub(super) fn string(expr: &Expr) -> Parsed<String> {
    if let ExprKind::Variable(word) = &expr.kind {
        return Err(SourceError::new("expected a string", &expr.span)
            .with_help(format!("put it in quotes: \"{word}\"")));
    }
    constant(expr, Type::String, "a string", |value| value.as_str().map(str::to_owned))
}

pub(super) fn flag(expr: &Expr) -> Parsed<bool> {
    constant(expr, Type::Bool, "true or false", Value::as_bool)
}

pub(super) fn whole_number(expr: &Expr) -> Parsed<usize> {
    constant(expr, Type::Number, "a whole number that is not negative", |value| {
        usize::try_from(value.as_number().filter(|number| number.is_integer())?.to_i64()?).ok()
    })
}

/// The most instances or parallel calls that a step may ask for.
const MAX_COUNT: usize = 100_000;

pub(super) fn count(expr: &Expr) -> Parsed<usize> {
    Some(whole_number(expr)?).filter(|count| (1..=MAX_COUNT).contains(count)).ok_or_else(|| {
        SourceError::new(format!("expected a number from 1 to {MAX_COUNT}"), &expr.span)
    })
}

/// Keeps every deadline within what a clock can hold.
const MAX_DURATION: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub(super) fn duration(expr: &Expr) -> Parsed<Duration> {
    let parsed = humantime::parse_duration(&string(expr)?).ok();
    parsed.filter(|duration| *duration <= MAX_DURATION).ok_or_else(|| {
        SourceError::new("expected a duration of at most a year", &expr.span)
            .with_help("write it like \"100ms\", \"30s\" or \"5m\"")
    })
}

pub(super) fn regex(expr: &Expr) -> Parsed<Regex> {
    Regex::new(&string(expr)?).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or("").trim_start_matches("error: ");
        SourceError::new(format!("this is not a regular expression: {cause}"), &expr.span)
            .with_help(r"to match a character such as `(` itself, write `\\(`")
    })
}

/// One of `options`, by its name.
pub(super) fn choice<T: Copy>(
    expr: &Expr,
    noun: &str,
    options: &[T],
    name: impl Fn(T) -> &'static str,
) -> Parsed<T> {
    const MOST_LISTED: usize = 10;
    let given = string(expr)?;
    options.iter().copied().find(|option| name(*option) == given).ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|option| name(*option)).collect();
        let error = SourceError::new(format!("there is no {noun} {given:?}"), &expr.span);
        let listed = if names.len() <= MOST_LISTED { names.as_slice() } else { &[] };
        offering(error, listed).suggesting(&given, names.iter().copied())
    })
}

pub(super) fn rule_id(expr: &Expr) -> Parsed<String> {
    let rule = choice(expr, "rule", Rule::ALL, Rule::id).map_err(|error| match error.help {
        Some(_) => error,
        None => error.with_help("`provider-check explain` lists the rules"),
    })?;
    Ok(rule.id().to_owned())
}
