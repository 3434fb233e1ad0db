//! Looks at a program's file, to explain what the system's bare error number would not.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::launch_error::LaunchError;
use super::printable::printable;

/// Linux reads no more than this of a script's first line.
pub const HEAD_BYTES: u64 = 256;

/// Refuses what can't run for certain.
pub fn check(path: &Path) -> Result<(), LaunchError> {
    let program = path.display().to_string();
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(LaunchError::Missing(program));
        }
        Err(error) => return Err(LaunchError::Unreadable { program, reason: error.to_string() }),
    };
    if metadata.is_dir() {
        Err(LaunchError::Folder(program))
    } else if !metadata.is_file() {
        Err(LaunchError::NotAFile(program))
    } else if metadata.permissions().mode() & 0o111 == 0 {
        // `chmod` is poor advice for a file that would not run anyway.
        Err(diagnose(path).unwrap_or(LaunchError::NoRunBit(program)))
    } else {
        Ok(())
    }
}

/// The likely reason why a program did not start. Asked only afterwards, since an emulator may
/// run a binary of another platform.
pub fn diagnose(path: &Path) -> Option<LaunchError> {
    let program = path.display().to_string();
    let mut head = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    if let Some(line) = head.strip_prefix(b"#!") {
        let line = String::from_utf8_lossy(line);
        let interpreter = line.trim_start_matches([' ', '\t']).split([' ', '\t', '\n']).next()?;
        // A carriage return is a common reason, and must stay visible.
        let shown = printable(&interpreter.replace('\r', "<CR>"), HEAD_BYTES as usize);
        let error = LaunchError::MissingInterpreter { program, interpreter: shown };
        return (!Path::new(interpreter).exists()).then_some(error);
    }
    let Some(Platform { format, os, arch }) = platform(&head) else {
        return Some(LaunchError::NotAProgram(program));
    };
    let built_for =
        format!("{os}{} ({format})", arch.map(|it| format!(" {it}")).unwrap_or_default());
    let host = format!("{OS} {ARCH}");
    (os != OS || arch.is_some_and(|arch| arch != ARCH)).then_some(LaunchError::OtherPlatform {
        program,
        built_for,
        host,
    })
}

struct Platform {
    format: &'static str,
    os: &'static str,
    arch: Option<&'static str>,
}

fn platform(head: &[u8]) -> Option<Platform> {
    let (format, os, arch) = match head {
        [0x7f, b'E', b'L', b'F', _, byte_order, _, abi, ..] => {
            let bytes = <[u8; 2]>::try_from(head.get(18..20)?).ok()?;
            let read = if *byte_order == 2 { u16::from_be_bytes } else { u16::from_le_bytes };
            ("ELF", elf_os(*abi), Some(elf_arch(read(bytes))))
        }
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, cpu, ..] => {
            ("Mach-O", "macos", Some(if *cpu == 12 { "aarch64" } else { "x86_64" }))
        }
        [0xca, 0xfe, 0xba, 0xbe, ..] => ("universal Mach-O", "macos", None),
        [b'M', b'Z', ..] => ("PE", "windows", None),
        _ => return None,
    };
    Some(Platform { format, os, arch })
}

fn elf_os(abi: u8) -> &'static str {
    match abi {
        2 => "netbsd",
        6 => "solaris",
        9 => "freebsd",
        12 => "openbsd",
        _ => "linux",
    }
}

fn elf_arch(machine: u16) -> &'static str {
    match machine {
        3 => "x86",
        8 => "mips",
        21 => "powerpc64",
        22 => "s390x",
        40 => "arm",
        62 => "x86_64",
        183 => "aarch64",
        243 => "riscv64",
        258 => "loongarch64",
        _ => "on an unknown processor",
    }
}
