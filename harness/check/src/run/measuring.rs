//! What a run reads of the provider's code, and whether it measures its lines.

use super::inputs::Inputs;
use super::options::{Measuring, Options};
use crate::plugin::{LineMeter, OwnCode, Sources, Words};

/// A larger provider reaches so many lines as it starts that a short run would mostly wait for that.
const MOST_LINES_IN_A_SHORT_RUN: usize = 100_000;
const TOO_LARGE: &str =
    "that would slow down a run of part of so large a provider; an `lcov` report has them anyway";

#[derive(Default)]
pub struct Prepared {
    pub words: Words,
    pub sources: Sources,
    /// Or why there is none although one is wanted.
    pub meter: Option<Result<LineMeter, &'static str>>,
}

pub fn prepare(options: &Options, inputs: &Inputs) -> Prepared {
    // A word such as `default` may name an object on a server of the user's.
    let wants_words =
        !inputs.templates.is_empty() && !options.live && options.allowed_ports.is_empty();
    if inputs.templates.is_empty()
        && inputs.examples.files.is_empty()
        && matches!(options.measuring, Measuring::Never)
    {
        return Prepared::default();
    }
    let (words, sources, meter) = match OwnCode::read(&options.provider, wants_words) {
        Ok(OwnCode { words, sources, meter }) => (words, sources, Ok(meter)),
        Err(why) => (Words::default(), Sources::default(), Err(why)),
    };
    let is_whole = options.plays_built_ins() && options.types.is_empty() && options.shard.is_none();
    let is_cheap = |meter: &LineMeter| {
        is_whole || options.time.is_some() || meter.breakpoints.lines() <= MOST_LINES_IN_A_SHORT_RUN
    };
    let meter = match options.measuring {
        Measuring::Never => None,
        Measuring::IfCheap => {
            Some(meter.and_then(|it| is_cheap(&it).then_some(it).ok_or(TOO_LARGE)))
        }
        Measuring::Always => Some(meter),
    };
    Prepared { words, sources, meter }
}
