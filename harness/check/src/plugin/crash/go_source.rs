//! Tells whose code a Go frame is, and where its file lies in its repository.

use super::{Frame, file_name, within_repository};

/// A frame as Go prints it.
pub struct Site<'a> {
    /// With its whole import path.
    pub function: &'a str,
    /// What stands between the parentheses.
    pub arguments: &'a str,
    pub file: &'a str,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The runtime, the standard library and generated glue.
    Runtime,
    Sdk,
    Dependency,
    Own,
}

/// A module's name needs no dot, so the lack of one doesn't tell the standard library.
const STANDARD_ROOTS: &str = "archive bufio bytes cmp compress container context crypto database \
    debug embed encoding errors expvar flag fmt go hash html image index internal io iter log maps \
    math mime net os panic path plugin reflect regexp runtime slices sort strconv strings structs \
    sync syscall testing text time unicode unique unsafe vendor weak";

const SDK_PREFIXES: &[&str] = &[
    "github.com/hashicorp/terraform-plugin-",
    "github.com/hashicorp/terraform/",
    "github.com/hashicorp/go-plugin",
    "github.com/hashicorp/go-cty",
    "github.com/zclconf/go-cty",
    "golang.org/x/",
    "google.golang.org/",
];

const REPOSITORY_PREFIX: &str = "terraform-provider-";

pub fn frames(sites: &[Site]) -> Vec<(Origin, Frame)> {
    let is_named = |site: &Site| site.package().contains(REPOSITORY_PREFIX);
    let any_own = sites.iter().any(|site| site.origin() == Origin::Own);
    let any_named_own = sites.iter().any(|site| site.origin() == Origin::Own && is_named(site));
    let frame = |site: &Site| {
        let origin = match site.origin() {
            // `go install` builds the provider itself from the module cache.
            Origin::Dependency if !any_own && is_named(site) && !site.is_vendored() => Origin::Own,
            // Under GOPATH, dependencies lie beside the provider.
            Origin::Own if any_named_own && !is_named(site) && site.is_under_gopath() => {
                Origin::Dependency
            }
            origin => origin,
        };
        let own = origin == Origin::Own;
        let file = if own { site.file_in_repository() } else { site.file_in_package() };
        (origin, Frame::new(site.short_function(), &format!("{file}:{}", site.line), own))
    };
    sites.iter().map(frame).collect()
}

impl Site<'_> {
    /// The function under its package's last name, as in `provider.(*thing).Create`.
    fn short_function(&self) -> &str {
        let path = self.function.split(['[', '(']).next().unwrap_or_default();
        path.rfind('/').and_then(|slash| self.function.get(slash + 1..)).unwrap_or(self.function)
    }

    pub fn package(&self) -> &str {
        let short = self.short_function();
        let name = short.split('.').next().unwrap_or_default();
        self.function.get(..self.function.len() - short.len() + name.len()).unwrap_or_default()
    }

    fn origin(&self) -> Origin {
        // An inlined closure is named after its caller, so the file has a say too.
        let below_goroot = self.file.rsplit_once("/go/src/").map_or(self.file, |(_, rest)| rest);
        let is_generated = !self.file.contains('/');
        if is_standard(self.package()) || is_standard(below_goroot) || is_generated {
            Origin::Runtime
        } else if SDK_PREFIXES.iter().any(|prefix| self.function.starts_with(prefix)) {
            Origin::Sdk
        } else if self.is_vendored() || self.is_from_module_cache() {
            Origin::Dependency
        } else {
            Origin::Own
        }
    }

    fn is_vendored(&self) -> bool {
        self.file.contains("/vendor/")
    }

    fn is_from_module_cache(&self) -> bool {
        let mut versions = self.file.split("@v").skip(1);
        versions.any(|version| version.starts_with(|c: char| c.is_ascii_digit()))
    }

    fn is_under_gopath(&self) -> bool {
        self.file.contains(&format!("/src/{}/", self.package()))
    }

    /// The same on every machine, whatever folder the binary was built in.
    fn file_in_package(&self) -> String {
        let package = self.package().rsplit("/vendor/").next().unwrap_or_default();
        let package = if package == "panic" { "runtime" } else { package };
        format!("{package}/{}", file_name(self.file))
    }

    fn file_in_repository(&self) -> String {
        let package = self.package().replace("%2e", ".");
        let name = file_name(self.file);
        let mut parts = folders_in_module(&package);
        parts.push(name);
        let by_package = parts.join("/");
        if package != "main" && self.file.ends_with(&format!("/{by_package}")) {
            return by_package;
        }
        within_repository(self.file).unwrap_or(name).to_owned()
    }
}

fn is_standard(path: &str) -> bool {
    let root = path.split('/').next().unwrap_or_default();
    STANDARD_ROOTS.split(' ').any(|standard| standard == root)
}

/// A trace doesn't say where the module's name ends, so this goes by convention.
fn folders_in_module(package: &str) -> Vec<&str> {
    let parts: Vec<&str> = package.split('/').collect();
    let module_length = parts
        .iter()
        .position(|part| part.starts_with(REPOSITORY_PREFIX))
        .map(|repository| repository + 1)
        .or(match parts.first().copied() {
            Some("github.com" | "bitbucket.org" | "codeberg.org") => Some(3),
            Some(root) if !root.contains('.') => Some(1),
            _ => None,
        })
        .or_else(|| parts.iter().position(|part| matches!(*part, "internal" | "pkg")))
        .unwrap_or(3);
    let is_major_version =
        |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let version_length =
        usize::from(parts.get(module_length).is_some_and(|it| is_major_version(it)));
    parts.into_iter().skip(module_length + version_length).collect()
}
