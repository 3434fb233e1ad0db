//! The state store: a file for each state and each lock, below the provider's folder.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::PoisonError;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use proto::v6::{
    StateByteRange, StateStoreServerCapabilities, configure_state_store as configure, delete_state,
    get_states, lock_state, read_state_bytes as read, unlock_state,
    validate_state_store_config as validate, write_state_bytes as write,
};

use super::Provider;
use super::names::FILES;
use super::wire::{self, Outcome, Problem, diagnostics, expect_name};

const KIND: &str = "state store";
const FOLDER: &str = "specimen-states";
const LARGEST_CHUNK: usize = 8 << 20;

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    chunk_size: usize,
}

impl Store {
    /// Names are encoded, so that none can lead out of the folder.
    fn file(&self, state_id: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", URL_SAFE_NO_PAD.encode(state_id)))
    }

    fn state_ids(&self) -> Outcome<Vec<String>> {
        let mut ids = Vec::new();
        for entry in unless_missing(fs::read_dir(&self.folder))?.into_iter().flatten() {
            let name = entry?.file_name();
            let encoded = name.to_str().and_then(|name| name.strip_suffix(".state"));
            let id = encoded.and_then(|encoded| URL_SAFE_NO_PAD.decode(encoded).ok());
            ids.extend(id.and_then(|id| String::from_utf8(id).ok()));
        }
        ids.sort();
        Ok(ids)
    }

    /// A state that was never written is one empty chunk.
    fn chunks(&self, state_id: &str) -> Outcome<Vec<read::ResponseChunk>> {
        let state = unless_missing(fs::read(self.file(state_id, "state")))?.unwrap_or_default();
        let state = Bytes::from(state);
        let chunk = |start: usize| {
            let end = state.len().min(start + self.chunk_size);
            read::ResponseChunk {
                bytes: state.slice(start..end),
                total_length: state.len() as i64,
                range: Some(StateByteRange { start: start as i64, end: (end as i64 - 1).max(0) }),
                diagnostics: Vec::new(),
            }
        };
        Ok((0..state.len().max(1)).step_by(self.chunk_size).map(chunk).collect())
    }

    fn lock(&self, state_id: &str) -> Outcome<String> {
        fs::create_dir_all(&self.folder)?;
        let lock_id = format!("lock-{:016x}", fastrand::u64(..));
        match fs::File::create_new(self.file(state_id, "lock")) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(Problem::new("State is locked", "Another operation holds the lock."));
            }
            file => file?.write_all(lock_id.as_bytes())?,
        }
        Ok(lock_id)
    }

    fn unlock(&self, state_id: &str, lock_id: &str) -> Outcome<()> {
        let file = self.file(state_id, "lock");
        if unless_missing(fs::read(&file))?.as_deref() != Some(lock_id.as_bytes()) {
            return Err(Problem::new("Wrong lock", "The state is not locked under this id."));
        }
        Ok(fs::remove_file(file)?)
    }
}

pub fn validate(provider: &Provider, request: &validate::Request) -> validate::Response {
    let checked = expect_name(KIND, &request.type_name, FILES)
        .and_then(|()| provider.schemas.files.config(&request.config));
    validate::Response { diagnostics: diagnostics(checked) }
}

pub fn configure(provider: &Provider, request: &configure::Request) -> configure::Response {
    let offered = request.capabilities.and_then(|client| client.chunk_size.try_into().ok());
    let chunk_size = offered.filter(|size| (1..LARGEST_CHUNK).contains(size));
    let chunk_size = chunk_size.unwrap_or(LARGEST_CHUNK);
    let configured = expect_name(KIND, &request.type_name, FILES).and_then(|()| {
        let config = provider.schemas.files.known_config(&request.config)?;
        let namespace = wire::text(&config, "namespace").unwrap_or_default();
        let folder = provider.folder.join(FOLDER).join(URL_SAFE_NO_PAD.encode(namespace));
        let store = Store { folder, chunk_size };
        *provider.store.lock().unwrap_or_else(PoisonError::into_inner) = Some(store);
        Ok(())
    });
    configure::Response {
        capabilities: Some(StateStoreServerCapabilities { chunk_size: chunk_size as i64 }),
        diagnostics: diagnostics(configured),
    }
}

pub fn states(provider: &Provider, request: &get_states::Request) -> get_states::Response {
    match configured_store(provider, &request.type_name).and_then(|store| store.state_ids()) {
        Ok(state_ids) => get_states::Response { state_ids, diagnostics: Vec::new() },
        Err(problem) => {
            get_states::Response { state_ids: Vec::new(), diagnostics: problem.errors() }
        }
    }
}

