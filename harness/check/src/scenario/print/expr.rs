//! Expressions as text.

use cty::Value;
use unicode_segmentation::UnicodeSegmentation;

use super::literal::{escape, number, quote, spell};
use crate::scenario::{Access, Expr, ExprKind, For, ForOutput, UnaryOperator};

/// The content of brackets stays on one line up to this many bytes.
const INLINE_WIDTH: usize = 72;

/// Precedences around those of the binary operators.
const ANY: u8 = 0;
const UNARY: u8 = 7;
const TERM: u8 = 8;

pub fn print_expr(expr: &Expr) -> String {
    render(expr, 0)
}

/// `indent` is the level of the line that the expression starts on.
pub(super) fn render(expr: &Expr, indent: usize) -> String {
    operand(expr, indent, ANY)
}

/// In parentheses if it binds less tightly than `least`.
fn operand(expr: &Expr, indent: usize, least: u8) -> String {
    let (text, precedence) = match &expr.kind {
        ExprKind::Literal(value) => match spell(value) {
            Some(spelled) => return operand(&spelled, indent, least),
            None => token(value),
        },
        ExprKind::Tuple(items) => (tuple(items, indent), TERM),
        ExprKind::Object(entries) => (object(entries, indent), TERM),
        ExprKind::Call { name, arguments, expand_last } => {
            let arguments: Vec<_> = arguments.iter().map(|item| render(item, indent)).collect();
            let dots = if *expand_last { "..." } else { "" };
            (format!("{name}({}{dots})", arguments.join(", ")), TERM)
        }
        ExprKind::Variable(name) => (name.to_string(), TERM),
        ExprKind::Traversal(base, accesses) => (traversal(base, accesses, indent), TERM),
        ExprKind::Unary(operator, inner) => {
            let symbol = if *operator == UnaryOperator::Not { '!' } else { '-' };
            // Parentheses in a run of these would count against the limit on nesting.
            let least = if matches!(inner.kind, ExprKind::Unary(..)) { UNARY } else { TERM };
            (format!("{symbol}{}", operand(inner, indent, least)), UNARY)
        }
        ExprKind::Binary(operator, operands) => {
            let precedence = operator.precedence();
            let left = operand(&operands[0], indent, precedence);
            let right = operand(&operands[1], indent, precedence + 1);
            (format!("{left} {} {right}", operator.symbol()), precedence)
        }
        ExprKind::Conditional(parts) => {
            let [condition, then] = [&parts[0], &parts[1]].map(|part| operand(part, indent, 1));
            (format!("{condition} ? {then} : {}", render(&parts[2], indent)), ANY)
        }
        ExprKind::For(repeat) => (for_expression(repeat, indent), TERM),
        ExprKind::Template(parts) => (format!("\"{}\"", template(parts, indent)), TERM),
    };
    if precedence < least { format!("({text})") } else { text }
}

fn token(value: &Value) -> (String, u8) {
    match value {
        Value::Bool(flag) => (flag.to_string(), TERM),
        // It may have a sign, and a dot after it would be read as its decimal point.
        Value::Number(value) => (number(value), UNARY),
        Value::String(text) => (quote(text), TERM),
        _ => ("null".into(), TERM),
    }
}

fn fits_inline<'a>(texts: impl Iterator<Item = &'a String> + Clone) -> bool {
    texts.clone().map(|text| text.len() + 2).sum::<usize>() <= INLINE_WIDTH
        && !texts.clone().any(|text| text.contains('\n'))
}

fn tuple(items: &[Expr], indent: usize) -> String {
    let items: Vec<_> = items.iter().map(|item| render(item, indent + 1)).collect();
    if fits_inline(items.iter()) {
        return format!("[{}]", items.join(", "));
    }
    let margin = "  ".repeat(indent);
    let lines: String = items.iter().map(|item| format!("{margin}  {item},\n")).collect();
    format!("[\n{lines}{margin}]")
}

fn object(entries: &[(Expr, Expr)], indent: usize) -> String {
    let pairs = entries.iter().map(|(k, value)| (key(k, indent + 1), render(value, indent + 1)));
    let pairs: Vec<_> = pairs.collect();
    if pairs.is_empty() {
        "{}".into()
    } else if fits_inline(pairs.iter().flat_map(|(key, value)| [key, value])) {
        let pairs: Vec<_> = pairs.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        format!("{{ {} }}", pairs.join(", "))
    } else {
        format!("{{\n{}{}}}", assignments(&pairs, indent + 1), "  ".repeat(indent))
    }
}

