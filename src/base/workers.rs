//! The threads that parallel work runs on.

use std::sync::OnceLock;

use rayon::{ThreadPoolBuildError, ThreadPoolBuilder};

use crate::base::error::Error;

/// That of a main thread on Linux. The limits on nesting keep every recursion within it, also without optimisation.
const STACK_BYTES: usize = 8 << 20;

fn pool() -> &'static Result<(), ThreadPoolBuildError> {
    static POOL: OnceLock<Result<(), ThreadPoolBuildError>> = OnceLock::new();
    POOL.get_or_init(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global())
}

/// Starts the workers, so that a machine which refuses them gets a message before any work begins.
pub fn start() -> Result<(), Error> {
    pool().as_ref().copied().map_err(|cause| {
        Error::new(format!("cannot start the worker threads: {cause}"), "ask for fewer, as with RAYON_NUM_THREADS=1")
    })
}

/// Runs the program with as much stack as a worker has. On Windows the main thread has only 1 MiB.
pub fn with_full_stack<T: Send + 'static>(program: fn() -> T) -> T {
    match cfg!(windows).then(|| std::thread::Builder::new().stack_size(STACK_BYTES).spawn(program)) {
        Some(Ok(thread)) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        _ => program(),
    }
}

/// Runs `work` on a worker, where parallel iterators spread over the others.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    // The program has checked `start`. In a unit test, rayon's own pool may have come first.
    pool();
    rayon::scope(|_| work())
}
