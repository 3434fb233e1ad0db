//! Reads a cassette of go-vcr, in its versions 1 and 2, as a recording.

use std::ffi::OsStr;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::stored::LARGEST_FILE;
use crate::model::read_text;
use crate::model::script::{Content, Recorded, Recording};
use crate::model::yaml::{self, Node};

/// They describe the bytes on the wire, which may have been others.
const WIRE_HEADERS: [&str; 3] = ["connection", "content-length", "transfer-encoding"];

/// A recording of ours is JSON, whatever its name.
pub fn is_cassette(path: &Path) -> bool {
    let is_yaml = |it: &OsStr| ["yaml", "yml"].iter().any(|own| it.eq_ignore_ascii_case(own));
    let is_json = || read_text(path, LARGEST_FILE).is_ok_and(|it| it.trim_start().starts_with('{'));
    path.extension().is_some_and(is_yaml) && path.exists() && !is_json()
}

pub(super) fn parse(text: &str) -> Result<Recording, String> {
    let root = yaml::parse(text)?.ok_or("it is empty")?;
    let interactions = root.get("interactions").ok_or("it has no `interactions`")?;
    let exchanges = (1..).zip(interactions.items()).map(|(number, it)| {
        exchange(it).ok_or(format!("interaction {number} lacks its method, URL or status code"))
    });
    let exchanges = exchanges.collect::<Result<_, _>>()?;
    Ok(Recording { format_version: Recording::FORMAT_VERSION, exchanges })
}

/// A request's headers are left out, as in a recording of ours.
fn exchange(interaction: &Node) -> Option<Recorded> {
    let (request, response) = (interaction.get("request")?, interaction.get("response")?);
    let headers = response.get("headers").map_or(&[][..], Node::entries).iter();
    let headers = headers.filter_map(|(name, values)| {
        let values = Vec::from_iter(values.items().iter().filter_map(|it| it.text()));
        Some((name.text()?.to_lowercase(), values.join(", ")))
    });
    Some(Recorded {
        method: request.get("method")?.text()?.to_owned(),
        url: request.get("url")?.text()?.to_owned(),
        request: body(request),
        status: response.get("code")?.text()?.parse().ok()?,
        headers: headers.filter(|(name, _)| !WIRE_HEADERS.contains(&name.as_str())).collect(),
        reply: body(response),
    })
}

fn body(message: &Node) -> Option<Content> {
    let Node::Scalar { text, tag, .. } = message.get("body")? else { return None };
    match tag.as_deref() {
        Some("binary") => Content::of(&STANDARD.decode(text.replace(['\n', ' '], "")).ok()?),
        _ => Content::of(text.as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interaction_becomes_an_exchange() {
        let text = "---\nversion: 2\ninteractions:\n\
            - request: {body: '{\"b\": 1}', headers: {Authorization: [k]}, url: 'http://a/b', method: PUT}\n  \
              response: {body: !!binary /w==, headers: {Content-Length: ['1'], Vary: [a, b]}, code: 201}\n";
        let expected = r#"[{"method":"PUT","url":"http://a/b","request":{"json":{"b":1}},"status":201,"headers":{"vary":"a, b"},"reply":{"base64":"/w=="}}]"#;
        assert_eq!(serde_json::to_string(&parse(text).unwrap().exchanges).unwrap(), expected);
        assert!(parse(&text.replace("code", "kode")).unwrap_err().contains("interaction 1 lacks"));
    }
}
