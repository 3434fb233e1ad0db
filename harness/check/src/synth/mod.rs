//! Builds a configuration from a schema, and repairs it by reading the provider's diagnostics.

mod draft;
mod hints;
mod ids;
mod mentions;
mod pattern;
mod pem;
mod place;
mod provider;
mod repair;
mod reply;
mod stock;
mod typical;

pub use draft::Draft;
pub use ids::{UUID, id_of_many_parts, ids_described_in, ids_like, usual_ids};
pub use pem::stock_private_key;
pub use place::{Form, Place, Role, places};
pub use provider::{ProviderDraft, may_have_account};
pub use reply::ReplyDraft;
pub use stock::{SAMPLE_FILE, SAMPLE_FOLDER};
pub use typical::Synth;
