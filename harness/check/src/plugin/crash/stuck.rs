//! Chooses the frame to blame for a call that waits on after Stop: the one that lost the context.

use super::go_source::Site;
use super::{Frame, split_location, wrappers};

pub const HANDLERS_WITHOUT_CONTEXT: &str = "handlers that take no context";
pub const CONTEXT_NOT_PASSED: &str = "handlers that don't pass their context on";

/// Positions in a goroutine's frames, which go from the innermost outwards.
pub struct Blame {
    pub culprit: usize,
    /// The provider's frame that began the request or the wait. The culprit, or one that it calls.
    pub requester: usize,
    pub habit: Option<&'static str>,
}

/// An argument, as far as a dump tells it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    /// Such as a pointer.
    Word,
    /// Such as a context, another interface or a string.
    Compound,
}

/// `state` is the goroutine's. Gives nothing if no frame of the provider's asked for the wait.
pub fn blame(state: &str, sites: &[Site], frames: &[Frame]) -> Option<Blame> {
    let stack: Vec<Call> = (sites.iter().zip(frames).enumerate())
        .map(|(position, (site, frame))| Call { position, site, frame })
        .collect();
    let alone =
        |call: &Call| Blame { culprit: call.position, requester: call.position, habit: None };
    if let Some(sleeper) = sleeper(state, &stack) {
        return Some(alone(sleeper));
    }
    let requester = requester(&stack)?;
    let outer = stack.get(requester.position..)?;
    let dispatcher = outer.iter().find(|call| call.is_dispatcher());
    let own: Vec<&Call> =
        outer.iter().take_while(|call| !call.is_dispatcher()).filter(|it| it.frame.own).collect();
    let handler = handler(&own)?;
    // What lies in the handler's file is taken for the type's own, and all else for shared.
    let in_type = own.iter().find(|call| call.file() == handler.file())?;
    let habit = if dispatcher.is_some_and(|sdk| is_legacy(handler, sdk)) {
        HANDLERS_WITHOUT_CONTEXT
    } else if in_type.position == requester.position {
        CONTEXT_NOT_PASSED
    } else {
        return Some(alone(requester));
    };
    Some(Blame { culprit: in_type.position, requester: requester.position, habit: Some(habit) })
}

/// The provider's frame that itself waits in a way which no context could end, unlike a `select`.
fn sleeper<'s, 'a>(state: &str, stack: &'s [Call<'a>]) -> Option<&'s Call<'a>> {
    let waiter = stack.iter().find(|call| !matches!(call.site.package(), "runtime" | "time"))?;
    (waiter.frame.own && matches!(state, "sleep" | "chan receive")).then_some(waiter)
}

fn requester<'s, 'a>(stack: &'s [Call<'a>]) -> Option<&'s Call<'a>> {
    // All that runs within the innermost client serves a request that was built outside it.
    let client = stack.iter().position(|call| call.site.function == "net/http.(*Client).do");
    let outside = stack.get(client.unwrap_or(0)..)?;
    outside.iter().find(|call| call.frame.own && !call.passes_on())
}

/// The type's own Create, Read or the like. What wraps it takes the same arguments.
fn handler<'s, 'a>(own: &[&'s Call<'a>]) -> Option<&'s Call<'a>> {
    let outermost = own.last()?;
    let is_wrapped = |call: &&&Call| {
        !call.is_closure()
            && !wrappers::is_interceptor(&call.frame.function)
            && call.arguments() == outermost.arguments()
    };
    Some(own.iter().rev().find(is_wrapped).unwrap_or(outermost))
}

/// Whether the SDK calls the handler as `(d, meta)` or `(d)`, perhaps on a receiver.
fn is_legacy(handler: &Call, dispatcher: &Call) -> bool {
    use Argument::{Compound, Word};
    match dispatcher.site.package().strip_suffix("/helper/schema") {
        Some(sdk) if sdk.ends_with("/v2") => matches!(
            handler.arguments().as_deref(),
            Some([Word] | [Word, Compound] | [Word, Word, Compound])
        ),
        // The first SDK has no other form.
        Some(_) => true,
        None => false,
    }
}

struct Call<'a> {
    position: usize,
    site: &'a Site<'a>,
    frame: &'a Frame,
}

impl Call<'_> {
    fn file(&self) -> &str {
        split_location(&self.frame.location).0
    }

    fn name(&self) -> &str {
        self.frame.function.rsplit('.').next().unwrap_or_default()
    }

    fn is_closure(&self) -> bool {
        self.name().trim_start_matches("func").parse::<u32>().is_ok()
    }

    /// Whether this is the part of an SDK that calls handlers.
    fn is_dispatcher(&self) -> bool {
        let package = self.site.package();
        !self.frame.own && ["/helper/schema", "/fwserver"].iter().any(|it| package.ends_with(it))
    }

    /// Whether it is handed a request that is already built, with whatever context that has.
    fn passes_on(&self) -> bool {
        // One that builds the request takes a method or a path, and strings are compound.
        let takes_only_pointers =
            self.arguments().is_some_and(|all| !all.contains(&Argument::Compound));
        self.frame.function.split('.').any(|name| name.eq_ignore_ascii_case("RoundTrip"))
            || wrappers::is_interceptor(&self.frame.function)
            || (wrappers::is_named_as_sender(self.name()) && takes_only_pointers)
    }

    /// Nothing for a call that was inlined.
    fn arguments(&self) -> Option<Vec<Argument>> {
        let mut depth = 0usize;
        let mut arguments = Vec::new();
        for piece in self.site.arguments.split(", ").filter(|piece| !piece.is_empty()) {
            if depth == 0 {
                let is_compound = piece.starts_with('{');
                arguments.push(if is_compound { Argument::Compound } else { Argument::Word });
            }
            depth = (depth + piece.matches('{').count()).saturating_sub(piece.matches('}').count());
        }
        (self.site.arguments != "...").then_some(arguments)
    }
}

#[cfg(test)]
mod tests;
