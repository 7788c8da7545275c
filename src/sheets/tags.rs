//! A cabinet's tags in one cell. A tag that holds a separator stands in quotes.

use std::collections::BTreeSet;

use crate::domain::Ident;
use crate::domain::catalogue::group::Tags;

const SEPARATORS: [char; 7] = [',', ';', '|', '\n', '，', '、', '；'];

pub fn joined(tags: &Tags) -> String {
    let written = |tag: &Ident| match tag.as_str() {
        tag if tag.contains(SEPARATORS) || tag.contains('"') => {
            format!("\"{}\"", tag.replace('"', "\"\""))
        }
        tag => tag.to_owned(),
    };
    tags.0.iter().map(written).collect::<Vec<_>>().join(", ")
}

pub fn parsed(cell: &str) -> Result<Tags, String> {
    let mut is_quoted = false;
    let parts = Vec::from_iter(cell.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && SEPARATORS.contains(&c)
    }));
    if is_quoted {
        return Err("has a quote that is never closed".into());
    }
    let tag = |part: &str| match part
        .strip_prefix('"')
        .and_then(|part| part.strip_suffix('"'))
    {
        Some(quoted) => Ident::parse(&quoted.replace("\"\"", "\"")),
        None => Ident::parse(part),
    };
    let tags = parts
        .into_iter()
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .map(tag);
    tags.collect::<Result<BTreeSet<_>, _>>()?.try_into()
}
