//! The configurations and import ids in the acceptance tests of one Go package.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::go_file::GoFile;
use super::go_strings::{Evaluator, Package};
use super::has_block;
use crate::explore::HOLE;
use crate::model::pattern;
use crate::scenario::Source;

#[derive(Default)]
pub struct Tests {
    /// Each with the configurations of its steps.
    pub histories: Vec<Vec<Arc<Source>>>,
    /// Each after the name of its type.
    pub import_ids: Vec<(String, String)>,
}

/// Where the value of the field starts, in a literal such as a test's step.
fn field(file: &GoFile, opener: usize, name: &str) -> Option<usize> {
    let is_it = |at: &usize| file.word(*at) == name && file.word(at + 1) == ":";
    file.outermost(file.inside(opener)).find(is_it).map(|at| at + 2)
}

fn source(file: &GoFile, token: usize, text: &str) -> Arc<Source> {
    // A hole where a block or an argument would start stands for one that we can't know.
    let in_place_of_block =
        pattern!(&format!(r"(?m)^[ \t]*(?:{HOLE}[0-9]+[ \t]*)+($|(?:resource|data) )"));
    let text = in_place_of_block.replace_all(text, "$1");
    Source::part(&file.source.path, text, file.tokens[token].line - 1)
}

pub fn read(files: &[GoFile]) -> Tests {
    let (package, mut used, mut tests) = (Package::new(files), HashSet::new(), Tests::default());
    for (index, file) in files.iter().enumerate() {
        // By the list that they stand in.
        let mut steps = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for at in (0..file.tokens.len()).filter(|at| file.word(*at) == "{") {
            steps.entry(file.tokens[at].parent).or_default().push(at);
        }
        for steps in steps.into_values() {
            let (mut evaluator, mut history) = (Evaluator::new(&package, &mut used), Vec::new());
            for step in steps {
                let mut text = |name| evaluator.text_from((index, field(file, step, name)?));
                if let Some(config) = text("Config").filter(|it| has_block(it)) {
                    let config = source(file, step, &config);
                    match field(file, step, "ExpectError") {
                        Some(_) => tests.histories.push(vec![config]),
                        None => history.push(config),
                    }
                }
                let id = text("ImportStateId").map(|id| id.replace(HOLE, "example"));
                let import =
                    id.and_then(|id| Some((text("ResourceName")?.split_once('.')?.0.into(), id)));
                tests.import_ids.extend(import);
            }
            tests.histories.extend((!history.is_empty()).then_some(history));
        }
    }
    // Table tests and helpers take their configurations under other names.
    for (index, file) in files.iter().enumerate() {
        for at in 0..file.tokens.len() {
            let is_new = file.word(at).contains('{') && !used.contains(&(index, at));
            if let Some(text) = is_new.then(|| file.string(at)).flatten().filter(|it| has_block(it))
            {
                let filled = Evaluator::new(&package, &mut used).format(&text, &[]);
                tests.histories.push(vec![source(file, at, &filled)]);
            }
        }
    }
    tests
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests_of(texts: &[&str]) -> Tests {
        let file = |text: &&str| GoFile::read(Source::new("a_test.go", *text)).unwrap();
        read(&Vec::from_iter(texts.iter().map(file)))
    }

    fn histories(texts: &[&str]) -> Vec<Vec<String>> {
        let words = |it: &Arc<Source>| Vec::from_iter(it.text.split_whitespace()).join(" ");
        tests_of(texts).histories.iter().map(|steps| steps.iter().map(words).collect()).collect()
    }

    const HELPERS: &str = r#"package a
        const (
            size = 3 // A comment with a ` in it.
        )
        func (r Thing) config(name, note string, on bool) string {
            return other.Compose(other.Base(), fmt.Sprintf(`
                resource "a_b" "c" {
                  %[4]s
                  name = %[1]q
                  note = "%s 100%%"
                  on   = %t
                }`, name, note, on, other.More()))
        }"#;

    #[test]
    fn the_steps_of_a_test_are_one_history_with_the_values_of_its_calls() {
        let test = r#"package a
            func TestA(t *testing.T) {
                name := acctest.RandString(5)
                first := r.config(name, "é\u00e9", true)
                resource.Test(t, resource.TestCase{Steps: []resource.TestStep{
                    {Config: first},
                    {Config: "data \"a_b\" \"c\" { size = " +
                        strconv.Itoa(size) + " }", ExpectError: x},
                    {ResourceName: "a_b.c", ImportStateId: "team/" + name},
                    {
                        Config: strings.Replace(first, "true", "false", 1),
                    },
                }})
            }"#;
        let step =
            |on| format!(r#"resource "a_b" "c" {{ name = "{HOLE}0" note = "éé 100%" on = {on} }}"#);
        let rejected = r#"data "a_b" "c" { size = 3 }"#.to_owned();
        assert_eq!(histories(&[test, HELPERS]), [vec![rejected], vec![step(true), step(false)]]);
        assert_eq!(tests_of(&[test, HELPERS]).import_ids, [("a_b".into(), "team/example0".into())]);
    }

    #[test]
    fn a_literal_that_no_step_uses_stands_alone() {
        let alone = format!(
            r#"resource "a_b" "c" {{ name = "{HOLE}1" note = "{HOLE}2 100%" on = false }}"#
        );
        assert_eq!(histories(&[HELPERS]), [[alone]]);
    }

    #[test]
    fn code_that_never_ends_or_doubles_gives_no_configuration() {
        let doubling = "s += s\n".repeat(200);
        let text = format!(
            "func f() string {{ return f() + f() }}\nfunc g() {{\ns := `a`\n{doubling}_ = []T{{{{Config: f()}}, {{Config: s}}}}\n}}"
        );
        assert!(histories(&[&text]).is_empty());
    }

    #[test]
    fn a_file_that_breaks_off_is_refused_at_its_line() {
        for text in ["\nx := `a", "\nx := \"a\nb\"", "\nf(", "\n)", "\n/* a"] {
            let error = GoFile::read(Source::new("a_test.go", text)).err().unwrap();
            assert_eq!(error.span.position().unwrap().0, 2, "{text}");
        }
    }
}
