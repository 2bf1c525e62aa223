//! Uses of an SDK that its version does not offer.

pub mod java;
pub mod python;
