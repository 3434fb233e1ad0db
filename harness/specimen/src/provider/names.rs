//! The names of what the provider offers.

/// The main resource, and the list resource that finds some.
pub const THING: &str = "specimen_thing";
/// The resource to which a thing can be moved.
pub const RECORD: &str = "specimen_record";
/// The resource that takes a while to create.
pub const DELAY: &str = "specimen_delay";
pub const ECHO: &str = "specimen_echo";
pub const LEASE: &str = "specimen_lease";
pub const PING: &str = "specimen_ping";
pub const FILES: &str = "specimen_files";
pub const SHOUT: &str = "shout";
pub const JOIN: &str = "join";
