//! The shell command that replays a finding.

use std::path::Path;

use crate::run::options::Options;

/// As a shell reads it.
pub(super) fn word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+@".contains(c));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The run's command line, as far as a replay needs it.
pub fn command(options: &Options) -> String {
    let provider =
        if options.specimen_faults.is_some() { "demo".to_owned() } else { word(&options.provider) };
    let mut words = vec!["provider-check".to_owned(), provider];
    words.extend(options.with.iter().map(|path| format!("--with {}", word(path))));
    words.extend(options.against.iter().map(|path| format!("--against {}", word(path))));
    words.extend(options.config.iter().map(|path| format!("--config {}", word(path))));
    words.extend(
        options
            .readable
            .iter()
            .chain(&options.examples)
            .map(|path| format!("--allow-read {}", word(path))),
    );
    words.extend(options.allowed_ports.iter().map(|port| format!("--allow-port {port}")));
    words.extend(options.live.then(|| "--live".to_owned()));
    words.join(" ")
}
