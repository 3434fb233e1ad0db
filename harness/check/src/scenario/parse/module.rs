//! Ordinary .tf files, such as a provider's examples.

use std::sync::Arc;

use super::config::{CONFIG_BLOCKS, Declared};
use super::declaration::Dialect;
use crate::scenario::{Config, ProviderBlock, Source, SourceError, syntax};

/// Blocks that ask nothing of a provider's resources.
const PASSED_OVER: [&str; 6] = ["terraform", "module", "import", "moved", "removed", "check"];

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub config: Config,
    /// These are never played, but tell which values are credentials.
    pub providers: Vec<ProviderBlock>,
    /// Why each file or block that is missing from the rest was left out.
    pub skipped: Vec<SourceError>,
}

/// Reads the files as one module. What can't be read is listed, and never stops the rest.
pub fn parse_module(sources: &[Arc<Source>]) -> Module {
    let mut declared = Declared::default();
    let mut skipped = Vec::new();
    for source in sources {
        let body = syntax::parse_body(source).map_err(|error| skipped.push(error));
        let Ok(body) = body else { continue };
        for argument in &body.arguments {
            let message = format!("`{}` is set outside any block", argument.name);
            skipped.push(SourceError::new(message, &argument.span));
        }
        for block in body.blocks {
            let name = block.name.as_str();
            if CONFIG_BLOCKS.contains(&name) {
                skipped.extend(declared.add(block, Dialect::Module).err());
            } else if name == "provider" {
                _ = declared.add(block, Dialect::Module);
            } else if !PASSED_OVER.contains(&name) {
                let error = SourceError::new(format!("there is no block `{name}`"), &block.span);
                skipped.push(error.suggesting(name, CONFIG_BLOCKS.iter().copied()));
            }
        }
    }
    Module { config: declared.config, providers: declared.providers, skipped }
}
