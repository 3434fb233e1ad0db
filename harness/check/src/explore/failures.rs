//! The ways in which an API fails an operation.

use serde_json::Value as Json;

use crate::model::script::{Answer, Fault, Route, Script};

/// The most requests that get through before the rest fail.
pub(super) const MAX_LEAD: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reply {
    Status(u16),
    /// With no body, since some clients take one that they don't know for the object.
    NotFound,
    Fault(Fault),
    Body(&'static str),
    /// For hours, told by `Retry-After`.
    Throttled,
    /// The same, told by `X-RateLimit-Reset`.
    OutOfQuota,
    Html,
    Redirect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Struck {
    All,
    /// Each GET succeeds.
    Writes,
    /// Each GET finds nothing, as before a create and after one that failed.
    WritesToNothing,
    /// All but this many at the start.
    After(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Failure(Reply, pub Struck);

/// The likeliest to find something come first. Clients seldom retry a 401, so it shows what they
/// make of an error at once.
pub(super) const FAILURES: &[Failure] = {
    use Fault::{Reset, Silence, Truncate};
    use Reply::{Body, Html, NotFound, OutOfQuota, Redirect, Status, Throttled};
    use Struck::{After, All, Writes, WritesToNothing};
    &[
        Failure(Status(401), All),
        Failure(Reply::Fault(Reset), All),
        Failure(NotFound, All),
        Failure(Reply::Fault(Silence), All),
        Failure(Status(401), WritesToNothing),
        Failure(Status(401), Writes),
        Failure(Reply::Fault(Reset), After(1)),
        Failure(Body("{}"), All),
        Failure(Status(500), All),
        Failure(OutOfQuota, All),
        Failure(Throttled, All),
        Failure(Status(401), After(1)),
        Failure(NotFound, After(1)),
        Failure(Body("null"), All),
        Failure(Reply::Fault(Truncate), All),
        Failure(Status(429), All),
        Failure(Status(204), All),
        Failure(Html, All),
        Failure(Redirect, All),
        Failure(Status(500), Writes),
        Failure(Status(500), After(1)),
        Failure(Reply::Fault(Silence), After(1)),
        Failure(Reply::Fault(Reset), After(2)),
        Failure(Status(401), After(2)),
        Failure(NotFound, After(2)),
        Failure(Reply::Fault(Reset), After(MAX_LEAD)),
        Failure(Status(401), After(MAX_LEAD)),
    ]
};

impl Reply {
    fn name(self) -> String {
        match self {
            Self::Status(status) => status.to_string(),
            Self::NotFound => "404".to_owned(),
            Self::Fault(fault) => fault.name().to_owned(),
            Self::Body(body) => body.to_owned(),
            Self::Throttled => "429 for hours".to_owned(),
            Self::OutOfQuota => "no quota left".to_owned(),
            Self::Html => "HTML".to_owned(),
            Self::Redirect => "a redirect".to_owned(),
        }
    }

    fn answer(self) -> Answer {
        let with = |status, headers: &[(&str, &str)], body: Option<&str>| Answer {
            status,
            headers: headers
                .iter()
                .map(|(name, it)| ((*name).to_owned(), (*it).to_owned()))
                .collect(),
            body: body.map(str::to_owned),
            ..Answer::default()
        };
        match self {
            Self::Status(status) => with(Some(status), &[], None),
            Self::NotFound => with(Some(404), &[], Some("")),
            Self::Fault(fault) => Answer { fault: Some(fault), ..Answer::default() },
            Self::Body(body) => with(None, &[], Some(body)),
            Self::Throttled => with(Some(429), &[("retry-after", "14400")], None),
            // A fixed moment keeps a case the same in every run.
            Self::OutOfQuota => {
                let quota = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "3786912000")];
                with(Some(403), &quota, Some(r#"{"message":"API rate limit exceeded"}"#))
            }
            Self::Html => {
                with(None, &[("content-type", "text/html")], Some("<p>Please sign in</p>"))
            }
            Self::Redirect => with(Some(302), &[("location", "/moved")], None),
        }
    }
}

fn made_up(json: &Json) -> Answer {
    Answer { made_up: true, ..Answer::of_json(json) }
}

/// Answers with these in turn, and then always with the last.
pub(super) fn after_lead(lead: &[Json], last: Answer) -> Vec<Route> {
    Vec::from_iter(Route::new("*", lead.iter().map(made_up).chain([last]).collect()))
}

impl Failure {
    pub fn name(self) -> String {
        match self.1 {
            Struck::All => self.0.name(),
            Struck::Writes => format!("{} for writes", self.0.name()),
            Struck::WritesToNothing => format!("{} for writes, and 404", self.0.name()),
            Struck::After(lead) => format!("{} from request {}", self.0.name(), lead + 1),
        }
    }

    /// Whether a client may remember it, and send nothing more.
    pub fn outlasts_its_call(self) -> bool {
        matches!(self.0, Reply::Throttled | Reply::OutOfQuota)
    }

    /// `lead` has the replies that take the operation from one request to the next. Gives nothing if
    /// it has too few requests. The template's own routes come first.
    pub fn script(self, written: &Script, lead: &[Json]) -> Option<Script> {
        let for_writes = |found| {
            Route::new("GET *", vec![found])
                .into_iter()
                .chain(after_lead(&[], self.0.answer()))
                .collect()
        };
        let routes = match self.1 {
            Struck::All => after_lead(&[], self.0.answer()),
            Struck::After(count) => after_lead(lead.get(..count)?, self.0.answer()),
            Struck::Writes => for_writes(made_up(lead.first().unwrap_or(&serde_json::json!({})))),
            Struck::WritesToNothing => for_writes(Reply::NotFound.answer()),
        };
        let routes = [written.routes.clone(), routes].concat();
        Some(Script { routes, fails_in_turn: false, ..written.clone() })
    }
}
