//! Tells the files of a Go program's own module from those of its dependencies.

use super::table::varint;
use crate::elf::Image;

const MAGIC: &[u8] = b"\xff Go buildinf:";
const HEADER_BYTES: u64 = 32;
/// What is needed stands in the first lines.
const MAX_INFO_BYTES: usize = 4096;

/// The text that `go version -m` prints.
pub(super) fn build_info(image: &Image, variables: &Image) -> Option<String> {
    let mut found = None;
    variables
        .scan(MAGIC.len(), |address, bytes| found = found.or((bytes == MAGIC).then_some(address)));
    let header = found?;
    // Before Go 1.18 the header pointed to its two strings.
    let is_inline = image.number(header + 15, 1)? & 2 != 0;
    let text = Vec::from_iter(match is_inline {
        true => {
            let mut bytes = image.bytes_from(header + HEADER_BYTES);
            let version = varint(&mut bytes)? as usize;
            bytes.by_ref().take(version.min(MAX_INFO_BYTES)).count();
            varint(&mut bytes)?;
            bytes.take(MAX_INFO_BYTES)
        }
        false => {
            image.bytes_from(image.number(image.number(header + 24, 8)?, 8)?).take(MAX_INFO_BYTES)
        }
    });
    // A marker of 16 bytes comes first.
    Some(String::from_utf8_lossy(text.get(16..)?).into())
}

/// The module's folder when it was built, given the file that has `main.main`.
pub(super) fn root<'a>(build_info: &str, main_file: &'a str) -> Option<&'a str> {
    let field = |name| build_info.lines().find_map(|it| it.strip_prefix(name)?.split('\t').next());
    let below_module = field("path\t")?.strip_prefix(field("mod\t")?)?;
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
