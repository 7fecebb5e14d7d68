//! The names of functions and distributions.

use gibbous_expr::{Binary, Function, Library, Unary};
use gibbous_math::{Multivariate, Univariate};

use crate::Law;

/// A function of scalars, which maps over arrays of one shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Elementwise {
    Unary(Unary),
    Binary(Binary),
    /// With its operands swapped.
    Reversed(Binary),
    NotEqual,
    And,
    Or,
    Not,
    Modulo,
    IntegerDivide,
    Logit,
    Cloglog,
    InverseCloglog,
    LogFactorial,
    Round,
    Step,
    RoundTo,
    IfElse,
    /// `dsum`.
    Add,
    /// OpenBUGS's `gammap(a, x)`.
    GammaRatio,
    Density(Univariate),
    LnDensity(Univariate),
    Cdf(Univariate),
    Quantile(Univariate),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Builtin {
    Elementwise(Elementwise),
    Range,
    MatrixProduct,
    Sum,
    Reduce(Binary),
    Mean,
    StandardDeviation,
    InnerProduct,
    Concatenate,
    Repeat,
    Length,
    Dim,
    Transpose,
    /// Of a square matrix.
    Matrix(Function),
    /// `sort` and `order`.
    Arrange(Function),
    Rank,
    Ranked,
    Interpolate,
    Interval,
    LnDensity(Multivariate),
}

const fn unary(operation: Unary) -> Builtin {
    Builtin::Elementwise(Elementwise::Unary(operation))
}

const fn library(function: Library) -> Builtin {
    unary(Unary::Library(function))
}

const FUNCTIONS: &[(&[&str], Builtin)] = &[
    (&["abs"], unary(Unary::Abs)),
    (&["exp"], unary(Unary::Exp)),
    (&["log"], unary(Unary::Ln)),
    (&["sqrt"], unary(Unary::Sqrt)),
    (&["ilogit"], unary(Unary::InverseLogit)),
    (&["loggam"], unary(Unary::LnGamma)),
    (&["trunc"], unary(Unary::Truncate)),
    (&["phi"], library(Library::Phi)),
    (&["probit"], library(Library::Probit)),
    (&["sin"], library(Library::Sin)),
    (&["cos"], library(Library::Cos)),
    (&["tan"], library(Library::Tan)),
    (&["sinh"], library(Library::Sinh)),
    (&["cosh"], library(Library::Cosh)),
    (&["tanh"], library(Library::Tanh)),
    (&["arcsin", "asin"], library(Library::Asin)),
    (&["arccos", "acos"], library(Library::Acos)),
    (&["arctan", "atan"], library(Library::Atan)),
    (&["arcsinh", "asinh"], library(Library::Asinh)),
    (&["arccosh", "acosh"], library(Library::Acosh)),
    (&["arctanh", "atanh"], library(Library::Atanh)),
    (
        &["pow"],
        Builtin::Elementwise(Elementwise::Binary(Binary::Power)),
    ),
    (
        &["equals"],
        Builtin::Elementwise(Elementwise::Binary(Binary::Close)),
    ),
    (&["logit"], Builtin::Elementwise(Elementwise::Logit)),
    (&["cloglog"], Builtin::Elementwise(Elementwise::Cloglog)),
    (
        &["icloglog"],
        Builtin::Elementwise(Elementwise::InverseCloglog),
    ),
    (
        &["logfact"],
        Builtin::Elementwise(Elementwise::LogFactorial),
    ),
    (&["round"], Builtin::Elementwise(Elementwise::Round)),
    (&["step"], Builtin::Elementwise(Elementwise::Step)),
    (&["dround"], Builtin::Elementwise(Elementwise::RoundTo)),
    (&["ifelse"], Builtin::Elementwise(Elementwise::IfElse)),
    (&["dsum"], Builtin::Elementwise(Elementwise::Add)),
    (&["gammap"], Builtin::Elementwise(Elementwise::GammaRatio)),
    (&["sum"], Builtin::Sum),
    (&["prod"], Builtin::Reduce(Binary::Multiply)),
    (&["min"], Builtin::Reduce(Binary::Min)),
    (&["max"], Builtin::Reduce(Binary::Max)),
    (&["mean"], Builtin::Mean),
    (&["sd"], Builtin::StandardDeviation),
    (&["inprod", "inprod2"], Builtin::InnerProduct),
    (&["c"], Builtin::Concatenate),
    (&["rep"], Builtin::Repeat),
    (&["length"], Builtin::Length),
    (&["dim"], Builtin::Dim),
    (&["t"], Builtin::Transpose),
    (&["inverse"], Builtin::Matrix(Function::Inverse)),
    (&["logdet"], Builtin::Matrix(Function::LnDet)),
    (&["mexp"], Builtin::Matrix(Function::MatrixExp)),
    (&["sort"], Builtin::Arrange(Function::Sort)),
    (&["order"], Builtin::Arrange(Function::Order)),
    (&["rank"], Builtin::Rank),
    (&["ranked"], Builtin::Ranked),
    (&["interp.lin"], Builtin::Interpolate),
    (&["dinterval"], Builtin::Interval),
];

