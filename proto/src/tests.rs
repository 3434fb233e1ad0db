use std::collections::BTreeSet;

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor, ServiceDescriptor};

fn provider_service(package: &str) -> ServiceDescriptor {
    let pool = DescriptorPool::decode(crate::DESCRIPTORS).unwrap();
    pool.get_service_by_name(&format!("{package}.Provider")).unwrap()
}

fn name_in_6(name_in_5: &str) -> &str {
    match name_in_5 {
        "GetSchema" => "GetProviderSchema",
        "PrepareProviderConfig" => "ValidateProviderConfig",
        "ValidateResourceTypeConfig" => "ValidateResourceConfig",
        "ValidateDataSourceConfig" => "ValidateDataResourceConfig",
        "Configure" => "ConfigureProvider",
        "Stop" => "StopProvider",
        same => same,
    }
}

/// All that a field means on the wire, short of the inside of a message.
fn shape(field: &FieldDescriptor) -> String {
    let kind = match field.kind() {
        Kind::Message(_) => "message".to_owned(),
        Kind::Enum(values) => {
            values.values().map(|value| format!("{}={} ", value.name(), value.number())).collect()
        }
        scalar => format!("{scalar:?}"),
    };
    format!("{} {:?} {} {kind}", field.name(), field.cardinality(), field.supports_presence())
}

fn compare(five: &MessageDescriptor, six: &MessageDescriptor, walk: &mut Walk) {
    if !walk.seen.insert((five.full_name().to_owned(), six.full_name().to_owned())) {
        return;
    }
    let numbers: BTreeSet<u32> = five.fields().chain(six.fields()).map(|f| f.number()).collect();
    for number in numbers {
        match (five.get_field(number), six.get_field(number)) {
            (Some(a), Some(b)) if shape(&a) == shape(&b) => {
                if let (Kind::Message(a), Kind::Message(b)) = (a.kind(), b.kind()) {
                    compare(&a, &b, walk);
                }
            }
            (a, b) => walk.differing.extend(a.iter().chain(&b).map(|f| f.full_name().to_owned())),
        }
    }
}

#[derive(Default)]
struct Walk {
    seen: BTreeSet<(String, String)>,
    differing: BTreeSet<String>,
}

#[test]
fn the_protocols_agree_on_the_wire_but_for_these_fields() {
    let six = provider_service("tfplugin6");
    let mut walk = Walk::default();
    for old in provider_service("tfplugin5").methods() {
        let new = six.methods().find(|method| method.name() == name_in_6(old.name())).unwrap();
        assert_eq!(old.is_client_streaming(), new.is_client_streaming(), "{}", old.name());
        assert_eq!(old.is_server_streaming(), new.is_server_streaming(), "{}", old.name());
        compare(&old.input(), &new.input(), &mut walk);
        compare(&old.output(), &new.output(), &mut walk);
    }
    assert_eq!(
        Vec::from_iter(walk.differing),
        [
            // A field that one side lacks is skipped by the other. Only the numbers of
            // `Schema.Attribute` clash.
            "tfplugin5.PrepareProviderConfig.Response.prepared_config",
            "tfplugin5.Schema.Attribute.deprecation_message",
            "tfplugin5.Schema.Attribute.write_only",
            "tfplugin6.GetMetadata.Response.state_stores",
            "tfplugin6.GetProviderSchema.Response.state_store_schemas",
            "tfplugin6.Schema.Attribute.deprecation_message",
            "tfplugin6.Schema.Attribute.nested_type",
            "tfplugin6.Schema.Attribute.write_only",
        ]
    );
}

#[test]
fn protocol_6_adds_only_the_state_store_methods() {
    let five = provider_service("tfplugin5");
    let added: Vec<String> = provider_service("tfplugin6")
        .methods()
        .map(|method| method.name().to_owned())
        .filter(|name| five.methods().all(|old| name_in_6(old.name()) != name))
        .collect();
    assert_eq!(
        added,
        [
            "ValidateStateStoreConfig",
            "ConfigureStateStore",
            "GetStates",
            "ReadStateBytes",
            "WriteStateBytes",
            "DeleteState",
            "LockState",
            "UnlockState",
        ]
    );
}
