//! Options that are one of a few words, the same in every interface.

/// An enum with its words, for `Display`, `FromStr` and `Serialize`. The first is the default.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const WORDS: &[&str] = &[$($word),*];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::WORDS[*self as usize])
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                let found = Self::WORDS.iter().position(|&known| known == word);
                found.map(|at| Self::ALL[at]).ok_or_else(|| {
                    format!("`{word}` is not one of {}", Self::WORDS.join(", "))
                })
            }
        }
    };
}

choices! {
    /// A law on the tables that have given margins.
    Law {
        /// Tables of counts, as they fall when rows and columns are independent.
        Hypergeometric = "hypergeometric",
        /// All tables of counts are equally likely.
        Uniform = "uniform",
        /// Uniform on tables of real numbers.
        Continuous = "continuous",
    }
}

impl Law {
    /// Whether the cells are counts.
    pub fn is_whole(self) -> bool {
        self != Self::Continuous
    }
}

choices! {
    /// Where draws come from.
    Method {
        /// Independent draws where they are possible and fast, and otherwise the chain.
        Auto = "auto",
        Direct = "direct",
        Chain = "chain",
    }
}

choices! {
    /// How a test finds its p-value.
    TestMethod {
        /// Enumeration if the tables are few, and otherwise as [`Method::Auto`].
        Auto = "auto",
        Enumeration = "enumeration",
        Direct = "direct",
        Chain = "chain",
    }
}

choices! {
    /// A test of independence.
    Test {
        /// The hypergeometric probability of a Pearson statistic at least as large.
        Conditional = "conditional",
        /// The hypergeometric probability of the tables that are no more probable.
        Fisher = "fisher",
        /// The share of all tables whose Pearson statistic is no larger.
        Volume = "volume",
    }
}

choices! {
    /// Which labels a file has.
    Labels {
        /// Decide from the file, and refuse it if numbers could well be either labels or counts.
        Auto = "auto",
        None = "none",
        /// The first column names the rows.
        Rows = "rows",
        /// The first row names the columns.
        Columns = "columns",
        Both = "both",
    }
}

choices! {
    /// What to do with a row or column of a file that looks like totals.
    Totals {
        /// Drop it if it is labelled so and adds up. Otherwise refuse the file.
        Auto = "auto",
        /// Drop it if it adds up, labelled or not.
        Drop = "drop",
        /// Read it as data.
        Keep = "keep",
    }
}
