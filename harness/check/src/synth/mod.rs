//! Builds a configuration from a schema, and repairs it by reading the provider's diagnostics.

mod draft;
mod draft_json;
mod fit;
mod hints;
mod ids;
mod mentions;
mod pattern;
mod pem;
mod place;
mod provider;
mod repair;
mod reply;
mod spelling;
mod stock;
mod typical;
mod vocabulary;

pub use draft::{CONVERSIONS, Draft};
pub use fit::fit;
pub use ids::{UUID, id_of_many_parts, ids_described_in, ids_like, usual_ids};
pub use pem::stock_private_key;
pub use place::{Form, Place, Role, places};
pub use provider::{ProviderDraft, leads_elsewhere, may_have_account};
pub use reply::ReplyDraft;
pub use spelling::{MAX_SPELLINGS, spellings};
pub use stock::{SAMPLE_FILE, SAMPLE_FOLDER};
pub use typical::Synth;
pub use vocabulary::{MAX_WORDS, Vocabulary};
