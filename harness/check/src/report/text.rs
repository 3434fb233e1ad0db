//! Outside text as it may be shown. Everything that a provider or a file says passes through here.

use std::sync::LazyLock;

use regex::Regex;
use textwrap::{Options, WordSplitter};

use crate::gate::printable;

/// Where prose wraps, before any indentation.
const PROSE_WIDTH: usize = 80;
const MOST_PROSE_LINES: usize = 12;
/// Where a line that can't wrap is cut.
pub const LONGEST_LINE: usize = 200;

/// GitHub's `##[`, Azure's `##vso[` and TeamCity's `##teamcity[` count anywhere in a line.
static CI_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"##([A-Za-z]*\[)").expect("the pattern is constant and tested"));

/// One line that means nothing to a terminal or a CI runner.
pub fn line(text: &str) -> String {
    line_within(text, LONGEST_LINE)
}

pub fn line_within(text: &str, most_characters: usize) -> String {
    let text = printable(&shorten(text, most_characters));
    let text = CI_COMMAND.replace_all(&text, r"#\#$1");
    let content = text.trim_start();
    let text = if content.starts_with("::") {
        format!("{}\\{content}", &text[..text.len() - content.len()])
    } else {
        text.to_string()
    };
    shorten(text.trim_end(), most_characters)
}

/// Wrapped lines, each as harmless as one from [`line`].
pub fn prose(text: &str) -> String {
    let text = shorten(text, PROSE_WIDTH * MOST_PROSE_LINES);
    let filled = text.lines().filter(|part| !part.trim().is_empty());
    let lines = filled.flat_map(|part| wrap(&printable(part)));
    first_lines(lines.map(|part| line(&part)).collect(), MOST_PROSE_LINES).join("\n")
}

/// Never splits a word, so that flags and paths can be copied.
pub fn wrap(text: &str) -> Vec<String> {
    let options =
        Options::new(PROSE_WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

pub fn first_lines(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most + 1 {
        let hidden = lines.split_off(most).len();
        lines.push(format!("... {}", count(hidden, "more line")));
    }
    lines
}

/// Puts a label before the first line and lines the others up under it.
pub fn hanging(label: &str, text: &str) -> String {
    let indent = " ".repeat(label.chars().count());
    format!("{label}{}\n", text.replace('\n', &format!("\n{indent}")))
}

/// As in `1 error` and `1,600 types`.
pub fn count(amount: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(amount), if amount == 1 { "" } else { "s" })
}

pub fn number(amount: usize) -> String {
    indicatif::HumanCount(amount as u64).to_string()
}

fn shorten(text: &str, most_characters: usize) -> String {
    if text.chars().nth(most_characters).is_none() {
        return text.to_owned();
    }
    text.chars().take(most_characters.saturating_sub(3)).chain("...".chars()).collect()
}

pub fn escape(words: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(words.to_owned(), |words, (from, to)| words.replace(*from, to))
}

pub fn html_line(words: &str) -> String {
    escape(&line_within(words, 2000))
}
