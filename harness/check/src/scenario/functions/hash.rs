//! Digests of strings and files, and UUIDs.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use uuid::{Builder, Uuid};

use super::Sort::Str;
use super::encoding::base64;
use super::files::read;
use super::{Arguments, Function, Outcome, at_apply, fault, function, string};

pub(super) const FUNCTIONS: &[Function] = &[
    function("md5", &[Str], Str, |args| in_hex::<Md5>(args.text(0))),
    function("sha1", &[Str], Str, |args| in_hex::<Sha1>(args.text(0))),
    function("sha256", &[Str], Str, |args| in_hex::<Sha256>(args.text(0))),
    function("sha512", &[Str], Str, |args| in_hex::<Sha512>(args.text(0))),
    function("base64sha256", &[Str], Str, |args| in_base64::<Sha256>(args.text(0))),
    function("base64sha512", &[Str], Str, |args| in_base64::<Sha512>(args.text(0))),
    function("filemd5", &[Str], Str, |args| in_hex::<Md5>(read(args)?)),
    function("filesha1", &[Str], Str, |args| in_hex::<Sha1>(read(args)?)),
    function("filesha256", &[Str], Str, |args| in_hex::<Sha256>(read(args)?)),
    function("filesha512", &[Str], Str, |args| in_hex::<Sha512>(read(args)?)),
    function("filebase64sha256", &[Str], Str, |args| in_base64::<Sha256>(read(args)?)),
    function("filebase64sha512", &[Str], Str, |args| in_base64::<Sha512>(read(args)?)),
    function("uuid", &[], Str, |args| at_apply(args, "7c0ffee0-1234-4abc-8def-0123456789ab")),
    function("uuidv5", &[Str, Str], Str, uuid_of_name),
];

fn uuid_of_name(args: &Arguments) -> Outcome {
    let namespace = match args.text(0) {
        "dns" => Uuid::NAMESPACE_DNS,
        "url" => Uuid::NAMESPACE_URL,
        "oid" => Uuid::NAMESPACE_OID,
        "x500" => Uuid::NAMESPACE_X500,
        other => other.parse().map_err(|_| fault(0, "expected dns, url, oid, x500 or a UUID"))?,
    };
    let digest = Sha1::new().chain_update(namespace).chain_update(args.text(1)).finalize();
    string(Builder::from_sha1_bytes(std::array::from_fn(|at| digest[at])).into_uuid().to_string())
}

fn in_hex<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Outcome {
    string(hex::encode(Hash::digest(bytes)))
}

fn in_base64<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Outcome {
    string(base64(&Hash::digest(bytes)))
}
