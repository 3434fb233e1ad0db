use super::*;
use crate::model::schema::{Attribute, Shape};
use crate::scenario::print_expr;

fn block() -> Block {
    let texts = ["api_key", "base_url", "credentials", "client_id", "oidc_token", "workspace"];
    let types = (texts.map(|name| (name, Type::String)).into_iter())
        .chain(["validate", "use_cli"].map(|name| (name, Type::Bool)))
        .chain(["max_retries", "write_delay_ms"].map(|name| (name, Type::Number)));
    let optional =
        |ty| Attribute { shape: Shape::Plain(ty), optional: true, ..Attribute::default() };
    Block {
        attributes: types.map(|(name, ty)| (name.into(), optional(ty))).collect(),
        ..Block::default()
    }
}

fn written(draft: &ProviderDraft<'_>) -> Vec<String> {
    let arguments = draft.body().arguments.into_iter();
    arguments.map(|it| format!("{} = {}", it.name, print_expr(&it.value))).collect()
}

fn after<'s>(block: &'s Block, errors: &[&str]) -> ProviderDraft<'s> {
    let mut draft = ProviderDraft::minimal(block);
    for error in errors.iter().map(|text| [Diagnostic::error(*text, "")]) {
        _ = draft.set_flag(&error) || draft.repair(&error);
    }
    draft
}

#[test]
fn the_first_block_has_a_key_the_stand_in_and_no_waits() {
    let block = block();
    let first = ProviderDraft::minimal(&block).paced(0).furnished().remove(0);
    let url = format!("base_url = {STAND_IN_URL:?}");
    assert_eq!(
        written(&first),
        ["api_key = \"DummyValue1\"", &url, "max_retries = 0", "write_delay_ms = 1"]
    );
}

#[test]
fn an_error_gets_what_it_asks_for() {
    let block = block();
    let given = |error| written(&after(&block, &[error]));
    assert_eq!(given("keys are needed unless validate = false"), ["validate = false"]);
    assert_eq!(given("Missing API Key"), ["api_key = \"DummyValue1\""]);
    assert_eq!(given("`workspace` must be set"), ["workspace = \"example\""]);
    let hex = written(&after(&block, &["api_key is required", "api_key has invalid characters"]));
    assert_eq!(hex, ["api_key = \"0123456789abcdef0123456789abcdef01234567\""]);
    let env = after(&block, &["export ACME_TOKEN and ACME_URL"]).env;
    assert_eq!(Vec::from_iter(env.values()), ["DummyValue1", STAND_IN_URL]);
    let with_key = after(&block, &["credentials is required", "invalid character 'e' in JSON"]);
    assert!(written(&with_key)[0].contains("service_account"), "{:?}", written(&with_key));
}

#[test]
fn no_error_turns_a_look_up_on() {
    let block = block();
    let errors = [
        "set use_cli = true",
        "use_cli must be set",
        "oidc_token is required",
        "set GCE_METADATA_HOST, ARM_USE_MSI, ARM_MSI_ENDPOINT, HTTPS_PROXY or LD_PRELOAD",
    ];
    let draft = after(&block, &errors);
    assert!(written(&draft).is_empty() && draft.env.is_empty(), "{:?}", written(&draft));
}
