//! The layout in which Go keeps each type for reflection, on a 64-bit machine. Stripping leaves it.

use std::collections::HashMap;
use std::path::Path;

use super::Image;

/// Where Go's linkers put the descriptions of types.
pub const SECTIONS: [&[u8]; 3] = [b".go.type", b".data.rel.ro", b".rodata"];
/// So many pointer types agree on where all types start, unless the binary is not Go's.
const WITNESSES: usize = 8;
const MAX_POINTERS: usize = 4_096;

pub const HEADER_BYTES: usize = 48;
/// With what follows the header of a struct, and the package of a named one.
const WHOLE_BYTES: u64 = 96;
const FIELD_BYTES: usize = 24;
const METHOD_BYTES: usize = 16;
const MAX_MEMBERS: u64 = 4_096;
const MAX_NAME_BYTES: u64 = 1 << 14;

pub mod kind {
    pub const BOOL: u8 = 1;
    pub const INTEGERS: std::ops::RangeInclusive<u8> = 2..=14;
    pub const BYTE: u8 = 8;
    pub const ARRAY: u8 = 17;
    pub const CHANNEL: u8 = 18;
    pub const FUNCTION: u8 = 19;
    pub const INTERFACE: u8 = 20;
    pub const MAP: u8 = 21;
    pub const POINTER: u8 = 22;
    pub const SLICE: u8 = 23;
    pub const STRING: u8 = 24;
    pub const STRUCT: u8 = 25;
    pub const LAST: u8 = 26;
}

const HAS_METHODS: u8 = 1;
/// The name is stored as that of the pointer to it.
const HAS_EXTRA_STAR: u8 = 2;
const IS_NAMED: u8 = 4;

fn number(bytes: &[u8], at: usize, width: usize) -> u64 {
    let bytes = bytes.get(at..at + width).unwrap_or_default();
    bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// The start of a descriptor.
#[derive(Clone, Copy)]
pub struct Header<'a>(pub &'a [u8]);

impl Header<'_> {
    pub fn kind(self) -> u8 {
        number(self.0, 23, 1) as u8 & 0x1f
    }

    fn has(self, flag: u8) -> bool {
        number(self.0, 20, 1) as u8 & flag != 0
    }

    /// Whether it may be that of a type which a reply is decoded into, and not just any data.
    pub fn is_container(self) -> bool {
        let is_wanted = match self.kind() {
            kind::STRUCT => true,
            kind::SLICE | kind::MAP => self.has(IS_NAMED),
            _ => false,
        };
        is_wanted && self.is_plausible()
    }

    pub fn is_plausible(self) -> bool {
        let (size, with_pointers) = (number(self.0, 0, 8), number(self.0, 8, 8));
        number(self.0, 21, 2) == 0x0808 && size % 8 == 0 && with_pointers <= size && size < 1 << 24
    }

    /// The same for a type of any size and kind.
    pub fn may_be_any_type(self) -> bool {
        let (size, with_pointers, align) =
            (number(self.0, 0, 8), number(self.0, 8, 8), number(self.0, 21, 1));
        [1, 2, 4, 8].contains(&align)
            && number(self.0, 22, 1) == align
            && (1..=kind::LAST).contains(&self.kind())
            && with_pointers <= size
            && size < 1 << 48
            && size % align == 0
    }

    /// Both count from the start of all types.
    pub fn name_offset(self) -> u64 {
        number(self.0, 40, 4)
    }

    pub fn pointer_offset(self) -> u64 {
        number(self.0, 44, 4)
    }

    /// The nth address after the header: an element's type, or a map's key and then its element.
    pub fn link(self, nth: usize) -> u64 {
        number(self.0, HEADER_BYTES + 8 * nth, 8)
    }
}

#[derive(Default)]
pub struct Name {
    pub text: String,
    pub tag: String,
    pub is_exported: bool,
    /// Never set before Go 1.19.
    pub is_embedded: bool,
}

pub struct Method {
    pub name: String,
    /// From the start of the code: for a call through an interface, and for a direct one.
    pub code: [u64; 2],
}

pub struct Descriptors {
    pub image: Image,
    /// The start of all types.
    pub base: u64,
}

pub fn read_whole(image: &Image, address: u64) -> Option<Vec<u8>> {
    image.read(address, WHOLE_BYTES)
}

