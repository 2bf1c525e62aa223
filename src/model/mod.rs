//! Calls to the model: both wire APIs, recovery from a wrong address, and usage.

mod message;

pub use message::{Message, Reply, Request, ToolCall, ToolDefinition, Turn, Usage};

use crate::finding::{Finding, Severity};

/// Why no reply came. A command that ends on one exits with status 1.
#[derive(Debug, Clone)]
pub struct Failure {
    /// The HTTP status, if an answer came at all.
    pub status: Option<u16>,
    finding: Box<Finding>,
}

impl Failure {
    pub fn finding(&self) -> Finding {
        (*self.finding).clone()
    }
}

/// One provider. Calls may run side by side, within one `block_on`.
pub struct Client;

impl Client {
    /// Who gets the prompt, for "sending code to …".
    pub fn host(&self) -> String {
        String::new()
    }

    pub fn model(&self) -> &str {
        ""
    }

    pub async fn send(&self, request: Request<'_>) -> Result<Reply, Failure> {
        self.stream(request, &mut |_| ()).await
    }

    /// Hands the reply's text to `on_text` as it comes, with secrets masked.
    pub async fn stream(&self, _request: Request<'_>, _on_text: &mut dyn FnMut(&str)) -> Result<Reply, Failure> {
        let finding = Finding::new("unreachable", Severity::Error, "the client is not built yet", "use --offline");
        Err(Failure { status: None, finding: Box::new(finding) })
    }

    /// The tokens of all calls so far. `None` if the provider reported none.
    pub fn usage(&self) -> Option<Usage> {
        None
    }
}
