//! Random types, and encodings that are written without the encoders under test: sets come
//! unsorted and with repeats, text is not normalised, and numbers take every form.

use cty::Type;
use fastrand::Rng;
use rmp::encode as pack;

use crate::compare::Codec;

const NAMES: [&str; 5] = ["a", "b", "id", "é", "<"];
const TEXTS: [&str; 18] = [
    "",
    "a",
    "b",
    "1",
    "true",
    "é",
    "e\u{301}",
    "<\n\"",
    "\u{a0}",
    "\u{200b}",
    "😀",
    "1.5",
    "\x7f",
    "a b",
    "\u{2028}",
    "\u{1100}\u{1161}",
    "\u{212b}",
    "back\\slash and a tail of 32 bytes or more",
];
const NUMBERS: [&str; 10] =
    ["0", "-0", "1", "1.0", "0.1", "0.5", "9007199254740993", "9223372036854775808", "1e400", "-1"];

pub struct Case {
    pub codec: Codec,
    pub ty: Type,
    pub bytes: Vec<u8>,
    /// The same value with a few leaves drawn afresh, and never damaged.
    pub sibling: Vec<u8>,
}

/// Odd seeds give damaged cases.
pub fn case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed);
    let codec = if rng.bool() { Codec::Msgpack } else { Codec::Json };
    let ty = any_type(&mut rng, 3);
    let actual = concrete(&mut rng, &ty);
    let [mut bytes, sibling] = [None, Some(rng.fork())].map(|variation| {
        let mut writer = Writer { codec, rng: rng.clone(), variation, out: Vec::new() };
        writer.value(&ty, &actual);
        writer.out
    });
    if seed % 2 == 1 {
        for _ in 0..rng.u8(1..=2) {
            damage(&mut rng, codec, &mut bytes);
        }
    }
    Case { codec, ty, bytes, sibling }
}

fn any_type(rng: &mut Rng, depth: u8) -> Type {
    match rng.u8(..if depth == 0 { 4 } else { 11 }) {
        0 => Type::String,
        1 => Type::Number,
        2 => Type::Bool,
        3 => Type::Dynamic,
        4 => Type::list(any_type(rng, depth - 1)),
        5 | 6 => Type::set(any_type(rng, depth - 1)),
        7 => Type::map(any_type(rng, depth - 1)),
        8 => Type::tuple((0..rng.u8(..3)).map(|_| any_type(rng, depth - 1))),
        _ => Type::object((0..rng.u8(..4)).map(|_| (pick(rng, &NAMES), any_type(rng, depth - 1)))),
    }
}

