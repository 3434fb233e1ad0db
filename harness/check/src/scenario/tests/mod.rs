mod decode;
mod evaluate;
mod files;
mod limits;
mod parse;
mod print;

use cty::{Type, Value};

use super::*;

/// `var.text`, `var.list` and `var.any` are unknown, and two files can be read.
struct Planning;

impl Scope for Planning {
    fn lookup(&self, reference: &Reference) -> Result<Value, String> {
        match reference.to_string().as_str() {
            "var.text" => Ok(Value::unknown(Type::String)),
            "var.list" => Ok(Value::unknown(Type::list(Type::String))),
            "var.any" => Ok(Value::unknown(Type::Dynamic)),
            "path.cwd" => Ok(Value::string("/work")),
            other => Err(format!("`{other}` is not declared")),
        }
    }

    fn planning(&self) -> bool {
        true
    }

    fn call_provider(
        &self,
        provider: &str,
        name: &str,
        given: Vec<Value>,
    ) -> Result<Value, String> {
        Ok(Value::tuple([Value::string(provider), Value::string(name), Value::tuple(given)]))
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>, String> {
        match path {
            "list.tftpl" => Ok("%{ for n in names ~}\n- \"${n}\\n\"\n%{ endfor ~}\n".into()),
            "self.tftpl" => Ok("${templatefile(\"self.tftpl\", {})}".into()),
            _ => Err("no such file".into()),
        }
    }
}

fn expr(text: &str) -> Result<Expr, SourceError> {
    parse_expr(&Source::new("test.hcl", text))
}

fn eval(text: &str) -> Result<Value, SourceError> {
    evaluate(&expr(text)?, &Planning)
}

fn scenarios(text: &str) -> Result<Vec<Scenario>, SourceError> {
    parse_scenarios(&Source::new("test.hcl", text))
}

/// `line:column message (help)`.
fn complaint(error: &SourceError) -> String {
    let (line, column) = error.span.position().unwrap();
    let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    format!("{line}:{column} {error}{help}")
}
