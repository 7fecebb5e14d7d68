//! Special functions, accurate in their far tails.

mod gamma;
mod incomplete;
mod logarithms;
mod normal;

pub(crate) use gamma::ln_scaled_gamma;
pub use gamma::{digamma, ln_beta, ln_gamma, ln_rising, trigamma};
pub use incomplete::{ln_incomplete_beta, ln_incomplete_gamma};
pub(crate) use incomplete::{ln_incomplete_beta_of_logit, ln_incomplete_gamma_of_ln};
pub use logarithms::{Tails, ilogit, ln_1m_exp, ln_add_exp, ln_sum_exp, logit, softplus};
pub(crate) use normal::probit_of_ln;
pub use normal::{LN_SQRT_2PI, ln_phi, phi, probit};
