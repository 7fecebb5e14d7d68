//! `gibbous table`.
