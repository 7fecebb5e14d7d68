//! `gibbous mixing`.
