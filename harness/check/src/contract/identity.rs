//! The checks on resource identities, which only Terraform has.

use cty::{Path, Step, Value};

use super::{Rule, Violation, decode};
use crate::model::Core;
use crate::model::call::Encoded;
use crate::model::schema::IdentitySchema;

/// Decodes and judges a reply's identity. One that is null or unusable gives no value.
pub fn check_identity(
    schema: Option<&IdentitySchema>,
    encoded: &Encoded,
    unknown_allowed: bool,
) -> (Option<Value>, Vec<Violation>) {
    let Some(schema) = schema else {
        let message = "returned an identity for a type that has no identity schema";
        let sent = *encoded != Encoded::default();
        return (
            None,
            Vec::from_iter(sent.then(|| Violation::new(Rule::IdentityUndeclared, message))),
        );
    };
    let ty = schema.ty();
    let (identity, mut found) = match decode(encoded, &ty) {
        Ok(decoded) => decoded,
        Err(violation) => {
            let message = violation.message.replacen("a value", "an identity", 1);
            return (None, vec![Violation { rule: Rule::IdentityWrongType, message, ..violation }]);
        }
    };
    if let Some(error) = identity.ty().conformance(&ty).into_iter().next() {
        let message = format!("returned an identity of the wrong type: {}", error.message);
        return (None, vec![Violation::new(Rule::IdentityWrongType, message).at(error.path)]);
    }
    if let Some(path) = identity.first_unknown().filter(|_| !unknown_allowed) {
        let message = "returned an identity with an unknown value";
        found.push(Violation::new(Rule::IdentityUnknown, message).at(path));
        return (None, found);
    }
    (Some(identity).filter(|identity| !identity.is_null()), found)
}

/// Judges the identity of the plan that the user is shown, once its action is decided.
pub fn check_planned_identity(identity: Option<&Value>, is_new_object: bool) -> Option<Violation> {
    let path = identity?.first_unknown()?;
    let rule = if is_new_object { Rule::IdentityUnknownInPlan } else { Rule::IdentityUnknown };
    Some(Violation::new(rule, "planned an identity with an unknown value").at(path))
}

/// Reads a stored identity that needs no upgrade. A type without an identity schema is at
/// version 0, and has its stored identity dropped.
pub fn check_stored_identity(
    schema: Option<&IdentitySchema>,
    version: i64,
    json: &[u8],
) -> Result<Option<Value>, Violation> {
    let current = schema.map_or(0, |schema| schema.version);
    if version > current {
        let message = format!("the state has identity version {version}, the provider {current}");
        let path = Path(vec![Step::Attribute("identity".into())]);
        let violation = Violation::new(Rule::UpgradeFromNewer, message).at(path);
        return Err(violation.only_for(Core::Terraform));
    }
    let Some(schema) = schema else { return Ok(None) };
    match cty::json::decode(json, &schema.ty()) {
        Ok(decoded) => Ok(Some(decoded.value).filter(|identity| !identity.is_null())),
        Err(error) => {
            let message = format!(
                "the stored identity doesn't fit its schema, which has no new version: {}",
                error.message
            );
            Err(Violation {
                core_says: Some("Terraform fails with `failed to decode identity`.".to_owned()),
                ..Violation::new(Rule::IdentityWrongType, message).at(error.path)
            })
        }
    }
}
