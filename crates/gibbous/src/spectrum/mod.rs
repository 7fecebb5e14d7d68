//! Measure how fast a scan converges, compare scans, or find a better one.
