//! Whether a run measures the provider's lines.

use super::inputs::Inputs;
use super::options::{Measuring, Options};
use crate::plugin::{LineMeter, OwnCode, Words};

/// A larger provider reaches so many lines as it starts that a short run would mostly wait for that.
const MOST_LINES_IN_A_SHORT_RUN: usize = 100_000;
const TOO_LARGE: &str =
    "that would slow down a run of part of so large a provider; an `lcov` report has them anyway";

/// Gives the provider's words, and its meter or why there is none although one is wanted.
pub fn prepare(
    options: &Options,
    inputs: &Inputs,
) -> (Words, Option<Result<LineMeter, &'static str>>) {
    // A word such as `default` may name an object on a server of the user's.
    let wants_words =
        !inputs.templates.is_empty() && !options.live && options.allowed_ports.is_empty();
    if !wants_words && matches!(options.measuring, Measuring::Never) {
        return Default::default();
    }
    let (words, meter) = match OwnCode::read(&options.provider, wants_words) {
        Ok(OwnCode { words, meter }) => (words, Ok(meter)),
        Err(why) => (Words::default(), Err(why)),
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
    (words, meter)
}
