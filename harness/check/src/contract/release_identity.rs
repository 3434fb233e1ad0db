//! What an identity schema must keep from that of the previous release.

use cty::{Path, Step, Text, Type};

use super::{Rule, Violation};
use crate::model::Core;
use crate::model::schema::{IdentityAttribute, IdentitySchema};

const UNREADABLE: &str = "`failed to decode identity`, in every plan after the upgrade.";
const UNIMPORTABLE: &str = "An `import` block with an `identity` that worked is rejected.";

pub fn compare_identities(old: &IdentitySchema, new: Option<&IdentitySchema>) -> Vec<Violation> {
    let (was, now) = (old.version, new.map_or(0, |new| new.version));
    let Some(new) = new else {
        let rule =
            if was > now { Rule::ReleaseVersionLowered } else { Rule::ReleaseAttributeRemoved };
        return vec![violation(rule, None, format!("the identity, of version {was}, is gone"))];
    };
    if now < was {
        let message = format!("the identity's version was {was} and is {now}");
        return vec![violation(Rule::ReleaseVersionLowered, None, message)];
    }
    // With a higher version the provider's upgrader answers for stored identities.
    if now > was {
        return Vec::new();
    }
    let added = new.attributes.keys().filter(|name| !old.attributes.contains_key(*name));
    let names = old.attributes.keys().chain(added);
    names
        .filter_map(|name| change(name, old.attributes.get(name), new.attributes.get(name)))
        .collect()
}

fn change(
    name: &Text,
    old: Option<&IdentityAttribute>,
    new: Option<&IdentityAttribute>,
) -> Option<Violation> {
    let report = |rule, what: &str, user_sees: &str, doubtful| {
        let message = format!("the identity's {name} {what}, with no new identity version");
        let core_says = Some(user_sees.to_owned());
        Some(Violation { core_says, doubtful, ..violation(rule, Some(name), message) })
    };
    let retyped = |old: &Type, new: &Type| format!("was {old} and is {new}");
    match (old, new) {
        (_, None) => report(Rule::ReleaseAttributeRemoved, "is gone", UNREADABLE, false),
        (Some(old), Some(new)) if old.ty != new.ty => {
            let converts = always_converts(&old.ty, &new.ty);
            let user_sees =
                if converts { "Stored identities change their type." } else { UNREADABLE };
            report(Rule::ReleaseTypeChanged, &retyped(&old.ty, &new.ty), user_sees, converts)
        }
        (old, Some(new))
            if new.required_for_import && !old.is_some_and(|it| it.required_for_import) =>
        {
            report(Rule::ReleaseNowRequired, "is now required for import", UNIMPORTABLE, false)
        }
        (None, Some(_)) => {
            let user_sees = "Stored identities have null for it, and the provider's SDK may reject \
                the read that fills it in.";
            report(Rule::ReleaseTypeChanged, "is new", user_sees, true)
        }
        (Some(_), Some(_)) => None,
    }
}

/// Terraform reads a stored number or bool as a string without complaint.
fn always_converts(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::List(old), Type::List(new)) => always_converts(old, new),
        _ => matches!((old, new), (Type::Number | Type::Bool, Type::String)),
    }
}

/// Its path starts with `identity`, to keep it apart from the resource's own attributes.
fn violation(rule: Rule, attribute: Option<&Text>, message: String) -> Violation {
    let names = std::iter::once("identity".into()).chain(attribute.cloned());
    let path = Path(names.map(Step::Attribute).collect());
    Violation::new(rule, message).at(path).only_for(Core::Terraform)
}
