//! Messages of Terraform plugin protocols 5 and 6.
