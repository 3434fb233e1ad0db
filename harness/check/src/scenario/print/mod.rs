//! From the tree back to HCL that this tool and core both read, laid out like `tofu fmt`.

mod api;
mod expr;
mod literal;
mod scenario;
mod writer;

pub use expr::print_expr;
pub use scenario::print_scenario;

use cty::Value;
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

/// As much of provider-check.hcl as it takes to configure providers.
pub fn print_settings(settings: &super::Settings) -> String {
    Writer::text(0, |out| {
        if !settings.env.is_empty() {
            let env =
                settings.env.iter().map(|(name, it)| (name.as_str(), Value::string(it.as_str())));
            out.expr("env", &Value::object(env).into());
        }
        settings.providers.iter().for_each(|provider| out.provider(provider));
        settings.api.iter().for_each(|script| api::script(out, script));
    })
}

/// The blocks of a configuration, as in a .tf file.
pub fn print_config(config: &super::Config) -> String {
    Writer::text(0, |out| out.config(config))
}
