//! End-to-end tests of the built binary. They need no key and no network.
#![allow(dead_code)]

mod provider;
mod sandbox;
mod trial;
