//! Tells the files of a Go program's own module from those of its dependencies.

use super::table::varint;
use crate::elf::Image;

const MAGIC: &[u8] = b"\xff Go buildinf:";
const HEADER_BYTES: u64 = 32;
/// A line for each of a thousand dependencies takes a tenth of this.
const MAX_INFO_BYTES: usize = 1 << 20;

/// The text that `go version -m` prints, with the release of Go as its last line where that is known.
pub(super) fn build_info(image: &Image, variables: &Image) -> Option<String> {
    let mut found = None;
    variables
        .scan(MAGIC.len(), |address, bytes| found = found.or((bytes == MAGIC).then_some(address)));
    let header = found?;
    // Before Go 1.18 the header pointed to its two strings.
    let is_inline = image.number(header + 15, 1)? & 2 != 0;
    let mut version = Vec::new();
    let text = Vec::from_iter(match is_inline {
        true => {
            let mut bytes = image.bytes_from(header + HEADER_BYTES);
            let length = varint(&mut bytes)? as usize;
            version.extend(bytes.by_ref().take(length.min(MAX_INFO_BYTES)));
            let length = varint(&mut bytes)? as usize;
            bytes.take(length.min(MAX_INFO_BYTES))
        }
        false => {
            let string = image.number(header + 24, 8)?;
            let length = image.number(string.checked_add(8)?, 8)? as usize;
            image.bytes_from(image.number(string, 8)?).take(length.min(MAX_INFO_BYTES))
        }
    });
    // A marker of 16 bytes stands on each side.
    let lines = text.get(16..text.len().checked_sub(16)?)?;
    Some(String::from_utf8_lossy(&[lines, &version].concat()).into())
}

pub(super) fn field<'a>(build_info: &'a str, name: &str) -> Option<&'a str> {
    build_info.lines().find_map(|it| it.strip_prefix(name)?.strip_prefix('\t')?.split('\t').next())
}

/// The module's folder when it was built, given the file that has `main.main`.
pub(super) fn root<'a>(build_info: &str, main_file: &'a str) -> Option<&'a str> {
    let below_module = field(build_info, "path")?.strip_prefix(field(build_info, "mod")?)?;
    main_file.rsplit_once('/')?.0.strip_suffix(below_module)
}

pub(super) struct Module<'a> {
    root: &'a str,
    /// The folder of Go's own source, if that lies below the root.
    standard: Option<&'a str>,
}

impl<'a> Module<'a> {
    /// `runtime_file` is the one that has `runtime.main`.
    pub fn new(root: &'a str, runtime_file: &'a str) -> Self {
        let standard = runtime_file.strip_suffix("runtime/proc.go");
        Self { root, standard: standard.and_then(|it| it.strip_prefix(root)?.strip_prefix('/')) }
    }

    pub fn path_of<'f>(&self, file: &'f str) -> Option<&'f str> {
        let path = file.strip_prefix(self.root)?.strip_prefix('/')?;
        let is_foreign = |part: &str| ["", "..", "vendor"].contains(&part) || part.contains("@v");
        let is_standard = self.standard.is_some_and(|folder| path.starts_with(folder));
        (!is_standard && !path.split('/').any(is_foreign)).then_some(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_lies_above_the_main_package() {
        let info = |path| format!("path\t{path}\nmod\tx.test/p/v2\t(devel)\t\ndep\ty.test/q\tv1\n");
        assert_eq!(root(&info("x.test/p/v2"), "/src/p/main.go"), Some("/src/p"));
        assert_eq!(root(&info("x.test/p/v2/cmd/p"), "x.test/p/v2/cmd/p/a.go"), Some("x.test/p/v2"));
        assert_eq!(root(&info("command-line-arguments"), "./main.go"), None);
    }

    #[test]
    fn dependencies_below_the_root_are_not_own() {
        let module = Module::new("/p", "/p/.go/src/runtime/proc.go");
        assert_eq!(module.path_of("/p/internal/a.go"), Some("internal/a.go"));
        for other in [
            "/p/vendor/y/a.go",
            "/p/sdk@v1.0.0/a.go",
            "/p2/a.go",
            "/p/.go/src/os/exec.go",
            "/p/../a.go",
            "/p//a.go",
        ] {
            assert_eq!(module.path_of(other), None, "{other}");
        }
    }
}
