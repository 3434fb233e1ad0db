//! Text in other encodings than UTF-8.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, mem};

use super::Sort::Str;
use super::encoding::{base64, from_base64};
use super::{Arguments, Fault, Function, Outcome, fault, function, string};

pub(super) const FUNCTIONS: &[Function] = &[
    function("textencodebase64", &[Str, Str], Str, encode),
    function("textdecodebase64", &[Str, Str], Str, decode),
];

/// Core goes by IANA's names, which give the first three another meaning than the web's.
#[derive(PartialEq)]
enum Charset {
    Ascii,
    Latin1,
    /// Big-endian, unless a byte order mark says otherwise.
    Utf16,
    Other(&'static Encoding),
}

fn charset(args: &Arguments) -> Result<Charset, Fault> {
    Ok(match &*args.text(1).trim().to_lowercase() {
        "us-ascii" => Charset::Ascii,
        "iso-8859-1" | "iso_8859-1" | "latin1" | "l1" => Charset::Latin1,
        "utf-16" => Charset::Utf16,
        name => Charset::Other(
            Encoding::for_label_no_replacement(name.as_bytes())
                .ok_or_else(|| fault(1, "this is no supported encoding"))?,
        ),
    })
}

fn encode(args: &Arguments) -> Outcome {
    let text = args.text(0);
    let units = |mark: Option<u16>, bytes: fn(u16) -> [u8; 2]| {
        Some(mark.into_iter().chain(text.encode_utf16()).flat_map(bytes).collect::<Vec<u8>>())
    };
    let bytes = match charset(args)? {
        Charset::Ascii => text.is_ascii().then(|| text.into()),
        Charset::Latin1 => mem::is_str_latin1(text).then(|| mem::encode_latin1_lossy(text).into()),
        Charset::Utf16 => units(Some(0xfeff), u16::to_be_bytes),
        Charset::Other(it) if it == UTF_16BE => units(None, u16::to_be_bytes),
        Charset::Other(it) if it == UTF_16LE => units(None, u16::to_le_bytes),
        Charset::Other(encoding) => {
            let (bytes, _, has_misfits) = encoding.encode(text);
            (!has_misfits).then(|| bytes.into())
        }
    };
    string(base64(&bytes.ok_or_else(|| fault(0, "the encoding lacks a character of this"))?))
}

fn decode(args: &Arguments) -> Outcome {
    let bytes = from_base64(args)?;
    let text = match charset(args)? {
        Charset::Ascii if !bytes.is_ascii() => None,
        Charset::Ascii | Charset::Latin1 => Some(mem::decode_latin1(&bytes)),
        Charset::Utf16 => Some(UTF_16BE.decode(&bytes).0),
        Charset::Other(encoding) => Some(encoding.decode_without_bom_handling(&bytes).0),
    };
    let text = text.filter(|it| !it.contains(char::REPLACEMENT_CHARACTER));
    string(&*text.ok_or_else(|| fault(0, "this is no text in that encoding"))?)
}
