//! What is cached, and how instances learn that it has changed.

pub mod etag;
pub mod feed;
pub mod key;
pub mod value;
pub mod version;
