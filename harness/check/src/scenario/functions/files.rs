//! Files and paths. Only the scope reads files and knows where things are.

use cty::{Type, Value};
use globset::GlobBuilder;

use super::Sort::{Any, Bool, Str};
use super::encoding::base64;
use super::{Arguments, Fault, Function, Outcome, fault, function, string};
use crate::scenario::Reference;

pub(super) const FUNCTIONS: &[Function] = &[
    function("file", &[Str], Str, |args| {
        let not_text = |_| fault(0, "this file is not UTF-8 text; use `filebase64`");
        string(String::from_utf8(read(args)?).map_err(not_text)?)
    }),
    function("filebase64", &[Str], Str, |args| string(base64(&read(args)?))),
    function("fileexists", &[Str], Bool, |args| Ok(Value::Bool(read(args).is_ok()))),
    function("fileset", &[Str, Str], Any, file_set),
    function("basename", &[Str], Str, |args| {
        let last = args.text(0).split('/').rfind(|part| !part.is_empty());
        string(last.unwrap_or(if args.text(0).is_empty() { "." } else { "/" }))
    }),
    function("dirname", &[Str], Str, |args| {
        string(clean(args.text(0).trim_end_matches(|character| character != '/')))
    }),
    function("abspath", &[Str], Str, |args| match args.text(0) {
        path if path.starts_with('/') => string(clean(path)),
        path => under_working_folder(args, path),
    }),
    // The user's home folder is out of a provider's reach, so its working folder stands in.
    function("pathexpand", &[Str], Str, |args| match args.text(0).strip_prefix('~') {
        None => string(args.text(0)),
        Some(rest) if rest.is_empty() || rest.starts_with('/') => under_working_folder(args, rest),
        Some(_) => Err(fault(0, "another user's home folder can't be expanded")),
    }),
];

pub(super) fn read(args: &Arguments) -> Result<Vec<u8>, Fault> {
    args.scope.read_file(args.text(0)).map_err(|message| fault(0, message))
}

fn file_set(args: &Arguments) -> Outcome {
    let pattern = clean(args.text(1));
    // Only the folder that the pattern starts with is looked into.
    let fixed = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
    let (below, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let glob = GlobBuilder::new(rest).literal_separator(true).empty_alternates(true).build();
    let glob = glob.map_err(|error| fault(1, error.kind().to_string()))?.compile_matcher();
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let folder = clean(&format!("{}/{below}", clean(args.text(0))));
    let files = args.scope.list_files(&folder, depth).map_err(|message| fault(0, message))?;
    let matching = files.iter().filter(|file| glob.is_match(file));
    Ok(Value::set(Type::String, matching.map(|file| Value::string(format!("{below}{file}")))))
}

fn under_working_folder(args: &Arguments, path: &str) -> Outcome {
    let folder = args.scope.lookup(&Reference::Path("cwd".into()))?;
    folder.as_str().map_or(Ok(folder.clone()), |folder| string(clean(&format!("{folder}/{path}"))))
}

/// The shortest path that reads the same, without a look at the disk.
fn clean(path: &str) -> String {
    let is_rooted = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && (is_rooted || parts.last().is_some_and(|last| *last != "..")) {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    match (is_rooted, parts.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ".".into(),
        (false, joined) => joined,
    }
}
