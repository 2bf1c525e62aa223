//! End-to-end tests of the built binary. They need no key and no network.

mod answers;
mod apply;
mod ask;
#[cfg(unix)]
mod capture;
mod channel;
mod check;
mod choosing;
mod clients;
#[cfg(unix)]
mod codex_servers;
mod comments;
mod config;
mod contract;
mod declared_encodings;
mod docs;
mod encoding;
mod fix;
#[cfg(unix)]
mod forged_lines;
mod formats;
mod guard;
mod handshake;
mod look_ups;
mod lsp;
mod marked;
mod migrate;
mod migrate_changed_meaning;
mod migrate_doubts;
mod migrate_fastmcp;
#[cfg(unix)]
mod migrate_feedback;
mod migrate_highlevel;
mod migrate_java;
mod migrate_left;
mod migrate_lowlevel;
mod migrate_project;
mod migrate_properties;
mod migrate_protections;
mod migrate_spring;
mod migrate_tests;
mod not_checked;
#[cfg(unix)]
mod outputs;
mod plain_words;
mod platform;
mod provider;
#[cfg(unix)]
mod proxy;
mod python_kinds;
#[cfg(unix)]
mod rollback;
mod rooms;
mod rules;
mod safe_fixes;
mod sandbox;
mod secrets;
mod settings;
mod sources;
#[cfg(unix)]
mod stored_formats;
mod story;
mod symptoms;
mod terminal;
mod trace;
mod transcripts;
mod trial;
mod typescript;
mod typescript_fixes;
mod typescript_hazards;
mod typescript_kinds;
mod unregistered;
#[cfg(unix)]
mod verify;
#[cfg(unix)]
mod wire;
