//! What a chat service is sent: the `text` of one event or more, a line each, and no other field.

use serde::Deserialize;
use serde_json::json;

use crate::domain::{Error, Result};

/// Slack splits a longer message, and older releases of Mattermost refuse it. One event's text is
/// always shorter.
const MESSAGE_CHARS: usize = 4_000;

/// The `text` of an event's JSON.
pub fn line_of(event: &str) -> Result<String> {
    #[derive(Deserialize)]
    struct WithText {
        text: String,
    }
    Ok(serde_json::from_str::<WithText>(event)
        .map_err(Error::internal)?
        .text)
}

/// How many of the lines, from the first on, go into one message. It is at least one, if there is
/// any.
pub fn lines_that_fit(lines: &[String]) -> usize {
    // Counting bytes holds for whichever way a service counts characters.
    let mut bytes = 0;
    for (place, line) in lines.iter().enumerate() {
        bytes += line.len() + "\n".len();
        if bytes > MESSAGE_CHARS && place > 0 {
            return place;
        }
    }
    lines.len()
}

pub fn body_of(lines: &[String]) -> String {
    json!({ "text": lines.join("\n") }).to_string()
}
