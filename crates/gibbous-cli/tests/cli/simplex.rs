//! `gibbous simplex`.
