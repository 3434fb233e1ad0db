//! The address under which users require a provider.

use std::path::Path;

use iced_x86::{Decoder, DecoderOptions};

use super::module::field;
use super::program::Program;
use crate::model::pattern;

/// Each core reads an address without a host as one of its own registry.
const PUBLIC_HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];
const LONGEST_ADDRESS: u64 = 200;
/// The main package ends the code, but for what the linker and C add.
const LAST_FUNCTIONS: usize = 5_000;

/// The one that its `main` serves under, or else that of its module's owner, or else what core
/// assumes for a provider that no block requires.
pub fn source_address(program: Option<&Path>, name: &str) -> String {
    let read =
        |program: &Program<'_>| Ok(served(program, name).or_else(|| owner(program.build_info)));
    let namespace = program.and_then(|path| Program::read(path, read).ok()?.0);
    format!("{}/{name}", namespace.unwrap_or("hashicorp".to_owned()))
}

fn served(Program { image, table, .. }: &Program<'_>, name: &str) -> Option<String> {
    let records = table.functions().rev().take(LAST_FUNCTIONS).map_while(|it| table.record(it));
    let of_main = records
        .filter(|it| table.is_of_x86() && table.name(it).is_some_and(|it| it.starts_with("main.")));
    let mut named = of_main.flat_map(|record| {
        let code =
            image.read(record.code.start, record.code.end - record.code.start).unwrap_or_default();
        let all = Decoder::with_ip(64, &code, record.code.start, DecoderOptions::NONE).into_iter();
        Vec::from_iter(
            all.filter(|it| it.is_ip_rel_memory_operand()).map(|it| it.ip_rel_memory_address()),
        )
    });
    let at = |address| {
        namespace_in(&String::from_utf8_lossy(&image.read(address, LONGEST_ADDRESS)?), name)
    };
    // A variable holds a pointer to its text.
    named.find_map(|address| at(address).or_else(|| at(image.number(address, 8)?)))
}

/// Go's strings have no end mark, so the text goes on with the next one.
fn namespace_in(text: &str, name: &str) -> Option<String> {
    let parts =
        pattern!(r"^((?:[a-z0-9-]+\.)+[a-z]+)/([A-Za-z0-9][A-Za-z0-9-]*)/").captures(text)?;
    let (start, [host, owner]) = parts.extract();
    let owner = text[start.len()..].starts_with(name).then(|| owner.to_lowercase())?;
    Some(if PUBLIC_HOSTS.contains(&host) { owner } else { format!("{host}/{owner}") })
}

fn owner(build_info: &str) -> Option<String> {
    let repository = pattern!(r"^github\.com/([A-Za-z0-9][A-Za-z0-9-]*)/terraform-provider-");
    let owner = repository.captures(field(build_info, "mod")?)?[1].to_lowercase();
    // HashiCorp kept its providers there, and now has them under its own name.
    (owner != "terraform-providers").then_some(owner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_from_a_text_that_goes_on() {
        let read = |text| namespace_in(text, "box");
        assert_eq!(read("registry.terraform.io/Acme/boxinvalid flag").as_deref(), Some("acme"));
        assert_eq!(read("tf.acme.test/team/box").as_deref(), Some("tf.acme.test/team"));
        assert_eq!(read("github.com/acme/terraform-provider-box"), None);
    }

    #[test]
    fn a_module_on_github_gives_its_owner() {
        let of = |module| owner(&format!("path\tx\nmod\t{module}\t(devel)\t\n"));
        assert_eq!(of("github.com/Acme/terraform-provider-box/v2").as_deref(), Some("acme"));
        assert_eq!(of("example.test/box"), None);
    }
}
