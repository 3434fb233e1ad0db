//! From the tree back to HCL that this tool and core both read, laid out like `tofu fmt`.

mod api;
mod expr;
mod literal;
mod scenario;
mod writer;

pub use expr::print_expr;
pub use scenario::print_scenario;

use writer::Writer;

/// The lines of a body, each `indent` levels of two spaces in and ending in a line break.
#[cfg(test)]
pub fn print_body(body: &super::Body, indent: usize) -> String {
    Writer::text(indent, |out| out.body(body))
}

/// A `provider` block.
pub fn print_provider(provider: &super::ProviderBlock) -> String {
    Writer::text(0, |out| out.provider(provider))
}

/// The blocks of a configuration, as in a .tf file.
pub fn print_config(config: &super::Config) -> String {
    Writer::text(0, |out| out.config(config))
}
