//! Works out the texts that the tests of one Go package build. What it can't know becomes a hole.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::go_file::GoFile;
use super::recognition::has_block;
use crate::explore::HOLE;
use crate::model::pattern;

/// Of one configuration.
const MAX_STEPS: usize = 5_000;
const MAX_DEPTH: usize = 48;
const MAX_BYTES: usize = 1 << 20;
/// Of a package: how many times its own size the texts may have, with those on the way to them.
const MAX_GROWTH: usize = 128;

/// A file of the package, and a token in it.
pub type At = (usize, usize);

struct Function<'a> {
    name: &'a str,
    file: usize,
    parameters: Vec<&'a str>,
    body: Range<usize>,
}

pub struct Package<'a> {
    pub files: &'a [GoFile],
    /// A method counts as a function, and is looked for in the caller's file first.
    functions: HashMap<(&'a str, Option<usize>), usize>,
    /// By their files and their places in those.
    all_functions: Vec<Function<'a>>,
    constants: HashMap<&'a str, At>,
}

impl<'a> Package<'a> {
    pub fn new(files: &'a [GoFile]) -> Self {
        let (functions, all_functions, constants) = Default::default();
        let mut package = Self { files, functions, all_functions, constants };
        for (index, file) in files.iter().enumerate() {
            for declaration in file.split(0..file.tokens.len(), "\n") {
                package.add_function(index, declaration);
            }
            for (name, all) in &file.assignments {
                let at = all.iter().find(|at| package.function_around((index, **at)).is_none());
                package.constants.extend(at.map(|at| (name.as_str(), (index, *at))));
            }
        }
        package
    }

    fn add_function(&mut self, index: usize, declaration: Range<usize>) -> Option<()> {
        let file = &self.files[index];
        let parts = Vec::from_iter(file.outermost(declaration));
        let is_method = file.word(*parts.get(1)?) == "(";
        let [name, list, .., body] = *parts.get(1 + usize::from(is_method)..)? else { return None };
        ([parts[0], list, body].map(|at| file.word(at)) == ["func", "(", "{"]).then_some(())?;
        for key in [None, Some(index)] {
            self.functions.insert((file.word(name), key), self.all_functions.len());
        }
        let parameters = file.split(file.inside(list), ",").into_iter();
        let parameters = parameters.map(|it| file.word(it.start)).collect();
        self.all_functions.push(Function {
            name: file.word(name),
            file: index,
            parameters,
            body: file.inside(body),
        });
        Some(())
    }

    pub fn name_around(&self, at: At) -> &'a str {
        self.function_around(at).map_or("a constant", |it| it.name)
    }

    fn function_around(&self, (file, token): At) -> Option<&Function<'a>> {
        let after =
            self.all_functions.partition_point(|it| (it.file, it.body.start) <= (file, token));
        self.all_functions[..after].last().filter(|it| it.file == file && it.body.contains(&token))
    }
}

/// What all tests of a package have taken so far.
pub struct Work {
    /// The literals that have gone into a text.
    pub used: HashSet<At>,
    bytes_left: usize,
}

impl Work {
    pub fn on(files: &[GoFile]) -> Self {
        let size: usize = files.iter().map(|it| it.source.text.len()).sum();
        Self { used: HashSet::new(), bytes_left: MAX_GROWTH * size + 16 * MAX_BYTES }
    }
}

/// The values that the function at hand was called with.
type Arguments<'a> = [(&'a str, String)];

/// For one test, in which a name stands for the same hole in each step.
pub struct Evaluator<'p, 'a> {
    package: &'p Package<'a>,
    work: &'p mut Work,
    holes: HashMap<String, usize>,
    steps: usize,
    depth: usize,
}

impl<'p, 'a> Evaluator<'p, 'a> {
    pub fn new(package: &'p Package<'a>, work: &'p mut Work) -> Self {
        Self { package, work, holes: HashMap::new(), steps: 0, depth: 0 }
    }

    pub fn text_from(&mut self, (file, token): At) -> Option<String> {
        self.steps = 0;
        self.sum(file, self.package.files[file].expression_from(token), &[])
    }

    fn hole_number(&mut self, name: &str) -> usize {
        let next = self.holes.len();
        *self.holes.entry(name.to_owned()).or_insert(next)
    }

    fn hole(&mut self, name: &str) -> String {
        format!("{HOLE}{}", self.hole_number(name))
    }