impl Descriptors {
    /// Shows `visit` all that may be the start of one.
    pub fn find(program: &Path, mut visit: impl FnMut(u64, Header<'_>)) -> Option<Self> {
        let image = Image::of_sections(program, &SECTIONS)?;
        let (mut starts, mut pointers) = (HashMap::<u64, usize>::new(), 0);
        image.scan(HEADER_BYTES + 8, |address, bytes| {
            let header = Header(bytes);
            visit(address, header);
            if header.kind() == kind::POINTER && header.is_plausible() && pointers < MAX_POINTERS {
                // Its element knows it by its offset, whatever the release of Go.
                let offset =
                    read_whole(&image, header.link(0)).map(|it| Header(&it).pointer_offset());
                let start = offset.filter(|it| *it != 0).and_then(|it| address.checked_sub(it));
                pointers += 1;
                start.into_iter().for_each(|start| *starts.entry(start).or_default() += 1);
            }
        });
        let (base, _) =
            starts.into_iter().filter(|it| it.1 >= WITNESSES).max_by_key(|it| (it.1, it.0))?;
        Some(Self { image, base })
    }

    fn name_at(&self, address: u64) -> Option<Name> {
        let parse = |bytes: Vec<u8>| {
            let (flags, rest) = bytes.split_first()?;
            // Before Go 1.17 a length has two bytes, and so mostly starts with a zero.
            let is_old = rest.first() == Some(&0);
            let (text, rest) = counted(rest, is_old)?;
            let tag = if flags & 2 == 0 { String::new() } else { counted(rest, is_old)?.0 };
            Some(Name { text, tag, is_exported: flags & 1 != 0, is_embedded: flags & 8 != 0 })
        };
        [128, MAX_NAME_BYTES]
            .into_iter()
            .find_map(|length| parse(self.image.read(address, length)?))
    }

    /// As Go prints it.
    pub fn name_of(&self, header: Header<'_>) -> Option<String> {
        let name = self.name_at(self.base.checked_add(header.name_offset())?)?.text;
        Some(name.get(usize::from(header.has(HAS_EXTRA_STAR))..)?.to_owned())
    }

    /// Of a named struct.
    pub fn package_of(&self, address: u64) -> Option<String> {
        let whole = read_whole(&self.image, address)?;
        Some(self.name_at(self.base.checked_add(number(&whole, 80, 4))?)?.text)
    }

    /// Each with the address of its type.
    pub fn fields_of(&self, header: Header<'_>) -> Vec<(Name, u64)> {
        let length = header.link(2).min(MAX_MEMBERS) * FIELD_BYTES as u64;
        let table = self.image.read(header.link(1), length).unwrap_or_default();
        let field = |bytes: &[u8]| Some((self.name_at(number(bytes, 0, 8))?, number(bytes, 8, 8)));
        table.chunks_exact(FIELD_BYTES).filter_map(field).collect()
    }

    fn name_from(&self, offset: &[u8]) -> Option<String> {
        Some(self.name_at(self.base.checked_add(number(offset, 0, 4))?)?.text)
    }

    pub fn methods_of_interface(&self, address: u64) -> Vec<String> {
        let whole = read_whole(&self.image, address).unwrap_or_default();
        let table =
            self.image.read(Header(&whole).link(1), Header(&whole).link(2).min(MAX_MEMBERS) * 8);
        table.unwrap_or_default().chunks_exact(8).filter_map(|it| self.name_from(it)).collect()
    }

    fn own_methods(&self, address: u64) -> Option<Vec<Method>> {
        let whole = self.image.read(address, 256).filter(|it| Header(it).has(HAS_METHODS))?;
        let list = HEADER_BYTES
            + match Header(&whole).kind() {
                kind::POINTER | kind::SLICE | kind::FUNCTION => 8,
                kind::CHANNEL => 16,
                kind::ARRAY => 24,
                kind::STRUCT | kind::INTERFACE => 32,
                // Its size differs between releases. The methods come right after their count.
                kind::MAP => (40..160)
                    .step_by(8)
                    .find(|at| number(&whole, HEADER_BYTES + at + 8, 8) == 16)?,
                _ => 0,
            };
        let start = address.checked_add(list as u64 + number(&whole, list + 8, 4))?;
        let table = self.image.read(start, number(&whole, list + 4, 2) * METHOD_BYTES as u64)?;
        let method = |bytes: &[u8]| {
            Some(Method {
                name: self.name_from(bytes)?,
                code: [8, 12].map(|at| number(bytes, at, 4)),
            })
        };
        Some(table.chunks_exact(METHOD_BYTES).filter_map(method).collect())
    }

    fn methods_of_pointer(&self, header: Header<'_>) -> Vec<Method> {
        let offset = Some(header.pointer_offset()).filter(|it| *it != 0);
        offset.and_then(|it| self.own_methods(self.base.checked_add(it)?)).unwrap_or_default()
    }

    /// With those of a pointer to it.
    pub fn methods_of(&self, address: u64, header: Header<'_>) -> Vec<Method> {
        self.own_methods(address)
            .into_iter()
            .flatten()
            .chain(self.methods_of_pointer(header))
            .collect()
    }

    /// Whether a pointer to the type has the method.
    pub fn has_method(&self, header: Header<'_>, wanted: &str) -> bool {
        self.methods_of_pointer(header).iter().any(|it| it.name == wanted)
    }
}

/// A text behind its length, and what follows it.
fn counted(mut bytes: &[u8], is_old: bool) -> Option<(String, &[u8])> {
    let length = match is_old {
        true => bytes::Buf::try_get_u16(&mut bytes).ok()?.into(),
        false => prost::decode_length_delimiter(&mut bytes).ok()?,
    };
    let (text, rest) = bytes.split_at_checked(length)?;
    Some((str::from_utf8(text).ok()?.to_owned(), rest))
}
