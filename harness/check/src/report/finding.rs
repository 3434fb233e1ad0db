//! One finding, as a compiler would put it.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level as Heading, Message, Snippet};

use super::{Palette, text};
use crate::contract::Rule;
use crate::model::{Core, Excerpt, Finding, Kind, Level, Occurrence, Reach};

const LINES_BEFORE_MARK: usize = 6;
const LINES_AFTER_MARK: usize = 4;
const DETAILS_IN_FULL: usize = 40;
const DETAILS_IN_BRIEF: usize = 6;
const OCCURRENCES_SHOWN: usize = 3;
const LONGEST_MESSAGE: usize = 400;
/// A command is of no use once it is cut, so this is as long as a path can be.
pub const LONGEST_COMMAND: usize = 4096;

/// `of_group` are notes on the findings that this one stands for.
pub fn in_full(finding: &Finding, of_group: Vec<Message<'static>>, palette: Palette) -> String {
    let rule = Rule::from_id(&finding.rule);
    let user_sees = finding.user_sees.as_deref().or(rule.map(Rule::user_sees));
    let notes = [
        Some(note("where", text::prose(&place(finding)))),
        source(finding),
        Some(note("trigger", text::prose(&trigger(finding)))),
        details(finding, DETAILS_IN_FULL),
        requests(finding),
        user_sees.map(|sight| note("user sees", text::prose(sight))),
        finding.only_in.map(|core| note("note", only_in(core).into())),
        finding.flaky.then(|| note("flaky", FLAKY.into())),
        confirmation(finding),
        spread(finding),
        other_occurrences(finding, OCCURRENCES_SHOWN),
        rule.map(|rule| Heading::HELP.message(text::prose(rule.fix()))),
        Some(note("id", text::line(&finding.id))),
        replay(finding),
        other_lines(finding),
    ];
    let notes = notes.into_iter().flatten().chain(of_group);
    let excerpt = finding.excerpt.as_ref().and_then(snippet);
    palette.draw(titled(finding).elements(excerpt).elements(notes))
}

pub fn in_brief(finding: &Finding, of_group: Vec<Message<'static>>, palette: Palette) -> String {
    let notes = [
        Some(note("where", text::prose(&place(finding)))),
        source(finding),
        Some(note("trigger", text::prose(&trigger(finding)))),
        details(finding, DETAILS_IN_BRIEF),
        requests(finding),
        finding.only_in.map(|core| note("note", only_in(core).into())),
        finding.flaky.then(|| note("flaky", FLAKY.into())),
        confirmation(finding),
        spread(finding),
        other_occurrences(finding, 1),
        Rule::from_id(&finding.rule)
            .map(|rule| Heading::HELP.message(format!("run `provider-check explain {rule}`"))),
        Some(note("id", text::line(&finding.id))),
        replay(finding),
        other_lines(finding),
    ];
    let notes = notes.into_iter().flatten().chain(of_group);
    palette.draw(titled(finding).elements(notes))
}

/// As in `error[provider-crashed]`.
pub fn label(finding: &Finding) -> String {
    format!("{}[{}]", finding.level.name(), finding.rule)
}

fn source(finding: &Finding) -> Option<Message<'static>> {
    let exact = finding.location.as_ref().map(|it| note("source", text::line(it)));
    exact.or(finding
        .source
        .as_ref()
        .filter(|_| finding.generated)
        .map(|it| note("near", text::line(it))))
}

const FLAKY: &str = "it did not happen again when it was replayed on a new process";

fn titled(finding: &Finding) -> Group<'static> {
    let heading = match finding.level {
        Level::Error => Heading::ERROR,
        Level::Warning => Heading::WARNING,
    };
    let message = text::line_within(&finding.message, LONGEST_MESSAGE);
    Group::with_title(heading.primary_title(message).id(text::line(&finding.rule)))
}

pub fn note(label: &'static str, safe_text: String) -> Message<'static> {
    Heading::NOTE.with_name(label).message(safe_text)
}

/// The line to point an editor at: the provider's own, or else the scenario's.
pub fn source_line(finding: &Finding) -> Option<(&str, usize)> {
    let own = finding.location.iter().chain(&finding.source).find_map(|it| file_and_line(it));
    let in_scenario = finding.excerpt.as_ref().map(|excerpt| (excerpt.file.as_str(), excerpt.line));
    own.or(in_scenario).filter(|(_, line)| *line > 0)
}

pub fn file_and_line(location: &str) -> Option<(&str, usize)> {
    let (file, line) = location.rsplit_once(':')?;
    Some((file, line.parse().ok().filter(|line| *line > 0)?))
}

/// The one place to name for a finding: where it is new, if the baseline knows it from elsewhere.
pub fn first_address(finding: &Finding) -> String {
    match finding.new_occurrences.first() {
        Some(new) => address(new.kind, &new.type_name, new.path.as_deref()),
        None => address(finding.kind, &finding.type_name, finding.path.as_deref()),
    }
}

/// What is new about a cause that the baseline knows.
fn spread(finding: &Finding) -> Option<Message<'static>> {
    let places = finding.new_occurrences.iter();
    let places = places.map(|it| text::line(&address(it.kind, &it.type_name, it.path.as_deref())));
    let list = text::first_lines(places.collect(), DETAILS_IN_BRIEF).join("\n");
    (!list.is_empty()).then(|| note("new at", list))
}

