//! A function or an object of a Go binary, without the addresses that change from build to build.

use std::hash::{DefaultHasher, Hash, Hasher};

use iced_x86::{Decoder, DecoderOptions, Mnemonic};

use super::layout::Layout;
use crate::elf::descriptor::{Header, kind, read_whole};

/// Of an embedded file, which is the largest object there is.
const MAX_OBJECT_BYTES: u64 = 1 << 28;
const PADDING: u8 = 0xcc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// By its index.
    Function(usize),
    /// Without a length it goes as far as the next object.
    Object { address: u64, length: Option<u64> },
}

pub(super) struct Link {
    pub to: Part,
    pub is_call: bool,
    /// The address of the instruction, in a function.
    pub at: u64,
}

#[derive(Default)]
pub(super) struct Content {
    hasher: DefaultHasher,
    /// The instruction at hand.
    at: u64,
    /// What it points to, apart from pinned functions.
    pub links: Vec<Link>,
    /// A variable that starts as zeros is known only by who sets and uses it.
    pub is_blank: bool,
}

impl Content {
    pub fn of(layout: &Layout, part: Part) -> Self {
        let mut content = Self::default();
        match part {
            Part::Function(index) => content.add_function(layout, index),
            Part::Object { address, length: None }
                if content.add_type(layout, address).is_some() => {}
            Part::Object { address, length } => {
                content.add_bytes(layout, address, length.unwrap_or(layout.extent(address)))
            }
        }
        content
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.hasher.finish() == other.hasher.finish() && self.links.len() == other.links.len()
    }

    fn link(&mut self, layout: &Layout, address: u64, length: Option<u64>, is_call: bool) {
        let Some(index) = layout.function_at(address) else {
            return self.links.push(Link {
                to: Part::Object { address, length },
                is_call: false,
                at: self.at,
            });
        };
        let function = &layout.functions[index];
        (function.key, address - function.code.start).hash(&mut self.hasher);
        self.links.extend(function.name.as_ref().map(|_| Link {
            to: Part::Function(index),
            is_call,
            at: self.at,
        }));
    }

    fn add_function(&mut self, layout: &Layout, index: usize) {
        let range = &layout.functions[index].code;
        let code = layout.image.read(range.start, range.end - range.start).unwrap_or_default();
        let (mut plain, mut decoder) =
            (code.clone(), Decoder::with_ip(64, &code, range.start, DecoderOptions::NONE));
        while decoder.can_decode() {
            let (start, instruction) = (decoder.position(), decoder.decode());
            let (offsets, target) =
                (decoder.get_constant_offsets(&instruction), instruction.near_branch_target());
            self.at = instruction.ip();
            let (at, width) = if instruction.is_ip_rel_memory_operand() {
                let length = (instruction.mnemonic() != Mnemonic::Lea)
                    .then(|| instruction.memory_size().size() as u64);
                self.link(layout, instruction.ip_rel_memory_address(), length, false);
                (offsets.displacement_offset(), offsets.displacement_size())
            } else if target != 0 && !range.contains(&target) {
                self.link(layout, target, Some(0), true);
                (offsets.immediate_offset(), offsets.immediate_size())
            } else {
                continue;
            };
            plain.get_mut(start + at..start + at + width).unwrap_or_default().fill(0);
        }
        plain[..plain.iter().rposition(|it| *it != PADDING).map_or(0, |last| last + 1)]
            .hash(&mut self.hasher);
    }

    fn add_bytes(&mut self, layout: &Layout, address: u64, length: u64) {
        let Some(mut bytes) = layout.image.read(address, length.min(MAX_OBJECT_BYTES)) else {
            layout.initialisers.get(&address).hash(&mut self.hasher);
            return self.is_blank = true;
        };
        let aligned = bytes.get_mut((address.wrapping_neg() % 8) as usize..).unwrap_or_default();
        for (at, word) in aligned.as_chunks_mut().0.iter_mut().enumerate() {
            if let Some(target) = layout.pointer_in(*word) {
                at.hash(&mut self.hasher);
                self.link(layout, target, None, false);
                *word = [0; 8];
            }
        }
        // What follows it decides how it is padded.
        bytes[..bytes.iter().rposition(|it| *it != 0).map_or(0, |last| last + 1)]
            .hash(&mut self.hasher);
    }

    /// Gives nothing, and adds nothing, if no type is described there.
    fn add_type(&mut self, layout: &Layout, address: u64) -> Option<()> {
        let descriptors = &layout.descriptors;
        let whole =
            read_whole(&descriptors.image, address).filter(|_| address.is_multiple_of(8))?;
        let header = Some(Header(&whole)).filter(|it| it.may_be_any_type())?;
        let name = descriptors.name_of(header).filter(|it| !it.is_empty() && !it.contains('\0'))?;
        (name, header.kind(), whole.get(..8)).hash(&mut self.hasher);
        let parts = match header.kind() {
            kind::POINTER | kind::SLICE | kind::ARRAY | kind::CHANNEL => vec![header.link(0)],
            kind::MAP => vec![header.link(0), header.link(1)],
            kind::STRUCT => {
                Vec::from_iter(descriptors.fields_of(header).into_iter().map(|(name, ty)| {
                    (name.text, name.tag, name.is_embedded).hash(&mut self.hasher);
                    ty
                }))
            }
            _ => Vec::new(),
        };
        parts.into_iter().for_each(|part| self.link(layout, part, None, false));
        let start_of_code = layout.functions.first().map_or(0, |it| it.code.start);
        let is_open = |address: &u64| {
            layout.function_at(*address).is_some_and(|it| layout.functions[it].name.is_some())
        };
        for method in descriptors.methods_of(address, header) {
            let code = method.code.map(|offset| start_of_code + offset).into_iter().filter(is_open);
            code.filter(|_| layout.may_be_called_dynamically(&method.name))
                .for_each(|it| self.link(layout, it, None, false));
        }
        Some(())
    }
}
