//! The two ways in which text from a run enters the page.

use std::fmt::{self, Display, Write};

/// Prints as text, in an element or a quoted attribute.
pub(super) struct Text<T>(pub(super) T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0.to_string().chars()).try_for_each(|letter| match letter {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(letter)),
            _ => f.write_char(letter),
        })
    }
}

/// JSON for a `<script>` element, which nothing can end or turn into a comment without a `<`.
pub(super) fn script_data(value: &impl serde::Serialize) -> Result<String, fmt::Error> {
    let json = serde_json::to_string(value).map_err(|_| fmt::Error)?;
    Ok(json.replace('<', "\\u003c"))
}
