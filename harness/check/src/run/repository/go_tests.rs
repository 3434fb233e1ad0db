//! The configurations and import ids in the acceptance tests of one Go package.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::go_file::GoFile;
use super::go_strings::{At, Evaluator, Package, Work};
use super::recognition::has_block;
use crate::explore::HOLE;
use crate::model::pattern;
use crate::scenario::Source;

const MAX_STEPS: usize = 6;

pub struct History {
    /// Its function, and which of that one's histories it is.
    pub test: String,
    pub steps: Vec<Arc<Source>>,
}

/// Those of one test.
pub struct Imports {
    /// Each after the name of its type.
    pub ids: Vec<(String, String)>,
    /// Also the steps that are in no history.
    pub configurations: Vec<Arc<Source>>,
}

#[derive(Default)]
pub struct Tests {
    pub histories: Vec<History>,
    pub imports: Vec<Imports>,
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
    let (package, mut work, mut tests) = (Package::new(files), Work::on(files), Tests::default());
    let mut counts = HashMap::new();
    let mut add = |at: At, steps: Vec<Arc<Source>>| {
        let name = package.name_around(at);
        let count = *counts.entry((at.0, name)).and_modify(|count| *count += 1).or_insert(1);
        let test = if count == 1 { name.to_owned() } else { format!("{name} {count}") };
        tests.histories.push(History { test, steps });
    };
    for (index, file) in files.iter().enumerate() {
        // By the list that they stand in.
        let mut lists = BTreeMap::<Option<usize>, Vec<usize>>::new();
        for at in (0..file.tokens.len()).filter(|at| file.word(*at) == "{") {
            lists.entry(file.tokens[at].parent).or_default().push(at);
        }
        for list in lists.into_values() {
            let (mut evaluator, mut steps) =
                (Evaluator::new(&package, &mut work), Vec::<Arc<Source>>::new());
            let mut imports = Imports { ids: Vec::new(), configurations: Vec::new() };
            for step in list.iter().copied() {
                let mut text = |name| evaluator.text_from((index, field(file, step, name)?));
                let config =
                    text("Config").filter(|it| has_block(it)).map(|it| source(file, step, &it));
                imports.configurations.extend(config.clone());
                match config.filter(|config| steps.last().is_none_or(|it| it.text != config.text)) {
                    Some(config) if field(file, step, "ExpectError").is_some() => {
                        add((index, step), vec![config])
                    }
                    config => steps.extend(config.filter(|_| steps.len() < MAX_STEPS)),
                }
                let id = text("ImportStateId");
                let import =
                    id.and_then(|id| Some((text("ResourceName")?.split_once('.')?.0.into(), id)));
                imports.ids.extend(import);
            }
            // A step that no history has may still hold a secret.
            let is_cut = steps.len() == MAX_STEPS;
            tests.imports.extend(Some(imports).filter(|it| is_cut || !it.ids.is_empty()));
            if !steps.is_empty() {
                add((index, list[0]), steps);
            }
        }
    }
    // Table tests and helpers take their configurations under other names.
    for (index, file) in files.iter().enumerate() {
        for at in 0..file.tokens.len() {
            let is_new = file.word(at).contains('{') && !work.used.contains(&(index, at));
            if let Some(text) = is_new.then(|| file.string(at)).flatten().filter(|it| has_block(it))
            {
                let filled = Evaluator::new(&package, &mut work).format(&text, &[]);
                add((index, at), vec![source(file, at, &filled)]);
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
        tests_of(texts).histories.iter().map(|it| it.steps.iter().map(words).collect()).collect()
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
        assert_eq!(
            tests_of(&[test, HELPERS]).imports[0].ids,
            [("a_b".into(), format!("team/{HOLE}0"))]
        );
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
    fn a_text_that_is_used_without_end_takes_no_more_than_a_multiple_of_its_file() {
        let (padding, uses) = ("#".repeat(900_000), "_ = []T{{Config: s}}\n".repeat(2_000));
        let text = format!("const s = `data \"a\" \"b\" {{}}\n{padding}`\nfunc f() {{\n{uses}}}");
        assert!((1..200).contains(&tests_of(&[&text]).histories.len()));
    }

    #[test]
    fn a_file_that_breaks_off_is_refused_at_its_line() {
        for text in ["\nx := `a", "\nx := \"a\nb\"", "\nf(", "\n)", "\n/* a"] {
            let error = GoFile::read(Source::new("a_test.go", text)).err().unwrap();
            assert_eq!(error.span.position().unwrap().0, 2, "{text}");
        }
    }
}
