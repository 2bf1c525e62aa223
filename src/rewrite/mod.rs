//! Built-in rewrites.

mod client;

use crate::analysis::Scope;
use crate::edit::Changes;
use crate::error::Result;
use crate::finding::Finding;

/// Rewrites every wanted finding that has a sure rewrite, on top of `base`. The result includes `base`.
pub fn rewrite(_scope: &Scope, base: &Changes, _wanted: &dyn Fn(&Finding) -> bool) -> Result<Changes> {
    Ok(base.clone())
}