pub fn read(provider: &Provider, request: &read::Request) -> Vec<read::ResponseChunk> {
    let chunks =
        configured_store(provider, &request.type_name).and_then(|it| it.chunks(&request.state_id));
    chunks.unwrap_or_else(|problem| {
        vec![read::ResponseChunk { diagnostics: problem.errors(), ..Default::default() }]
    })
}

pub fn write(provider: &Provider, chunks: &[write::RequestChunk]) -> write::Response {
    write::Response { diagnostics: diagnostics(try_write(provider, chunks)) }
}

fn try_write(provider: &Provider, chunks: &[write::RequestChunk]) -> Outcome<()> {
    let incomplete = |detail| Err(Problem::new("Incomplete state", detail));
    let Some(write::RequestChunk { meta: Some(meta), total_length, .. }) = chunks.first() else {
        return incomplete("The first chunk must name the state.");
    };
    let store = configured_store(provider, &meta.type_name)?;
    let state = chunks.iter().map(|chunk| &chunk.bytes[..]).collect::<Vec<_>>().concat();
    if state.len() as i64 != *total_length {
        return incomplete("The chunks don't add up to the total length.");
    }
    // A reader sees the old state or the new one, never a part.
    let draft = store.folder.join(format!("{:016x}.draft", fastrand::u64(..)));
    fs::create_dir_all(&store.folder)?;
    fs::write(&draft, state)?;
    Ok(fs::rename(draft, store.file(&meta.state_id, "state"))?)
}

pub fn delete(provider: &Provider, request: &delete_state::Request) -> delete_state::Response {
    let deleted = configured_store(provider, &request.type_name)
        .and_then(|store| unless_missing(fs::remove_file(store.file(&request.state_id, "state"))));
    delete_state::Response { diagnostics: diagnostics(deleted) }
}

pub fn lock(provider: &Provider, request: &lock_state::Request) -> lock_state::Response {
    let lock = configured_store(provider, &request.type_name)
        .and_then(|store| store.lock(&request.state_id));
    let lock_id = lock.as_ref().cloned().unwrap_or_default();
    lock_state::Response { lock_id, diagnostics: diagnostics(lock) }
}

pub fn unlock(provider: &Provider, request: &unlock_state::Request) -> unlock_state::Response {
    let unlocked = configured_store(provider, &request.type_name)
        .and_then(|store| store.unlock(&request.state_id, &request.lock_id));
    unlock_state::Response { diagnostics: diagnostics(unlocked) }
}

fn configured_store(provider: &Provider, name: &str) -> Outcome<Store> {
    expect_name(KIND, name, FILES)?;
    let store = provider.store.lock().unwrap_or_else(PoisonError::into_inner).clone();
    store.ok_or_else(|| Problem::new("Unconfigured state store", "Configure it first."))
}

fn unless_missing<T>(result: io::Result<T>) -> Outcome<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => Ok(Some(other?)),
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::new("State store failure", error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use proto::v6::RequestChunkMeta;

    use super::*;
    use crate::provider::Protocol;

    #[test]
    fn a_state_is_written_listed_read_in_chunks_and_locked() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().join("states"), chunk_size: 4 };
        let provider = Provider::new(Protocol::V6);
        *provider.store.lock().unwrap() = Some(store.clone());
        let id = "../up";
        let chunks = ["abcd", "ef"].map(|bytes| write::RequestChunk {
            meta: Some(RequestChunkMeta { type_name: FILES.into(), state_id: id.into() }),
            bytes: bytes.into(),
            total_length: 6,
            range: None,
        });

        assert_eq!(try_write(&provider, &chunks[..1]).unwrap_err().summary, "Incomplete state");
        try_write(&provider, &chunks).unwrap();
        assert_eq!(store.state_ids().unwrap(), [id]);
        let read = store.chunks(id).unwrap().into_iter();
        let read: Vec<_> = read.map(|chunk| (chunk.bytes, chunk.range.unwrap().end)).collect();
        assert_eq!(read, [("abcd".into(), 3), ("ef".into(), 5)]);

        let lock_id = store.lock(id).unwrap();
        assert_eq!(store.lock(id).unwrap_err().summary, "State is locked");
        assert_eq!(store.unlock(id, "other").unwrap_err().summary, "Wrong lock");
        store.unlock(id, &lock_id).unwrap();
        store.lock(id).unwrap();
    }
}
