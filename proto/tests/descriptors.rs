//! Our .proto files against those that terraform-plugin-go registers. Needs Go.
#![cfg(test)]

use std::collections::BTreeSet;
use std::process::Command;

use prost_reflect::{DescriptorPool, Kind};

fn registered_in_go() -> DescriptorPool {
    let output = Command::new("go")
        .args(["run", "./descriptors"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../interop"))
        .output()
        .expect("this test needs `go` on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    DescriptorPool::decode(&*output.stdout).unwrap()
}

/// A line for each method, message, field and enum value of a package.
fn facts(pool: &DescriptorPool, package: &str) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for service in pool.services().filter(|service| service.package_name() == package) {
        facts.extend(service.methods().map(|method| {
            let (input, output) = (method.input(), method.output());
            let streams = (method.is_client_streaming(), method.is_server_streaming());
            let name = method.full_name();
            format!("{name}({}) {} streams {streams:?}", input.full_name(), output.full_name())
        }));
    }
    for message in pool.all_messages().filter(|message| message.package_name() == package) {
        facts.insert(message.full_name().to_owned());
        facts.extend(message.fields().map(|field| {
            let kind = match field.kind() {
                Kind::Message(message) => message.full_name().to_owned(),
                Kind::Enum(values) => values.full_name().to_owned(),
                scalar => format!("{scalar:?}"),
            };
            let oneof = field.containing_oneof().map(|oneof| oneof.name().to_owned());
            let (name, number, count) = (field.full_name(), field.number(), field.cardinality());
            format!("{name} = {number}: {count:?} {kind}, oneof {oneof:?}")
        }));
    }
    for values in pool.all_enums().filter(|values| values.package_name() == package) {
        let name = values.full_name();
        facts.extend(values.values().map(|it| format!("{name}.{} = {}", it.name(), it.number())));
    }
    facts
}

#[test]
fn our_definitions_are_those_that_providers_register() {
    let ours = DescriptorPool::decode(provider_check_proto::DESCRIPTORS).unwrap();
    let theirs = registered_in_go();
    for package in ["tfplugin5", "tfplugin6", "plugin"] {
        let (ours, theirs) = (facts(&ours, package), facts(&theirs, package));
        assert!(!ours.is_empty(), "we define nothing in {package}");
        let wrong: Vec<_> = ours.difference(&theirs).collect();
        // Of go-plugin we define only the services that we call.
        let missing: Vec<_> = theirs.difference(&ours).filter(|_| package != "plugin").collect();
        assert!(wrong.is_empty() && missing.is_empty(), "wrong: {wrong:#?}\nmissing: {missing:#?}");
        println!("{package}: {} definitions agree", ours.len());
    }
}
