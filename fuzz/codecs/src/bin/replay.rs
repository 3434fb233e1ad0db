//! Runs the corpora of the codecs' targets once, for measuring coverage: `replay CORPUS_FOLDER`.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let corpora = PathBuf::from(env::args_os().nth(1).unwrap_or("fuzz/corpus".into()));
    for (target, check) in [
        ("msgpack_decode", codecs::msgpack_decode as fn(&[u8])),
        ("json_decode", codecs::json_decode),
        ("value_roundtrip", codecs::value_roundtrip),
        ("type_json", codecs::type_json),
    ] {
        for file in fs::read_dir(corpora.join(target))? {
            check(&fs::read(file?.path())?);
        }
    }
    Ok(())
}
