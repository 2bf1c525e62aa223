//! The command line: one file per command.

mod options;
mod patching;
mod proposing;
mod provider;
mod server;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Result, Status};
use crate::term;

#[derive(Parser)]
#[command(version, about, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    // Check source and transcripts

    // Change code

    // Migrate

    // See the wire

    // The provider

    // Reference
}

fn run(command: Command) -> Result<Status> {
    match command {
        // Check source and transcripts

        // Change code

        // Migrate

        // See the wire

        // The provider

        // Reference
    }
}

pub fn main() -> ExitCode {
    match Cli::try_parse().map(|cli| run(cli.command)).unwrap_or_else(|usage| usage.exit()) {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Faulty) => ExitCode::from(1),
        Err(error) => {
            term::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Runs a command's async part. Commands that need none start no runtime.
fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime starts");
    let result = runtime.block_on(work);
    // A read of stdin may still be blocked, and would hold up the exit.
    runtime.shutdown_background();
    result
}
