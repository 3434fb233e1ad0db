//! The short texts that x86-64 code names. Go's strings have no end mark, so only the code that
//! uses one knows its length.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Instruction, MemorySize, Mnemonic, OpKind};

use crate::elf::Image;

const LENGTHS: Range<u64> = 2..41;

/// In the order of the code.
pub(super) fn texts(image: &Image, stretches: &[Range<u64>]) -> Vec<String> {
    let of_stretch = |stretch: &Range<u64>| {
        let code = image.read(stretch.start, stretch.end - stretch.start).unwrap_or_default();
        texts_in(&code, stretch.start, |address, length| image.read(address, length))
    };
    stretches.iter().flat_map(of_stretch).collect()
}

fn texts_in(code: &[u8], start: u64, read: impl Fn(u64, u64) -> Option<Vec<u8>>) -> Vec<String> {
    let all = Vec::from_iter(Decoder::with_ip(64, code, start, DecoderOptions::NONE));
    let mut found: Vec<Vec<u8>> = Vec::new();
    // A `switch` compares a short text a few bytes at a time.
    let mut is_comparing = false;
    for (at, instruction) in all.iter().enumerate() {
        if instruction.mnemonic() == Mnemonic::Lea && instruction.is_ip_rel_memory_operand() {
            let address = instruction.ip_rel_memory_address();
            found.extend(length_beside(&all, at).and_then(|length| read(address, length)));
            is_comparing = false;
        } else if let Some((offset, part)) = compared(instruction, all[..at].last()) {
            match found.last_mut().filter(|text| is_comparing && offset <= text.len()) {
                _ if offset == 0 => {
                    found.push(part);
                    is_comparing = true;
                }
                Some(text) => _ = text.splice(offset.., part),
                None => {}
            }
        }
    }
    found.into_iter().filter(|it| is_word(it)).flat_map(String::from_utf8).collect()
}

fn is_word(text: &[u8]) -> bool {
    let is_plain = |it: &u8| it.is_ascii_alphanumeric() || b"_.:/-".contains(it);
    LENGTHS.contains(&(text.len() as u64))
        && text[0].is_ascii_alphabetic()
        && text.iter().all(is_plain)
}

fn moved_to(kind: OpKind, instruction: &Instruction) -> Option<u64> {
    let is_move = instruction.mnemonic() == Mnemonic::Mov && instruction.op0_kind() == kind;
    instruction.try_immediate(1).ok().filter(|_| is_move)
}

/// It follows in a register, stands before in a field, or follows on the stack.
fn length_beside(all: &[Instruction], at: usize) -> Option<u64> {
    let places = [
        (at + 1, OpKind::Register),
        (at.wrapping_sub(1), OpKind::Memory),
        (at + 2, OpKind::Memory),
    ];
    let mut lengths = places.into_iter().filter_map(|(at, kind)| moved_to(kind, all.get(at)?));
    lengths.find(|length| LENGTHS.contains(length))
}

/// The offset in a text, and the letters that it is tested for there.
fn compared(instruction: &Instruction, before: Option<&Instruction>) -> Option<(usize, Vec<u8>)> {
    if instruction.mnemonic() != Mnemonic::Cmp || instruction.op0_kind() != OpKind::Memory {
        return None;
    }
    let value =
        instruction.try_immediate(1).ok().or_else(|| moved_to(OpKind::Register, before?))?;
    let width = match instruction.memory_size() {
        MemorySize::UInt8 => 1,
        MemorySize::UInt16 => 2,
        MemorySize::UInt32 => 4,
        _ => 8,
    };
    let bytes = value.to_le_bytes()[..width].to_vec();
    let offset = usize::try_from(instruction.memory_displacement64()).ok()?;
    bytes.iter().all(u8::is_ascii_graphic).then_some((offset, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts_of(hexadecimal: &str) -> Vec<String> {
        let data = b"algorithmECDSA%s: %v";
        let read = |address: u64, length: u64| {
            data.get(address.checked_sub(0x100)? as usize..)?.get(..length as usize).map(Vec::from)
        };
        texts_in(&hex::decode(hexadecimal.replace(' ', "")).unwrap(), 0, read)
    }

    #[test]
    fn an_address_with_a_length_is_a_text() {
        // lea rax, [0x100]; mov ebx, 9
        assert_eq!(texts_of("488d05f9000000 bb09000000"), ["algorithm"]);
        // mov qword [rax+8], 5; lea rcx, [0x109]; mov [rax], rcx; mov qword [rax+0x18], 9
        assert_eq!(texts_of("48c7400805000000 488d0dfa000000 488908 48c7401809000000"), ["ECDSA"]);
        // The same for a format, which is no word.
        assert!(texts_of("488d0507010000 bb06000000").is_empty());
    }

    #[test]
    fn the_parts_that_a_switch_compares_are_joined() {
        // cmp word [rax], "RS"; jne; cmp byte [rax+2], "A"; mov rdx, "ed25519x"; cmp [rax], rdx
        let code = "6681385253 7500 80780241 48ba6564323535313978 483910";
        assert_eq!(texts_of(code), ["RSA", "ed25519x"]);
    }
}
