//! The schema messages, each with the blocks inside it left encoded.
//!
//! Decoding level by level lets equal blocks be recognised by their bytes and converted once. It
//! also keeps clear of prost's limit on nesting, and never holds a second copy of a whole schema.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;
use proto::{v5, v6};

#[derive(Message)]
pub struct Response {
    #[prost(message, optional, tag = "1")]
    pub provider: Option<Schema>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub data_sources: BTreeMap<String, Schema>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<v6::Diagnostic>,
    #[prost(message, optional, tag = "5")]
    pub provider_meta: Option<Schema>,
    #[prost(message, optional, tag = "6")]
    pub capabilities: Option<v6::ServerCapabilities>,
    #[prost(btree_map = "string, message", tag = "7")]
    pub functions: BTreeMap<String, v6::Function>,
    #[prost(btree_map = "string, message", tag = "8")]
    pub ephemeral_resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "9")]
    pub lists: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "10")]
    pub state_stores: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "11")]
    pub actions: BTreeMap<String, Action>,
}

#[derive(PartialEq, Message)]
pub struct Action {
    #[prost(message, optional, tag = "1")]
    pub schema: Option<Schema>,
}

#[derive(PartialEq, Message)]
pub struct Schema {
    #[prost(int64, tag = "1")]
    pub version: i64,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub block: Option<Bytes>,
}

#[derive(Message)]
pub struct Block {
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
    #[prost(string, tag = "4")]
    pub description: String,
    #[prost(bool, tag = "6")]
    pub deprecated: bool,
    #[prost(string, tag = "7")]
    pub deprecation_message: String,
}

#[derive(Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub block: Option<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
    #[prost(int64, tag = "5")]
    pub max_items: i64,
}

/// A nested attribute's object.
#[derive(Message)]
pub struct Object {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

/// As protocol 6 numbers it.
#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub ty: Bytes,
    #[prost(string, tag = "3")]
    pub description: String,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
    #[prost(bool, tag = "9")]
    pub deprecated: bool,
    #[prost(bytes = "bytes", optional, tag = "10")]
    pub object: Option<Bytes>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
    #[prost(string, tag = "12")]
    pub deprecation_message: String,
}

impl From<v5::schema::Attribute> for Attribute {
    fn from(attribute: v5::schema::Attribute) -> Self {
        Self {
            name: attribute.name,
            ty: attribute.r#type,
            description: attribute.description,
            required: attribute.required,
            optional: attribute.optional,
            computed: attribute.computed,
            sensitive: attribute.sensitive,
            deprecated: attribute.deprecated,
            object: None,
            write_only: attribute.write_only,
            deprecation_message: attribute.deprecation_message,
        }
    }
}
