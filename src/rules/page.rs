//! A rule's page in the manual.

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub id: &'static str,
    /// The lines of a doc comment. The first sums the rule up.
    pub doc: &'static str,
}

impl Page {
    pub fn summary(&self) -> &'static str {
        self.doc.lines().next().unwrap_or_default().trim()
    }

    pub fn markdown(&self) -> String {
        textwrap::dedent(self.doc)
    }
}
