//! What the shards of one run must have in common. It goes into their reports.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};

use super::{Inputs, Options, RunError};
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
        parts.sort();
        Digest::of(&[&parts.join("\0")]).to_string()[..DIGITS_FOR_TEXT].to_owned()
    };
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
        ("the files of `--examples`", texts(&mut inputs.examples.values().flatten())),
        ("`--type`", types.join(" ")),
        ("`--cases`", options.cases.map(|cases| cases.to_string()).unwrap_or_default()),
        ("`--time`", options.time.map(|time| format!("{time:?}")).unwrap_or_default()),
        ("`--no-apply`", given(stage.no_apply)),
        ("`--live`", given(options.live)),
        ("`--record`", given(options.record)),
        ("`--allow-port`", given(!options.allowed_ports.is_empty())),
        ("`--allow-read`", given(!options.readable.is_empty())),
        ("`--confirm-with`", given(options.confirm_with.is_some())),
        ("`--baseline`", given(options.baseline.is_some())),
        ("`--snapshots`", given(options.snapshots.is_some())),
        ("`--update-snapshots`", given(options.update_snapshots)),
    ];
    Ok(conditions.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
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
