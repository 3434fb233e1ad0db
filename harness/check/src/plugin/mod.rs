//! The client side of the plugin protocol.
