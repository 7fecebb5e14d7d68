//! Steps, scans, the scan language and the chain driver.
