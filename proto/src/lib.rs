//! Messages of Terraform plugin protocols 5 and 6.
//!
//! Apart from `Schema.Attribute` the two protocols agree on the wire, so the [`v6`] structs serve
//! for both everywhere but in the reply to `GetProviderSchema`. Only method paths differ.

#[cfg(test)]
mod tests;

pub use prost_types::Timestamp;

/// Protocol 5, package `tfplugin5`.
pub mod v5 {
    include!(concat!(env!("OUT_DIR"), "/tfplugin5.rs"));
}

/// Protocol 6, package `tfplugin6`.
pub mod v6 {
    include!(concat!(env!("OUT_DIR"), "/tfplugin6.rs"));
}

/// go-plugin's controller and stdio services.
pub mod plugin {
    include!(concat!(env!("OUT_DIR"), "/plugin.rs"));
}

/// An encoded `FileDescriptorSet` of all three packages and their imports.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
