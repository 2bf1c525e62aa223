"""Measures the return contract on real SDKs, and holds it against what `mcpfix check` predicts."""
