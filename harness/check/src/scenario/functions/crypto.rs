//! Passwords and keys.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, Pkcs1PrivateDecryptingKey, PrivateDecryptingKey};
use rustls_pki_types::PrivateKeyDer;
use rustls_pki_types::pem::PemObject;

use super::Sort::{Num, Str};
use super::encoding::from_base64;
use super::{Arguments, Function, Outcome, fault, function, string};
use crate::scenario::eval::something;

pub(super) const FUNCTIONS: &[Function] = &[
    function("bcrypt", &[Str], Str, bcrypt).optional(Num, 1),
    function("rsadecrypt", &[Str, Str], Str, rsa_decrypt),
];

const USUAL_COST: u32 = 10;
const LEAST_COST: i64 = 4;
/// Each one more doubles the time, and this takes a few seconds.
const GREATEST_COST: u32 = 16;
const LONGEST_PASSWORD: usize = 72;
/// Always the same, so that runs repeat.
const SALT: [u8; 16] = *b"provider-check.1";

/// What a slow call takes from an evaluation's budget of bytes, so that no loop of them goes on for hours.
pub fn effort(function: &str, arguments: &[cty::Value]) -> usize {
    let cost = arguments
        .get(1)
        .and_then(|it| cty::convert(it, &cty::Type::Number).ok()?.as_number()?.to_i64());
    match function {
        "bcrypt" => {
            let given = cost.filter(|it| *it >= LEAST_COST);
            2_048 << given.unwrap_or(USUAL_COST.into()).min(GREATEST_COST.into())
        }
        "rsadecrypt" => 1 << 17,
        _ => 0,
    }
}

fn bcrypt(args: &Arguments) -> Outcome {
    let given = (args.values.len() > 1).then(|| args.integer(1)).transpose()?;
    let cost = given.filter(|it| *it >= LEAST_COST).map_or(Ok(USUAL_COST), u32::try_from);
    let cost = cost.ok().filter(|it| *it <= GREATEST_COST);
    let cost = cost.ok_or_else(|| fault(1, format!("the cost can be {GREATEST_COST} at most")))?;
    if args.text(0).len() > LONGEST_PASSWORD {
        return Err(fault(0, format!("this is longer than {LONGEST_PASSWORD} bytes")));
    }
    if args.scope.planning() {
        return Ok(something(cty::Type::String));
    }
    let hash = bcrypt::hash_with_salt(args.text(0), cost, SALT).map_err(|it| it.to_string())?;
    string(hash.format_for_version(bcrypt::Version::TwoA))
}

fn rsa_key(pem: &str) -> Option<Pkcs1PrivateDecryptingKey> {
    let key = match PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()? {
        PrivateKeyDer::Pkcs1(key) => {
            let pkcs8 = KeyPair::from_der(key.secret_pkcs1_der()).ok()?.as_der().ok()?;
            PrivateDecryptingKey::from_pkcs8(pkcs8.as_ref())
        }
        other => PrivateDecryptingKey::from_pkcs8(other.secret_der()),
    };
    Pkcs1PrivateDecryptingKey::new(key.ok()?).ok()
}

fn rsa_decrypt(args: &Arguments) -> Outcome {
    let wanted = "expected an RSA key of 2,048 to 8,192 bits, as PEM in PKCS #1 or #8";
    let (cipher, key) = (from_base64(args)?, rsa_key(args.text(1)).ok_or(fault(1, wanted))?);
    let mut room = vec![0; key.min_output_size()];
    let plain =
        key.decrypt(&cipher, &mut room).map_err(|_| fault(0, "the key doesn't fit this"))?;
    string(&*String::from_utf8_lossy(plain))
}
