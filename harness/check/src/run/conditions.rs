//! What the shards of one run must have in common. It goes into their reports.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufRead;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};

use super::error::RunError;
use super::inputs::Inputs;
use super::options::Options;
use super::real_core;
use crate::explore::portable_name;
use crate::model::Digest;
use crate::play::Stage;
use crate::scenario::Source;

/// Enough to notice another file, and too few to confirm a guess at what it holds.
const DIGITS_FOR_TEXT: usize = 4;

/// Each is named as `merge` tells it to the user.
pub fn of(
    options: &Options,
    inputs: &Inputs,
    stage: &Stage,
) -> Result<BTreeMap<String, String>, RunError> {
    let texts = |files: &mut dyn Iterator<Item = &PathBuf>| {
        let mut parts = Vec::new();
        for file in files {
            // An example that can't be read is skipped, in every shard alike.
            let text = Source::read(file).map(|source| source.text.clone()).unwrap_or_default();
            let text = stage.redactor.redact(&text.replace("\r\n", "\n"));
            let patterns = inputs.settings.redactions.iter();
            parts.push(patterns.fold(text, |text, it| it.replace_all(&text, "").into_owned()));
        }
        short_digest(parts)
    };
    let names =
        |paths: &[PathBuf]| short_digest(paths.iter().map(|it| portable_name(it)).collect());
    let cli = options.confirm_with.as_deref().and_then(real_core::locate);
    let baseline = match &options.baseline {
        // Each shard's update changes what the next one reads.
        Some(file) if file.update => names(std::slice::from_ref(&file.path)),
        Some(file) => texts(&mut std::iter::once(&file.path)),
        None => String::new(),
    };
    let corpus = match options.time {
        // Each shard adds to what the next one reads.
        Some(_) => names(options.corpus.as_slice()),
        None => texts(&mut inputs.corpus.iter().map(|(path, _)| path)),
    };
    let updates_baseline = options.baseline.as_ref().is_some_and(|file| file.update);
    let mut types = options.types.clone();
    types.sort();
    let version = format!("{}, suite {}", env!("CARGO_PKG_VERSION"), builtin_scenarios::VERSION);
    let given = |is_given: bool| is_given.to_string();
    let conditions = [
        ("the version of provider-check", version),
        ("the provider's binary", binaries(std::slice::from_ref(&options.provider))?),
        ("the binaries of `--with`", binaries(&options.with)?),
        ("the binary of `--against`", binaries(options.against.as_slice())?),
        ("the settings", texts(&mut inputs.settings_file.iter())),
        ("the scenario files", texts(&mut inputs.scenario_files.iter())),
        ("the files of `--examples`", texts(&mut inputs.examples.files.iter())),
        ("the files of `--corpus`", corpus),
        ("`--type`", types.join(" ")),
        ("`--cases`", options.cases.map(|cases| cases.to_string()).unwrap_or_default()),
        ("`--time`", options.time.map(|time| format!("{time:?}")).unwrap_or_default()),
        ("`--changed`", given(options.changed)),
        ("`--no-apply`", given(stage.no_apply)),
        ("`--live`", given(options.live)),
        ("`--record`", given(options.record)),
        // A mock may get another port on each machine.
        ("`--allow-port`", options.allowed_ports.len().to_string()),
        ("`--allow-read`", names(&options.readable)),
        ("the binary of `--confirm-with`", binaries(cli.as_slice())?),
        ("`--baseline`", baseline),
        ("`--update-baseline`", given(updates_baseline)),
        ("`--snapshots`", names(options.snapshots.as_slice())),
        ("`--update-snapshots`", given(options.update_snapshots)),
    ];
    Ok(conditions.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn short_digest(mut parts: Vec<String>) -> String {
    parts.sort();
    let parts: Vec<&str> = parts.iter().map(String::as_str).chain([""]).collect();
    Digest::of(&parts).to_string()[..DIGITS_FOR_TEXT].to_owned()
}

fn binaries(files: &[PathBuf]) -> Result<String, RunError> {
    let digest = |file: &PathBuf| checksum(file).map_err(|it| RunError::io("read", file, &it));
    let mut digests = files.iter().map(digest).collect::<Result<Vec<_>, _>>()?;
    digests.sort();
    Ok(digests.join(" "))
}

fn checksum(file: &Path) -> io::Result<String> {
    let (mut reader, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(file)?), Sha256::new());
    while !reader.fill_buf()?.is_empty() {
        hash.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hex::encode(hash.finalize()))
}
