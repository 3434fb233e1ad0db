//! HCL's JSON syntax.

use std::collections::BTreeMap;
use std::sync::Arc;

use cty::{Type, Value};
use serde_json::value::RawValue;

use super::convert::Converter;
use super::scan::MAX_NESTING;
use crate::scenario::{Argument, Body, BodyBlock, Expr, ExprKind, Source, SourceError, Span};

const COMMENT: &str = "//";

/// Their strings are expressions, and not templates.
const CODE: [&str; 3] = ["to", "provider", "depends_on"];

/// The arguments that tell a provider nothing, by the block that has them.
const PASSED_OVER: [(&str, &[&str]); 3] = [
    ("resource", &["lifecycle", "provisioner", "connection"]),
    ("data", &["lifecycle"]),
    ("variable", &["type", "validation"]),
];

struct Reader<'a>(&'a Arc<Source>);

pub(super) fn file(source: &Arc<Source>) -> Result<Body, SourceError> {
    let whole: &RawValue = serde_json::from_str(&source.text).map_err(|error| {
        let lines = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        SourceError::new("this is not valid JSON", &source.span(at..at + 1))
    })?;
    let (reader, mut body) = (Reader(source), Body::default());
    for (name, raw) in reader.members(whole)? {
        let labels = match name.as_str() {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "provider" => 1,
            "locals" | "import" => 0,
            _ => continue,
        };
        let block = BodyBlock { name: name.into(), ..BodyBlock::default() };
        reader.blocks(block, labels, raw, &mut body.blocks)?;
    }
    Ok(body)
}

impl Reader<'_> {
    fn span(&self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.0.text.as_ptr().addr();
        self.0.span(start..start + raw.get().len())
    }

    fn members<'r>(
        &self,
        raw: &'r RawValue,
    ) -> Result<BTreeMap<String, &'r RawValue>, SourceError> {
        let members = serde_json::from_str(raw.get());
        members.map_err(|_| SourceError::new("expected an object", &self.span(raw)))
    }

    /// A list stands for several blocks, at any of their labels.
    fn blocks(
        &self,
        block: BodyBlock,
        labels: usize,
        raw: &RawValue,
        found: &mut Vec<BodyBlock>,
    ) -> Result<(), SourceError> {
        for raw in serde_json::from_str(raw.get()).unwrap_or_else(|_| vec![raw]) {
            let (span, mut members) = (self.span(raw), self.members(raw)?);
            members.remove(COMMENT);
            if block.labels.len() < labels {
                for (label, inner) in members {
                    let mut block = block.clone();
                    block.labels.push(Expr { span: span.clone(), ..Value::string(label).into() });
                    self.blocks(block, labels, inner, found)?;
                }
                continue;
            }
            let skipped = PASSED_OVER.iter().filter(|(owner, _)| *owner == block.name.as_str());
            skipped.flat_map(|(_, names)| *names).for_each(|name| _ = members.remove(*name));
            let argument = |(name, raw): (String, &RawValue)| {
                let is_code = CODE.contains(&&*name)
                    && (name == "to") == (block.name.as_str() == "import")
                    && block.name.as_str() != "locals";
                let value = self.expr(raw, is_code, 0)?;
                Ok(Argument { name: name.into(), span: value.span.clone(), value })
            };
            let arguments = members.into_iter().map(argument).collect::<Result<_, _>>()?;
            let body = Body { span: span.clone(), arguments, blocks: Vec::new() };
            found.push(BodyBlock { span, body, ..block.clone() });
        }
        Ok(())
    }

    fn expr(&self, raw: &RawValue, is_code: bool, depth: usize) -> Result<Expr, SourceError> {
        let (span, text) = (self.span(raw), raw.get());
        let fail = |why: String| SourceError::new(why, &span);
        if depth > MAX_NESTING {
            return Err(fail(format!("this is nested more than {MAX_NESTING} levels deep")));
        }
        let inner = |raw| self.expr(raw, is_code, depth + 1);
        let kind = match text.as_bytes().first() {
            Some(b'{') => {
                let entry = |(key, raw)| Ok((self.string(key, false, &span)?, inner(raw)?));
                let entries = self.members(raw)?.into_iter().map(entry);
                ExprKind::Object(entries.collect::<Result<_, SourceError>>()?)
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).unwrap_or_default();
                ExprKind::Tuple(items.into_iter().map(inner).collect::<Result<_, _>>()?)
            }
            Some(b'"') => {
                let text = serde_json::from_str(text).map_err(|it| fail(it.to_string()))?;
                return self.string(text, is_code, &span);
            }
            Some(b'n') => ExprKind::Literal(Value::Null(Type::Dynamic)),
            _ => ExprKind::Literal(
                cty::json::decode_untyped(text.as_bytes()).map_err(|it| fail(it.message))?,
            ),
        };
        Ok(Expr { kind, span })
    }

    /// All its parts get the place of the whole, since escapes have moved them.
    fn string(&self, text: String, is_code: bool, span: &Span) -> Result<Expr, SourceError> {
        let source = Source::new(&self.0.path, text);
        let converter = Converter::new(&source);
        let parsed =
            if is_code { converter.code(0..source.text.len()) } else { converter.bare_template() };
        let mut expr = parsed.map_err(|error| SourceError { span: span.clone(), ..error })?;
        expr.visit_mut(&mut |part| part.span = span.clone());
        Ok(expr)
    }
}
