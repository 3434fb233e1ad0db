//! provider-check.hcl.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use regex::Regex;

use super::Parsed;
use super::config::Declared;
use super::fields::{Fields, choice, duration, entries, labels, regex, rule_id, string};
use crate::model::Level;
use crate::model::script::Script;
use crate::scenario::{BodyBlock, Expr, ProviderBlock, Source, SourceError, Span, syntax};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub providers: Vec<ProviderBlock>,
    pub env: Vec<(String, String)>,
    /// Resolved against the file's folder.
    pub scenarios: Vec<PathBuf>,
    /// A rule's id and its level. None is off.
    pub rules: Vec<(String, Option<Level>, Span)>,
    pub ignores: Vec<Ignore>,
    /// What the stand-in API answers in every scenario.
    pub api: Option<Script>,
    pub redactions: Vec<Regex>,
    pub call_timeout: Option<Duration>,
    pub stop_grace: Option<Duration>,
    /// In bytes.
    pub memory_limit: Option<u64>,
}

/// At least one of `types` and `rules` is given.
#[derive(Clone, Debug, Default)]
pub struct Ignore {
    /// Globs.
    pub types: Vec<String>,
    pub rules: Vec<String>,
}

pub fn parse_settings(source: &Arc<Source>) -> Result<Settings, SourceError> {
    let mut fields = Fields::new(syntax::parse_body(source)?);
    fields.check_format_version()?;
    let settings = Settings {
        providers: Declared::from_blocks(fields.blocks(&["provider"]))?.providers,
        env: fields.read("env", |all| entries(all, environment_variable))?.unwrap_or_default(),
        scenarios: fields.list("scenarios", |path| Ok(source.resolve(&string(path)?)))?,
        rules: fields.read("rules", |all| entries(all, rule_level))?.unwrap_or_default(),
        ignores: fields.blocks(&["ignore"]).into_iter().map(ignore).collect::<Parsed<_>>()?,
        api: fields.block("api")?.map(super::api::script_of_settings).transpose()?,
        redactions: fields.list("redact", regex)?,
        call_timeout: fields.read("call_timeout", timeout)?,
        stop_grace: fields.read("stop_grace", timeout)?,
        memory_limit: fields.read("memory_limit", size)?,
    };
    fields.finish().map(|()| settings)
}

fn environment_variable(key: &Expr, value: &Expr) -> Parsed<(String, String)> {
    let (name, content) = (string(key)?, string(value)?);
    if name.is_empty() || name.contains(['=', '\0']) || content.contains('\0') {
        return Err(SourceError::new("an environment can't hold this variable", &key.span)
            .with_help("give it a name without `=`, and no NUL character"));
    }
    Ok((name, content))
}

fn rule_level(id: &Expr, level: &Expr) -> Parsed<(String, Option<Level>, Span)> {
    let levels = [Some(Level::Error), Some(Level::Warning), None];
    let name = |level: Option<Level>| level.map_or("off", Level::name);
    Ok((rule_id(id)?, choice(level, "level", &levels, name)?, id.span.clone()))
}

fn ignore(block: BodyBlock) -> Parsed<Ignore> {
    labels(&block, [])?;
    let mut fields = Fields::new(block.body);
    let ignore =
        Ignore { types: fields.list("types", glob)?, rules: fields.list("rules", rule_id)? };
    // The reason is only for whoever reads the file.
    fields.read("reason", string)?;
    fields.finish()?;
    if ignore.types.is_empty() && ignore.rules.is_empty() {
        return Err(SourceError::new("this would ignore everything", &block.span)
            .with_help("set `types`, `rules` or both"));
    }
    Ok(ignore)
}

fn glob(expr: &Expr) -> Parsed<String> {
    let pattern = string(expr)?;
    match globset::Glob::new(&pattern) {
        Ok(_) => Ok(pattern),
        Err(error) => {
            Err(SourceError::new(format!("this is not a glob: {}", error.kind()), &expr.span))
        }
    }
}

fn timeout(expr: &Expr) -> Parsed<Duration> {
    Some(duration(expr)?)
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| SourceError::new("expected a duration longer than zero", &expr.span))
}

fn size(expr: &Expr) -> Parsed<u64> {
    let text = string(expr)?.to_ascii_lowercase();
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit: Option<u64> = match unit {
        "b" => Some(1),
        "kb" => Some(1_000),
        "mb" => Some(1_000_000),
        "gb" => Some(1_000_000_000),
        "tb" => Some(1_000_000_000_000),
        "kib" | "k" => Some(1 << 10),
        "mib" | "m" => Some(1 << 20),
        "gib" | "g" => Some(1 << 30),
        "tib" | "t" => Some(1 << 40),
        _ => None,
    };
    let bytes = amount.trim().parse::<f64>().ok().zip(unit).map(|(n, unit)| n * unit as f64);
    let bytes = bytes.filter(|bytes| (1.0..u64::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| {
        SourceError::new("expected a size", &expr.span)
            .with_help("write it like \"512MiB\" or \"4GiB\"")
    })
}
