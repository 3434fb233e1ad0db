//! From HCL's native syntax to bodies and expressions, with no meaning given to any name.
//!
//! hcl-edit parses the structure. What it gets wrong is hidden from it by [`scan`].

mod convert;
mod json;
mod scan;
mod template;

use std::sync::Arc;

use super::source::MAX_FILE_BYTES;
use super::{Body, Expr, Source, SourceError};
use convert::Converter;

/// hcl-edit needs several megabytes for its deepest nesting in a debug build.
const PARSER_STACK_BYTES: usize = 64 << 20;

/// A whole file. Labels are string literals, and `dynamic` is a block like any other.
pub(super) fn parse_body(source: &Arc<Source>) -> Result<Body, SourceError> {
    parse(source, Converter::file)
}

/// A `.tf.json` file. All that is inside its top-level blocks is given as arguments.
pub(super) fn parse_json(source: &Arc<Source>) -> Result<Body, SourceError> {
    parse(source, |_| json::file(source))
}

/// A text that is one expression.
pub fn parse_expr(source: &Arc<Source>) -> Result<Expr, SourceError> {
    parse(source, |converter| converter.code(0..source.text.len()))
}

/// A text that is one template, as `templatefile` reads it.
pub(super) fn parse_template(source: &Arc<Source>) -> Result<Expr, SourceError> {
    parse(source, Converter::bare_template)
}

fn parse<'a, T: Send>(
    source: &'a Arc<Source>,
    read: impl FnOnce(Converter<'a>) -> Result<T, SourceError> + Send,
) -> Result<T, SourceError> {
    let start = source.span(0..0);
    if source.text.len() > MAX_FILE_BYTES {
        let message = format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(SourceError::new(message, &start).with_help("split it"));
    }
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(scope, || read(Converter::new(source)))
            .map_err(|error| SourceError::new(format!("can't start the parser: {error}"), &start))?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