    fn written(&self, file: usize, range: &Range<usize>) -> &'a str {
        let GoFile { source, tokens, .. } = &self.package.files[file];
        &source.text[tokens[range.start].range.start..tokens[range.end - 1].range.end]
    }

    fn sum(&mut self, file: usize, range: Range<usize>, given: &Arguments<'a>) -> Option<String> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth > MAX_DEPTH || self.work.bytes_left == 0 {
            return None;
        }
        self.depth += 1;
        let (terms, mut text) = (self.package.files[file].split(range, "+"), None::<String>);
        for term in &terms {
            let value =
                (self.work.bytes_left > 0).then(|| self.term(file, term.clone(), given)).flatten();
            self.work.bytes_left =
                self.work.bytes_left.saturating_sub(value.as_ref().map_or(1, String::len));
            let value =
                value.or_else(|| (terms.len() > 1).then(|| self.hole(self.written(file, term))));
            if let Some(value) =
                value.filter(|_| text.as_ref().is_none_or(|it| it.len() <= MAX_BYTES))
            {
                text.get_or_insert_default().push_str(&value);
            }
        }
        self.depth -= 1;
        text.filter(|text| text.len() <= MAX_BYTES)
    }

    fn term(&mut self, index: usize, range: Range<usize>, given: &Arguments<'a>) -> Option<String> {
        let file = &self.package.files[index];
        match Vec::from_iter(file.outermost(range))[..] {
            [only] if file.word(only) == "(" => self.sum(index, file.inside(only), given),
            [only] => match (file.string(only), file.word(only)) {
                (Some(text), _) => {
                    self.work.used.insert((index, only));
                    Some(text)
                }
                (_, word) if word.parse::<f64>().is_ok_and(f64::is_finite) => Some(word.to_owned()),
                (_, word @ ("true" | "false")) => Some(word.to_owned()),
                (_, name) => Some(
                    self.variable(name, (index, only), given).unwrap_or_else(|| self.hole(name)),
                ),
            },
            [.., name, list] if file.word(list) == "(" => {
                self.call(index, file.word(name), list, given)
            }
            _ => None,
        }
    }

    /// Goes by the last assignment above, whatever branch that is in.
    fn variable(&mut self, name: &str, at: At, given: &Arguments<'a>) -> Option<String> {
        let (package, file) = (self.package, &self.package.files[at.0]);
        let start = package.function_around(at).map_or(at.1, |it| it.body.start);
        let all = file.assignments.get(name).map_or(&[][..], Vec::as_slice);
        let above =
            &all[all.partition_point(|it| *it < start)..all.partition_point(|it| *it < at.1)];
        // One that the name is itself a part of is not over yet.
        let mut over = above.iter().rev().map(|it| (*it, file.expression_from(it + 1)));
        let mut parts = Vec::new();
        while let Some((sign, value)) = over.find(|(_, value)| value.end <= at.1) {
            let (is_first, part) = (file.word(sign) != "+=", self.sum(at.0, value, given));
            parts
                .extend(part.filter(|_| parts.iter().map(String::len).sum::<usize>() <= MAX_BYTES));
            if is_first || self.steps > MAX_STEPS {
                break;
            }
        }
        if !above.is_empty() && (!parts.is_empty() || given.iter().all(|(own, _)| *own != name)) {
            return parts.into_iter().rev().reduce(|text, more| text + &more);
        }
        if let Some((_, value)) = given.iter().find(|(own, _)| *own == name) {
            return Some(value.clone());
        }
        let (file, sign) = *package.constants.get(name)?;
        self.sum(file, package.files[file].expression_from(sign + 1), &[])
    }

    fn call(
        &mut self,
        index: usize,
        name: &'a str,
        list: usize,
        given: &Arguments<'a>,
    ) -> Option<String> {
        let (package, file) = (self.package, &self.package.files[index]);
        let mut values = Vec::new();
        for argument in file.split(file.inside(list), ",") {
            let value = self.sum(index, argument.clone(), given);
            values.push(value.unwrap_or_else(|| self.hole(self.written(index, &argument))));
        }
        let own = [Some(index), None].iter().find_map(|it| package.functions.get(&(name, *it)));
        match (name, &values[..], own.map(|at| &package.all_functions[*at])) {
            (_, _, Some(Function { file: index, parameters, body, .. })) => {
                let given = Vec::from_iter(parameters.iter().copied().zip(values));
                let file = &package.files[*index];
                let last =
                    file.outermost(body.clone()).filter(|at| file.word(*at) == "return").last()?;
                self.sum(*index, file.expression_from(last + 1), &given)
            }
            ("Sprintf" | "Nprintf", [format, values @ ..], _) => Some(self.format(format, values)),
            ("Replace" | "ReplaceAll", [text, old, new, count @ ..], _) if !old.is_empty() => {
                let count = count.first().and_then(|it| it.parse().ok()).unwrap_or(usize::MAX);
                Some(text.replacen(old, new, count.min(MAX_BYTES / new.len().max(1))))
            }
            ("Itoa" | "FormatBool" | "TrimSpace" | "string", [only], _) => Some(only.clone()),
            ("Quote", [only], _) => Some(quoted(only)),
            // As a helper of another package that puts configurations together.
            _ => {
                values.into_iter().filter(|it| has_block(it)).reduce(|all, more| all + "\n" + &more)
            }
        }
    }

    /// Fills Go's verbs, and the `%{name}` that some providers' tests have.
    pub fn format(&mut self, format: &str, values: &[String]) -> String {
        let verb = pattern!(r"%\{(\w+)\}|%[-+#0-9.]*(?:\[([0-9]+)\])?[0-9.]*([a-zA-Z%])");
        let (mut next, mut room) = (0, MAX_BYTES);
        let fill = |found: &regex::Captures<'_>| {
            let verb = match (found.get(1).map(|it| it.as_str()), found.get(3)) {
                (Some("else" | "endif" | "endfor"), _) => return found[0].to_owned(),
                (Some(name), _) => return self.hole(name),
                (_, verb) => verb.map_or("", |it| it.as_str()),
            };
            if verb == "%" {
                return "%".to_owned();
            }
            next = found
                .get(2)
                .and_then(|it| it.as_str().parse().ok())
                .unwrap_or(next + 1)
                .min(MAX_BYTES);
            let value = values.get(next.wrapping_sub(1)).filter(|it| it.len() <= room);
            let value = value.cloned().unwrap_or_else(|| self.hole(&next.to_string()));
            room = room.saturating_sub(value.len());
            let hole = value.strip_prefix(HOLE).and_then(|number| number.parse::<usize>().ok());
            match (verb, hole) {
                ("q", _) => quoted(&value),
                ("t", Some(number)) => number.is_multiple_of(2).to_string(),
                ("d" | "f" | "g", Some(number)) => (1 + number % 9).to_string(),
                _ => value,
            }
        };
        verb.replace_all(format, fill).into_owned()
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
