//! Tests against released providers and OpenTofu. `ci/interop.sh` installs them and runs these.

mod corpus;
