//! Digests of strings and files, and `uuid`.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::Sort::Str;
use super::encoding::base64;
use super::files::read;
use super::{Function, Outcome, at_apply, function, string};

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
];

fn in_hex<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Outcome {
    string(hex::encode(Hash::digest(bytes)))
}

fn in_base64<Hash: Digest>(bytes: impl AsRef<[u8]>) -> Outcome {
    string(base64(&Hash::digest(bytes)))
}