/// The type with each `dynamic` replaced.
fn concrete(rng: &mut Rng, ty: &Type) -> Type {
    match ty {
        Type::Dynamic => {
            let chosen = any_type(rng, 1);
            concrete(rng, &chosen)
        }
        Type::List(element) => Type::list(concrete(rng, element)),
        Type::Set(element) => Type::set(concrete(rng, element)),
        Type::Map(element) => Type::map(concrete(rng, element)),
        Type::Tuple(elements) => Type::tuple(elements.iter().map(|ty| concrete(rng, ty))),
        Type::Object(object) => Type::object(
            object.attributes.iter().map(|(name, ty)| (name.clone(), concrete(rng, ty))),
        ),
        _ => ty.clone(),
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn damage(rng: &mut Rng, codec: Codec, bytes: &mut Vec<u8>) {
    if bytes.is_empty() {
        return;
    }
    let meaningful: &[u8] = match codec {
        Codec::Msgpack => b"\0\x01\x02\x03\x04\x05\x06\x0c\x80\x81\x90\x92\xc0\xc2\xc3\xc7\xcb\xd4",
        Codec::Json => b"[]{},:\"\\0e.-nu ",
    };
    let byte = if rng.u8(..3) == 0 { rng.u8(..) } else { pick(rng, meaningful) };
    let at = rng.usize(..bytes.len());
    match rng.u8(..8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.remove(at)),
        2 => bytes.insert(at, byte),
        3 => bytes[at] ^= 1 << rng.u8(..8),
        _ => bytes[at] = byte,
    }
}

fn number_text(rng: &mut Rng) -> String {
    let mut digits = |most: usize| -> String {
        let first = rng.char('1'..='9');
        std::iter::once(first).chain((0..rng.usize(..most)).map(|_| rng.digit(10))).collect()
    };
    let (short, medium, long, fraction) = (digits(3), digits(22), digits(200), digits(200));
    match rng.u8(..10) {
        0 => format!("{short}.{medium}"),
        1 => format!("-{long}.{fraction}"),
        2 => format!("{medium}e{}", rng.i32(-400..400)),
        // Sets file numbers by their first ten digits.
        3 => format!("1.234567890{short}"),
        4 => medium,
        _ => pick(rng, &NUMBERS).into(),
    }
}

struct Writer {
    codec: Codec,
    rng: Rng,
    variation: Option<Rng>,
    out: Vec<u8>,
}

impl Writer {
    fn value(&mut self, declared: &Type, actual: &Type) {
        match (self.rng.u8(..16), self.codec) {
            (0, Codec::Msgpack) => return self.out.push(0xc0),
            (0, Codec::Json) => return self.out.extend(b"null"),
            (1, Codec::Msgpack) => return self.leaf(|writer| writer.unknown(declared)),
            _ => {}
        }
        let count = self.rng.usize(..4);
        let members: Vec<(Option<&str>, &Type, &Type)> = match (declared, actual) {
            (Type::Dynamic, _) => return self.dynamic(actual),
            (Type::List(ty), Type::List(own)) | (Type::Set(ty), Type::Set(own)) => {
                vec![(None, ty, own); count]
            }
            (Type::Map(ty), Type::Map(own)) => (0..count)
                .map(|_| (Some(pick(&mut self.rng, &TEXTS[..7])), &**ty, &**own))
                .collect(),
            (Type::Tuple(types), Type::Tuple(own)) => {
                types.iter().zip(own.iter()).map(|(ty, own)| (None, ty, own)).collect()
            }
            (Type::Object(object), Type::Object(own)) => {
                let pairs = object.attributes.iter().zip(own.attributes.values());
                let mut members: Vec<_> =
                    pairs.map(|((name, ty), own)| (Some(name.as_str()), ty, own)).collect();
                self.rng.shuffle(&mut members);
                if self.codec == Codec::Json && count == 0 {
                    members.pop();
                }
                members
            }
            _ => return self.leaf(|writer| writer.primitive(declared)),
        };
        self.members(matches!(declared, Type::Map(_) | Type::Object(_)), &members);
    }

    fn members(&mut self, keyed: bool, members: &[(Option<&str>, &Type, &Type)]) {
        match self.codec {
            Codec::Msgpack => self.out.push(if keyed { 0x80 } else { 0x90 } | members.len() as u8),
            Codec::Json => self.punctuate(if keyed { "{" } else { "[" }),
        }
        for (position, (key, declared, actual)) in members.iter().enumerate() {
            self.punctuate(if position > 0 { ", " } else { "" });
            if let Some(key) = key {
                self.text(key);
                self.punctuate(":");
            }
            self.value(declared, actual);
        }
        self.punctuate(if keyed { "}" } else { "]" });
    }

    fn dynamic(&mut self, actual: &Type) {
        if self.codec == Codec::Msgpack {
            self.out.push(0x92);
            pack::write_bin(&mut self.out, actual.to_json().as_bytes()).unwrap();
        }
        self.punctuate(&format!(r#"{{"type":{},"value":"#, actual.to_json()));
        self.value(actual, actual);
        self.punctuate("}");
    }

    /// A leaf draws from a generator of its own, so that varying it leaves the rest as it is.
    fn leaf(&mut self, write: impl FnOnce(&mut Self)) {
        let mut own = self.rng.fork();
        if let Some(variation) = &mut self.variation
            && variation.u8(..5) == 0
        {
            own = variation.fork();
        }
        let outer = std::mem::replace(&mut self.rng, own);
        write(self);
        self.rng = outer;
    }

    fn primitive(&mut self, ty: &Type) {
        let flag = self.rng.bool();
        match (ty, self.codec) {
            (Type::Bool, Codec::Msgpack) => pack::write_bool(&mut self.out, flag).unwrap(),
            (Type::Bool, Codec::Json) => self.punctuate(&flag.to_string()),
            (Type::Number, _) => self.number(),
            _ => {
                let text = pick(&mut self.rng, &TEXTS);
                self.text(text);
            }
        }
    }

    fn number(&mut self) {
        let Self { rng, out, codec, .. } = self;
        let (bits, text) = (rng.u64(..) >> rng.u8(..64), number_text(rng));
        let scaled = bits as f64 * 2_f64.powi(rng.i32(-80..40));
        match (*codec, rng.u8(..10)) {
            (Codec::Json, 0) => self.text(&text),
            (Codec::Json, _) => out.extend(text.bytes()),
            (_, 0) => drop(pack::write_uint(out, bits).unwrap()),
            (_, 1 | 2) => drop(pack::write_sint(out, rng.i64(-2..3)).unwrap()),
            (_, 3) => pack::write_f64(out, scaled).unwrap(),
            (_, 4) => pack::write_f64(out, f64::from_bits(rng.u64(..))).unwrap(),
            (_, 5) => pack::write_f32(out, -scaled as f32).unwrap(),
            (_, 6) => pack::write_f64(out, text.parse().unwrap()).unwrap(),
            _ => self.text(&text),
        }
    }

    fn unknown(&mut self, ty: &Type) {
        let keys: &[u8] = match ty {
            Type::String => &[1, 2],
            Type::Number => &[1, 3, 4],
            Type::List(_) | Type::Set(_) | Type::Map(_) => &[1, 5, 6],
            _ => &[1],
        };
        let keys: Vec<u8> = keys.iter().copied().filter(|_| self.rng.bool()).collect();
        let outer = std::mem::replace(&mut self.out, vec![0x80 | keys.len() as u8]);
        for key in keys {
            self.out.push(key);
            match key {
                1 => self.out.push(0xc2),
                2 => self.primitive(&Type::String),
                3 | 4 => self.out.extend([0x92, key + self.rng.u8(..2), self.rng.u8(0xc2..=0xc3)]),
                _ => self.out.push(key - 5 + self.rng.u8(..2)),
            }
        }
        let body = std::mem::replace(&mut self.out, outer);
        pack::write_ext_meta(&mut self.out, body.len() as u32, 12).unwrap();
        self.out.extend(body);
    }

    fn text(&mut self, text: &str) {
        if self.codec == Codec::Msgpack {
            return pack::write_str(&mut self.out, text).unwrap();
        }
        let escapes_all = self.rng.u8(..4) == 0;
        self.out.push(b'"');
        for character in text.chars() {
            if escapes_all || matches!(character, ..' ' | '"' | '\\') {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    self.out.extend(format!("\\u{unit:04x}").bytes());
                }
            } else {
                self.out.extend(character.to_string().bytes());
            }
        }
        self.out.push(b'"');
    }

    /// Writes what only JSON has.
    fn punctuate(&mut self, text: &str) {
        if self.codec == Codec::Json {
            self.out.extend(text.bytes());
        }
    }
}
