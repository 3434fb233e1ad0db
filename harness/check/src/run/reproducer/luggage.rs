//! The files that a scenario needs, gathered so that it plays in another folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use cty::Value;

use super::layout::{SCENARIO_FILE, STATE_FILE, STEPS_FOLDER};
use crate::model::secrets::signs;
use crate::play::{Stage, list_files, locate_file, read_small_file};
use crate::scenario::{Expr, ExprKind, Known, ProviderBlock, Scenario, Span};

/// By paths that stay below one folder.
pub(super) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Luggage<'a> {
    stage: &'a Stage,
    batch: Span,
    /// The paths that functions were given while the scenario was played.
    read: &'a BTreeSet<String>,
    pub files: Files,
    /// Those that an argument only names, for the provider to read.
    pub named: Files,
}

/// The path, if it can be the same in a reproducer's folder.
fn kept(path: &str) -> Option<PathBuf> {
    let parts = Path::new(path).components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.collect();
    let is_below = path.components().all(|part| matches!(part, Component::Normal(_)));
    let is_taken = [SCENARIO_FILE, STATE_FILE, STEPS_FOLDER].iter().any(|it| path.starts_with(it));
    // The CLI and a replay of the whole folder would take these for their own.
    let is_source = path.extension().is_some_and(|it| it == "tf" || it == "hcl");
    (is_below && !is_taken && !is_source && path.file_name().is_some()).then_some(path)
}

impl<'a> Luggage<'a> {
    /// Also rewrites the paths that can't stay as they are.
    pub fn pack(
        stage: &'a Stage,
        scenario: &mut Scenario,
        shared: &mut [ProviderBlock],
        read: &'a BTreeSet<String>,
    ) -> Self {
        let batch = scenario.span.clone();
        let mut luggage = Self { stage, batch, read, files: Files::new(), named: Files::new() };
        let no_files = |_: &str| Err("no file is read for a path".to_owned());
        let first = scenario.steps.first().map(|step| step.config.clone()).unwrap_or_default();
        let known = Known::new(&first, &no_files);
        for block in scenario.providers.iter_mut().chain(shared) {
            block.body.visit_exprs_mut(&mut |expr| luggage.pack_read(expr, &known));
        }
        for step in &mut scenario.steps {
            let config = step.config.clone();
            let known = Known::new(&config, &no_files);
            step.visit_exprs_mut(&mut |expr| {
                luggage.pack_read(expr, &known);
                luggage.pack_named(expr, &known);
            });
        }
        luggage.named.retain(|path, _| !luggage.files.contains_key(path));
        luggage
    }

    fn contents(&self, path: &str) -> Option<Vec<u8>> {
        read_small_file(&locate_file(self.stage, &self.batch, path)?).ok()
    }

    fn pack_read(&mut self, call: &mut Expr, known: &Known<'_, '_>) {
        // A reproducer's folder holds other files than the scenario's did.
        if let Some(("fileset", _)) = call.called()
            && let Some(listed) = known.value_with_folders(call, &|folder, depth| {
                let found = locate_file(self.stage, &self.batch, folder);
                list_files(&found.ok_or("it is the provider's")?, depth)
            })
        {
            call.kind = ExprKind::Literal(listed);
        }
        let Some(written) = call.file_path().cloned() else { return };
        let constant = known.value(&written).and_then(|it| Some(it.as_str()?.to_owned()));
        let paths = constant.clone().map_or(self.read.clone(), |path| [path].into());
        let mut moved = Vec::new();
        for path in paths {
            let Some(contents) = self.contents(&path) else { continue };
            let place = kept(&path).unwrap_or_else(|| {
                let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
                let mark = crate::model::stable_hash(&[&path]) >> 32;
                let kind = if signs::is_secret_file(Path::new(&path)) { "secret" } else { "copy" };
                let place = format!("files/{name}.{mark:08x}.{kind}");
                moved.push((path.as_str().to_owned(), Value::string(place.as_str())));
                place.into()
            });
            self.files.insert(place, contents);
        }
        let argument = match (constant, moved.first()) {
            (_, None) => return,
            (Some(_), Some((_, place))) => place.clone().into(),
            (None, _) => {
                let table = Value::object(moved.iter().map(|(from, to)| (&**from, to.clone())));
                Expr::call("lookup", vec![table.into(), written.clone(), written])
            }
        };
        if let ExprKind::Call { arguments, .. } = &mut call.kind {
            arguments[0] = argument;
        }
    }

    fn pack_named(&mut self, expr: &Expr, known: &Known<'_, '_>) {
        let is_text = matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Template(_));
        let value = (is_text && expr.span.0.is_some()).then(|| known.value(expr)).flatten();
        let Some(path) = value.as_ref().and_then(Value::as_str) else { return };
        if let Some(place) = kept(path).filter(|place| !signs::is_secret_file(place)) {
            self.named.extend(self.contents(path).map(|contents| (place, contents)));
        }
    }
}
