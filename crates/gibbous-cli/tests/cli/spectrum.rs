//! `gibbous spectrum`.