pub fn place(finding: &Finding) -> String {
    let mut place = format!("{} {}", noun(finding.kind), finding.type_name);
    if let Some(path) = &finding.path {
        place.push_str(&format!(", attribute {path}"));
    }
    if let Some(rpc) = &finding.rpc {
        place.push_str(&format!(", in {rpc}"));
    }
    place
}

pub fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Data => "data source",
        Kind::Ephemeral => "ephemeral resource",
        Kind::List => "list resource",
        Kind::StateStore => "state store",
        Kind::Provider | Kind::Resource | Kind::Function | Kind::Action => kind.name(),
    }
}

/// As in `data.example_bucket.tags`.
pub fn address(kind: Kind, type_name: &str, path: Option<&str>) -> String {
    let prefix = if kind == Kind::Resource { String::new() } else { format!("{}.", kind.name()) };
    match path {
        Some(path) if path.starts_with('[') => format!("{prefix}{type_name}{path}"),
        Some(path) => format!("{prefix}{type_name}.{path}"),
        None => format!("{prefix}{type_name}"),
    }
}

fn trigger(finding: &Finding) -> String {
    let input = in_plain_words(finding.reach);
    match finding.scenario.as_str() {
        "" => input.to_owned(),
        scenario => format!("{input} (scenario \"{scenario}\")"),
    }
}

pub fn in_plain_words(reach: Reach) -> &'static str {
    match reach {
        Reach::Config => "a configuration that a user can write",
        Reach::State => "damaged or hand-edited state",
        Reach::Api => "an API that fails, stalls or gives an odd reply",
        Reach::OldState => "guessed state of an older schema version",
        Reach::Wire => "a request that core never sends",
    }
}

pub fn only_in(core: Core) -> &'static str {
    match core {
        Core::OpenTofu => "only OpenTofu rejects this; Terraform accepts it",
        Core::Terraform => "only Terraform rejects this; OpenTofu accepts it",
    }
}

fn confirmation(finding: &Finding) -> Option<Message<'static>> {
    let verdict = match finding.confirmed? {
        true => "yes, the real CLI shows it too",
        false => "no, the real CLI did not show it, so it is only a warning",
    };
    Some(note("confirmed", verdict.into()))
}

fn details(finding: &Finding, most: usize) -> Option<Message<'static>> {
    let lines = finding.details.iter().flat_map(|detail| detail.lines());
    let lines: Vec<_> = lines.map(text::line).filter(|line| !line.is_empty()).collect();
    (!lines.is_empty()).then(|| note("details", text::first_lines(lines, most).join("\n")))
}

fn requests(finding: &Finding) -> Option<Message<'static>> {
    let lines: Vec<_> = finding.requests.iter().map(|request| text::line(request)).collect();
    (!lines.is_empty())
        .then(|| note("requests", text::first_lines(lines, DETAILS_IN_BRIEF).join("\n")))
}

fn other_occurrences(finding: &Finding, most: usize) -> Option<Message<'static>> {
    let shown_above = (finding.kind, &finding.type_name, &finding.path, &finding.location);
    let others: Vec<&Occurrence> = finding
        .occurrences
        .iter()
        .filter(|it| (it.kind, &it.type_name, &it.path, &it.location) != shown_above)
        .collect();
    let describe = |other: &&Occurrence| {
        let address = address(other.kind, &other.type_name, other.path.as_deref());
        text::line(&match &other.location {
            Some(location) if other.location != finding.location => {
                format!("{address} ({location})")
            }
            _ => address,
        })
    };
    let mut list = others.iter().take(most).map(describe).collect::<Vec<_>>().join("\n");
    if others.len() > most {
        list.push_str(&format!(" and {} more", text::number(others.len() - most)));
    }
    (!others.is_empty()).then(|| note("also at", list))
}

fn replay(finding: &Finding) -> Option<Message<'static>> {
    let command = finding.replay.as_ref().map(|command| ("replay", command));
    let (label, value) = command.or(finding.reproducer.as_ref().map(|it| ("reproducer", it)))?;
    Some(note(label, text::line_within(value, LONGEST_COMMAND)))
}

fn other_lines(finding: &Finding) -> Option<Message<'static>> {
    let lines = finding.other_lines.iter().flat_map(|other| {
        let command = other.replay.as_ref().map(|command| format!("  replay: {command}"));
        let way = command.or(other.reproducer.as_ref().map(|it| format!("  reproducer: {it}")));
        let way = way.map(|way| text::line_within(&way, LONGEST_COMMAND));
        [text::line(&other.location)].into_iter().chain(way)
    });
    let lines: Vec<_> = lines.collect();
    (!lines.is_empty()).then(|| note("same panic at", lines.join("\n")))
}

/// The lines around the marked one. An excerpt that lacks that line is left out.
fn snippet(excerpt: &Excerpt) -> Option<Snippet<'static, Annotation<'static>>> {
    let marked = excerpt.line.checked_sub(excerpt.first_line)?;
    let skipped = marked.saturating_sub(LINES_BEFORE_MARK);
    let marked = marked - skipped;
    let window = excerpt.text.lines().skip(skipped).take(marked + 1 + LINES_AFTER_MARK);
    let lines: Vec<String> = window.map(text::line).collect();
    let line = lines.get(marked)?;
    let end = lines.iter().take(marked).map(|line| line.len() + 1).sum::<usize>() + line.len();
    let mark = AnnotationKind::Primary.span(end - line.trim_start().len()..end);
    Some(
        Snippet::source(lines.join("\n"))
            .line_start(excerpt.first_line + skipped)
            .path(text::line(&excerpt.file))
            .fold(false)
            .annotation(mark),
    )
}