/// `name = value` lines. The `=` line up within each run of values that take one line.
pub(super) fn assignments(pairs: &[(String, String)], indent: usize) -> String {
    let margin = "  ".repeat(indent);
    let width = |name: &str| name.graphemes(true).count();
    let mut out = String::new();
    for run in pairs.chunk_by(|a, b| !a.1.contains('\n') && !b.1.contains('\n')) {
        let widest = run.iter().map(|(name, _)| width(name)).max().unwrap_or(0).min(INLINE_WIDTH);
        for (name, value) in run {
            let padding = " ".repeat(widest.saturating_sub(width(name)));
            out.extend([&margin, name, &padding, " = ", value, "\n"]);
        }
    }
    out
}

fn is_plain_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-'))
}

fn key(expr: &Expr, indent: usize) -> String {
    match expr.as_literal().and_then(Value::as_str) {
        Some(keyword @ ("for" | "null" | "true" | "false")) => quote(keyword),
        Some(name) if is_plain_name(name) => name.to_owned(),
        Some(text) => quote(text),
        None if matches!(expr.kind, ExprKind::Template(_)) => render(expr, indent),
        None => format!("({})", render(expr, indent)),
    }
}

fn traversal(base: &Expr, accesses: &[Access], indent: usize) -> String {
    // Without parentheses, a splat in the base would reach over these accesses too.
    let least = if matches!(base.kind, ExprKind::Traversal(..)) { TERM + 1 } else { TERM };
    let mut text = operand(base, indent, least);
    for access in accesses {
        text += &match access {
            Access::Attribute(name) if is_plain_name(name) => format!(".{name}"),
            Access::Attribute(name) => format!("[{}]", quote(name)),
            Access::Index(key) => format!("[{}]", render(key, indent)),
            Access::Splat => "[*]".into(),
        };
    }
    text
}

fn for_header(repeat: &For, indent: usize) -> String {
    let key = repeat.key_name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
    format!("for {key}{} in {}", repeat.value_name, operand(&repeat.collection, indent, 1))
}

fn for_expression(repeat: &For, indent: usize) -> String {
    let filter = repeat.condition.as_ref().map(|test| format!(" if {}", render(test, indent)));
    let filter = filter.unwrap_or_default();
    let (header, value) = (|| for_header(repeat, indent), || render(&repeat.value, indent));
    match &repeat.output {
        ForOutput::Tuple => format!("[{} : {}{filter}]", header(), value()),
        ForOutput::Object { key, grouped } => {
            let dots = if *grouped { "..." } else { "" };
            format!("{{ {} : {} => {}{dots}{filter} }}", header(), render(key, indent), value())
        }
        ForOutput::Text => format!("\"{}\"", for_directive(repeat, indent)),
    }
}

fn for_directive(repeat: &For, indent: usize) -> String {
    let body = directive_body(&repeat.value, indent);
    format!("%{{for {}}}{body}%{{endfor}}", &for_header(repeat, indent)["for ".len()..])
}

fn directive_body(body: &Expr, indent: usize) -> String {
    match &body.kind {
        ExprKind::Template(parts) => template_parts(parts, indent, true),
        _ => template_parts(std::slice::from_ref(body), indent, true),
    }
}

fn template(parts: &[Expr], indent: usize) -> String {
    let text = template_parts(parts, indent, false);
    // A lone interpolation would be read back as its value, not as a string.
    if parts.len() == 1 && text.starts_with("${") { text + "${\"\"}" } else { text }
}

fn template_parts(parts: &[Expr], indent: usize, more_follows: bool) -> String {
    let is_text = |expr: &Expr| {
        matches!(expr.kind, ExprKind::Template(_) | ExprKind::Literal(Value::String(_)))
    };
    let mut out = String::new();
    for (position, part) in parts.iter().enumerate() {
        out += &match &part.kind {
            ExprKind::Literal(Value::String(text)) if !text.is_empty() => {
                escape(text, more_follows || position + 1 < parts.len())
            }
            ExprKind::For(repeat) if matches!(repeat.output, ForOutput::Text) => {
                for_directive(repeat, indent)
            }
            ExprKind::Conditional(choice) if is_text(&choice[1]) && is_text(&choice[2]) => {
                let [then, otherwise] = [&choice[1], &choice[2]].map(|branch| {
                    let is_empty = branch.as_literal().and_then(Value::as_str) == Some("");
                    if is_empty { String::new() } else { directive_body(branch, indent) }
                });
                let divider = if otherwise.is_empty() { "" } else { "%{else}" };
                format!(
                    "%{{if {}}}{then}{divider}{otherwise}%{{endif}}",
                    render(&choice[0], indent)
                )
            }
            _ => format!("${{{}}}", render(part, indent)),
        };
    }
    out
}
