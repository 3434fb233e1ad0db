//! Ordinary .tf files, such as a provider's examples.

use std::sync::Arc;

use cty::Text;

use super::config::{CONFIG_BLOCKS, Declared};
use super::declaration::Dialect;
use crate::scenario::{
    Address, Body, Config, Constant, ProviderBlock, Reference, Source, SourceError, evaluate,
    syntax,
};

/// Blocks that ask nothing of a provider's resources.
const PASSED_OVER: [&str; 5] = ["terraform", "module", "moved", "removed", "check"];

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub config: Config,
    pub providers: Vec<ProviderBlock>,
    /// Each with its id, if that is a constant.
    pub imports: Vec<(Address, Option<Text>)>,
    /// Why each block that is missing from the rest was left out.
    pub skipped: Vec<SourceError>,
}

/// What can't be read is listed, and never stops the rest.
pub fn parse_module(source: &Arc<Source>) -> Module {
    let (mut declared, mut module) = (Declared::default(), Module::default());
    let body =
        if source.is_json() { syntax::parse_json(source) } else { syntax::parse_body(source) };
    let body = body.map_err(|error| module.skipped.push(error)).unwrap_or_default();
    for argument in &body.arguments {
        let message = format!("`{}` is set outside any block", argument.name);
        module.skipped.push(SourceError::new(message, &argument.span));
    }
    for block in body.blocks {
        match block.name.as_str() {
            "provider" => _ = declared.add(block, Dialect::Module),
            "import" => module.imports.extend(import(&block.body)),
            name if CONFIG_BLOCKS.contains(&name) => {
                module.skipped.extend(declared.add(block, Dialect::Module).err());
            }
            name if PASSED_OVER.contains(&name) => {}
            name => {
                let error = SourceError::new(format!("there is no block `{name}`"), &block.span);
                module.skipped.push(error.suggesting(name, CONFIG_BLOCKS.iter().copied()));
            }
        }
    }
    Module { config: declared.config, providers: declared.providers, ..module }
}

fn import(body: &Body) -> Option<(Address, Option<Text>)> {
    let references = body.argument("to")?.value.references();
    let (Reference::Object(to), _) = references.into_iter().next()? else { return None };
    let id = body.argument("id").and_then(|id| evaluate(&id.value, &Constant).ok());
    Some((to, id.and_then(|id| id.as_str().map(Text::from))))
}
