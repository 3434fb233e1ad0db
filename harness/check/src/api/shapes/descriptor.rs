//! The layout in which Go keeps each type for reflection, on a 64-bit machine. Stripping leaves it.

use crate::elf::Image;

pub(super) const HEADER_BYTES: usize = 48;
/// With what follows the header of a struct, and the package of a named one.
const WHOLE_BYTES: u64 = 96;
const FIELD_BYTES: usize = 24;
const METHOD_BYTES: usize = 16;
const MAX_MEMBERS: u64 = 4_096;
const MAX_NAME_BYTES: u64 = 1 << 14;

pub(super) mod kind {
    pub const BOOL: u8 = 1;
    pub const INTEGERS: std::ops::RangeInclusive<u8> = 2..=14;
    pub const BYTE: u8 = 8;
    pub const ARRAY: u8 = 17;
    pub const INTERFACE: u8 = 20;
    pub const MAP: u8 = 21;
    pub const POINTER: u8 = 22;
    pub const SLICE: u8 = 23;
    pub const STRING: u8 = 24;
    pub const STRUCT: u8 = 25;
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
pub(super) struct Header<'a>(pub &'a [u8]);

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
pub(super) struct Name {
    pub text: String,
    pub tag: String,
    pub is_exported: bool,
    /// Never set before Go 1.19.
    pub is_embedded: bool,
}

pub(super) struct Descriptors {
    pub image: Image,
    /// The start of all types.
    pub base: u64,
}

pub(super) fn read_whole(image: &Image, address: u64) -> Option<Vec<u8>> {
    image.read(address, WHOLE_BYTES)
}

impl Descriptors {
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

    /// Whether a pointer to the type has the method.
    pub fn has_method(&self, header: Header<'_>, wanted: &str) -> bool {
        let find = || {
            let offset = Some(header.pointer_offset()).filter(|it| *it != 0)?;
            let address = self.base.checked_add(offset)?;
            let pointer =
                read_whole(&self.image, address).filter(|it| Header(it).has(HAS_METHODS))?;
            let (count, start) =
                (number(&pointer, 62, 2), address.checked_add(56 + number(&pointer, 64, 4))?);
            let table = self.image.read(start, count.min(MAX_MEMBERS) * METHOD_BYTES as u64)?;
            let name = |method: &[u8]| self.name_at(self.base.checked_add(number(method, 0, 4))?);
            table.chunks_exact(METHOD_BYTES).filter_map(name).find(|it| it.text == wanted)
        };
        find().is_some()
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