/// What to write instead of functions that users reach for and BUGS lacks.
pub(super) fn substitute_for(name: &str) -> Option<&'static str> {
    Some(match name {
        "floor" => "use `trunc(x)` for x of at least 0",
        "ceiling" => {
            "use `-trunc(-x)` for x of at most 0, and `trunc(x) + (x > trunc(x))` otherwise"
        }
        "lgamma" => "use `loggam`",
        "lfactorial" | "factorial" => "`logfact` is the log of the factorial",
        "log10" => "use `log(x) / log(10)`",
        "log1p" => "use `log(1 + x)`",
        "var" => "use `pow(sd(x), 2)`",
        "solve" => "use `inverse`",
        "plogis" | "expit" | "invlogit" | "inv_logit" | "inv.logit" => "use `ilogit`",
        "nrow" | "ncol" => "use `dim(x)[1]` and `dim(x)[2]`",
        "cut" => "`cut` defines no posterior: fit the two parts of the model one after the other",
        _ => return None,
    })
}

impl Builtin {
    pub(super) fn from_name(name: &str) -> Option<Builtin> {
        if let Some(&(_, builtin)) = FUNCTIONS.iter().find(|(names, _)| names.contains(&name)) {
            return Some(builtin);
        }
        // Aliases are left out: R's `dbinom(x, n, p)` would be misread as `dbin(x, p, n)`.
        let scalar = |stem: &str| {
            Univariate::ALL
                .iter()
                .copied()
                .find(|law| law.is_proper() && law.name().strip_prefix('d') == Some(stem))
        };
        if let Some(stem) = name.strip_prefix("logdensity.") {
            let array = || Multivariate::from_name(&format!("d{stem}")).map(Builtin::LnDensity);
            return scalar(stem)
                .map(|law| Builtin::Elementwise(Elementwise::LnDensity(law)))
                .or_else(array);
        }
        let (prefix, stem) = name.split_at_checked(1)?;
        let function = match prefix {
            "d" => Elementwise::Density,
            "p" => Elementwise::Cdf,
            "q" => Elementwise::Quantile,
            _ => return None,
        };
        scalar(stem).map(|law| Builtin::Elementwise(function(law)))
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        FUNCTIONS
            .iter()
            .flat_map(|(names, _)| names.iter().copied())
    }

    /// The inverse of a link function.
    pub(super) fn from_link(name: &str) -> Option<Builtin> {
        let inverse = match name {
            "log" => "exp",
            "logit" => "ilogit",
            "probit" => "phi",
            "cloglog" => "icloglog",
            _ => return None,
        };
        Builtin::from_name(inverse)
    }

    /// The fewest and the most arguments.
    pub(super) fn arity(self) -> (usize, usize) {
        use Elementwise as E;
        let exactly = match self {
            Builtin::Elementwise(E::Add)
            | Builtin::Sum
            | Builtin::Reduce(_)
            | Builtin::Concatenate => {
                return (1, usize::MAX);
            }
            Builtin::Rank => return (1, 2),
            Builtin::Elementwise(
                E::Density(law) | E::LnDensity(law) | E::Cdf(law) | E::Quantile(law),
            ) => 1 + law.parameters().len(),
            Builtin::LnDensity(law) => 1 + law.parameters().len(),
            Builtin::Elementwise(E::IfElse) | Builtin::Interpolate => 3,
            Builtin::Elementwise(E::Binary(_) | E::RoundTo | E::GammaRatio)
            | Builtin::InnerProduct
            | Builtin::Repeat
            | Builtin::Ranked
            | Builtin::Interval => 2,
            _ => 1,
        };
        (exactly, exactly)
    }
}

impl Law {
    pub(super) fn from_name(name: &str) -> Option<Law> {
        match name {
            "dinterval" => Some(Law::Interval),
            "dround" => Some(Law::Round),
            "dsum" | "sum" => Some(Law::Sum),
            _ => Univariate::from_name(name)
                .map(Law::Scalar)
                .or_else(|| Multivariate::from_name(name).map(Law::Array)),
        }
    }

    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        Univariate::ALL
            .iter()
            .map(|law| law.name())
            .chain(Multivariate::ALL.iter().map(|law| law.name()))
    }

    /// `None` for the observable functions.
    pub(super) fn parameter_names(self) -> Option<Vec<&'static str>> {
        match self {
            Law::Scalar(law) => Some(
                law.parameters()
                    .iter()
                    .map(|parameter| parameter.name)
                    .collect(),
            ),
            Law::Array(law) => Some(
                law.parameters()
                    .iter()
                    .map(|parameter| parameter.name)
                    .collect(),
            ),
            Law::Interval | Law::Round | Law::Sum | Law::Potential => None,
        }
    }
}
