//! Reads a text as it was before it was escaped for JSON, Go, Python, a URL or HTML.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// A value in JSON, in a URL, in a message that is quoted again.
const MAX_LAYERS: usize = 4;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"\\u(?<high>[dD][89abAB]HH)\\u(?<low>HHHH)",
        r"(?:\\u\{|\&\#[xX])(?<braced>H{1,6})[};]",
        r"\\u(?<short>HHHH)|\\U(?<long>H{8})|&\#(?<decimal>[0-9]{1,7});",
        r"(?:\\x|%)(?<byte>HH)",
        r"\\(?<letter>[abfnrtv[:punct:] ])|&(?<entity>amp|lt|gt|quot|apos);",
    ];
    let pattern = kinds.join("|").replace('H', "[[:xdigit:]]");
    Regex::new(&pattern).expect("the pattern is constant and tested")
});

fn meaning(escape: &Captures<'_>) -> Option<Vec<u8>> {
    let text = |name| str::from_utf8(escape.name(name)?.as_bytes()).ok();
    let hex = |name| u32::from_str_radix(text(name)?, 16).ok();
    if let Some(byte) = hex("byte") {
        return Some(vec![u8::try_from(byte).ok()?]);
    }
    let character = match text("letter").or(text("entity")) {
        Some("a") => '\x07',
        Some("b") => '\x08',
        Some("f") => '\x0c',
        Some("n") => '\n',
        Some("r") => '\r',
        Some("t") => '\t',
        Some("v") => '\x0b',
        Some("amp") => '&',
        Some("lt") => '<',
        Some("gt") => '>',
        Some("quot") => '"',
        Some("apos") => '\'',
        Some(itself) => itself.chars().next()?,
        None => match hex("high").zip(hex("low")) {
            Some((high, low)) => char::decode_utf16([high as u16, low as u16]).next()?.ok()?,
            None => {
                let code = ["braced", "short", "long"].into_iter().find_map(hex);
                char::from_u32(code.or_else(|| text("decimal")?.parse().ok())?)?
            }
        },
    };
    Some(character.to_string().into_bytes())
}

/// A text with one layer of escapes taken off.
struct Layer {
    bytes: Vec<u8>,
    /// Where each escape ends, here and in the text below.
    ends: Vec<(usize, usize)>,
}

impl Layer {
    fn above(text: &[u8]) -> Option<Self> {
        let (mut bytes, mut ends, mut copied) = (Vec::new(), Vec::new(), 0);
        for escape in ESCAPE.captures_iter(text) {
            let Some((whole, plain)) = escape.get(0).zip(meaning(&escape)) else { continue };
            bytes.extend(&text[copied..whole.start()]);
            bytes.extend(plain);
            copied = whole.end();
            ends.push((bytes.len(), copied));
        }
        (copied > 0).then(|| Self { bytes: [&bytes, &text[copied..]].concat(), ends })
    }

    fn below(&self, position: usize) -> usize {
        let passed = &self.ends[..self.ends.partition_point(|(end, _)| *end <= position)];
        passed.last().map_or(position, |(end, below)| below + position - end)
    }
}

/// A text, and what it says under each layer of escapes.
pub(super) struct Readings<'a> {
    text: &'a str,
    layers: Vec<Layer>,
}

impl<'a> Readings<'a> {
    pub fn of(text: &'a str) -> Self {
        let layers = std::iter::successors(Layer::above(text.as_bytes()), |layer: &Layer| {
            Layer::above(&layer.bytes)
        });
        Self { text, layers: layers.take(MAX_LAYERS).collect() }
    }

    /// The text itself comes first.
    pub fn all(&self) -> impl Iterator<Item = &[u8]> {
        std::iter::once(self.text.as_bytes()).chain(self.layers.iter().map(|it| &*it.bytes))
    }

    /// The whole characters of the text that a part of one reading comes from.
    pub fn source(&self, reading: usize, part: Range<usize>) -> Range<usize> {
        let layers = || self.layers[..reading].iter().rev();
        let [start, end] =
            [part.start, part.end].map(|at| layers().fold(at, |at, layer| layer.below(at)));
        let is_boundary = |at: &usize| self.text.is_char_boundary(*at);
        let end = (end..self.text.len()).find(is_boundary).unwrap_or(self.text.len());
        (0..=start).rfind(is_boundary).unwrap_or(0)..end
    }
}
