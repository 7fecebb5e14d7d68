//! The run folder, diagnostics and export.
