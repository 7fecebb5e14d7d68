//! BUGS model text and data files, with spans.
