//! MessagePack's tokens, read as leniently as the Go library under go-cty reads them.

use rmp::Marker;

/// Each method gives `None` for another kind of token, whose marker it has then used up, and at
/// the end of the input.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn peek(&self) -> Option<Marker> {
        self.0.first().copied().map(Marker::from_u8)
    }

    pub fn marker(&mut self) -> Option<Marker> {
        self.fixed().map(|[byte]| Marker::from_u8(byte))
    }

    /// A read past the end uses up the rest.
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = std::mem::take(&mut self.0).split_at_checked(count)?;
        self.0 = rest;
        Some(taken)
    }

    pub fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    fn length(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |length, byte| length << 8 | usize::from(*byte)))
    }

    /// Nil is false.
    pub fn bool(&mut self) -> Option<bool> {
        match self.marker()? {
            Marker::True => Some(true),
            Marker::False | Marker::Null => Some(false),
            _ => None,
        }
    }

    /// Nil is zero, and a uint64 wraps around.
    pub fn int(&mut self) -> Option<i64> {
        Some(match self.marker()? {
            Marker::Null => 0,
            Marker::FixPos(int) => int.into(),
            Marker::FixNeg(int) => int.into(),
            Marker::U8 => u8::from_be_bytes(self.fixed()?).into(),
            Marker::U16 => u16::from_be_bytes(self.fixed()?).into(),
            Marker::U32 => u32::from_be_bytes(self.fixed()?).into(),
            Marker::I8 => i8::from_be_bytes(self.fixed()?).into(),
            Marker::I16 => i16::from_be_bytes(self.fixed()?).into(),
            Marker::I32 => i32::from_be_bytes(self.fixed()?).into(),
            Marker::I64 | Marker::U64 => i64::from_be_bytes(self.fixed()?),
            _ => return None,
        })
    }

    /// A str or a bin. Nil is empty.
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = match self.marker()? {
            Marker::FixStr(length) => length.into(),
            Marker::Null => 0,
            Marker::Str8 | Marker::Bin8 => self.length(1)?,
            Marker::Str16 | Marker::Bin16 => self.length(2)?,
            Marker::Str32 | Marker::Bin32 => self.length(4)?,
            _ => return None,
        };
        self.take(length)
    }

    pub fn array_length(&mut self) -> Option<usize> {
        match self.marker()? {
            Marker::FixArray(length) => Some(length.into()),
            Marker::Array16 => self.length(2),
            Marker::Array32 => self.length(4),
            _ => None,
        }
    }

    /// Nil is empty, and one extension header before the map is passed over.
    pub fn map_length(&mut self) -> Option<usize> {
        if self.peek().is_some_and(is_extension) {
            self.extension_header()?;
        }
        match self.marker()? {
            Marker::FixMap(length) => Some(length.into()),
            Marker::Null => Some(0),
            Marker::Map16 => self.length(2),
            Marker::Map32 => self.length(4),
            _ => None,
        }
    }

    /// The extension's type and the length of its body.
    pub fn extension_header(&mut self) -> Option<(u8, usize)> {
        let length = match self.marker()? {
            Marker::FixExt1 => 1,
            Marker::FixExt2 => 2,
            Marker::FixExt4 => 4,
            Marker::FixExt8 => 8,
            Marker::FixExt16 => 16,
            Marker::Ext8 => self.length(1)?,
            Marker::Ext16 => self.length(2)?,
            Marker::Ext32 => self.length(4)?,
            _ => return None,
        };
        self.fixed().map(|[kind]| (kind, length))
    }
}

pub(super) fn is_extension(marker: Marker) -> bool {
    use Marker::{Ext8, Ext16, Ext32, FixExt1, FixExt2, FixExt4, FixExt8, FixExt16};
    matches!(marker, FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32)
}
