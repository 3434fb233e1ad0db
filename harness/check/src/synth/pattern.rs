//! Makes a string that a regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LENGTH: usize = 2_048;

/// Characters that validators are least likely to object to, best first.
const PREFERRED: &str = "a1A-_./:";

/// A short match. Open repeats are taken `repeat` times, so that a caller can ask for a longer one.
pub(super) fn sample(pattern: &str, repeat: u32) -> Option<String> {
    let hir = regex_syntax::ParserBuilder::new().nest_limit(32).build().parse(pattern).ok()?;
    let mut text = String::new();
    write(&hir, repeat, &mut text, &mut (4 * MAX_LENGTH))?;
    Some(text).filter(|text| !text.is_empty())
}

fn write(hir: &Hir, repeat: u32, text: &mut String, fuel: &mut usize) -> Option<()> {
    *fuel = fuel.checked_sub(1)?;
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Bytes(class)) => text.push(char::from(class.ranges().first()?.end())),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| {
                class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c))
            };
            text.push(PREFERRED.chars().find(has).or_else(|| Some(class.ranges().first()?.end()))?);
        }
        HirKind::Capture(capture) => write(&capture.sub, repeat, text, fuel)?,
        HirKind::Concat(parts) => {
            parts.iter().try_for_each(|part| write(part, repeat, text, fuel))?
        }
        HirKind::Alternation(choices) => {
            let is_substantial = |choice: &&Hir| choice.properties().minimum_len() != Some(0);
            write(choices.iter().find(is_substantial).or(choices.first())?, repeat, text, fuel)?;
        }
        HirKind::Repetition(repetition) => {
            let is_single =
                matches!(repetition.sub.kind(), HirKind::Class(_)) && repetition.max != Some(1);
            let wanted = if is_single { repeat } else { 0 };
            for _ in 0..wanted.min(repetition.max.unwrap_or(u32::MAX)).max(repetition.min) {
                write(&repetition.sub, repeat, text, fuel)?;
            }
        }
    }
    (text.len() <= MAX_LENGTH).then_some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_matches_its_pattern() {
        for pattern in [r"^vpc-[0-9a-f]{8}(\.x)?$", r"^$|^\d{12}$", r"^[A-Z]\w*:(one|two)+$"] {
            let text = sample(pattern, 3).unwrap();
            assert!(regex::Regex::new(pattern).unwrap().is_match(&text), "{pattern}: {text}");
        }
    }

    #[test]
    fn a_pattern_that_needs_too_much_gives_nothing() {
        assert_eq!(sample("((a{1000}){1000}){1000}", 1), None);
        assert_eq!(sample("(((){1000}){1000}){1000}", 1), None);
    }
}
