//! What can be wrong with a graph, a point or a request.

/// Its text is meant for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Not a graph on which a chain can run.
    #[error("{0}")]
    Graph(String),
    /// The graph is in several parts.
    #[error(
        "the graph is disconnected: it has {parts} parts, and no path joins `{from}` to `{to}`, \
         so no chain on it can reach the whole simplex"
    )]
    Disconnected {
        parts: usize,
        from: String,
        to: String,
    },
    /// Not a point of the chain's space.
    #[error("{0}")]
    Point(String),
    /// A setting outside its range.
    #[error("{0}")]
    Setting(String),
    /// Past a stated limit of size or work.
    #[error("{0}")]
    TooLarge(String),
}

pub type Result<T> = std::result::Result<T, Error>;
