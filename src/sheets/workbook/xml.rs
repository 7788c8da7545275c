//! Reading the XML inside a workbook.

use std::io::{BufReader, Read};
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::unreadable;
use crate::domain::Result;

pub struct Xml<R> {
    reader: Reader<BufReader<R>>,
    buffer: Vec<u8>,
}

impl<R: Read> Xml<R> {
    pub fn new(source: R) -> Self {
        let mut reader = Reader::from_reader(BufReader::new(source));
        reader.config_mut().expand_empty_elements = true;
        Self {
            reader,
            buffer: Vec::new(),
        }
    }

    /// None at the end.
    pub fn next_event(&mut self) -> Result<Option<Event<'_>>> {
        self.buffer.clear();
        match self
            .reader
            .read_event_into(&mut self.buffer)
            .map_err(unreadable)?
        {
            Event::Eof => Ok(None),
            event => Ok(Some(event)),
        }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> u64 {
        self.reader.buffer_position()
    }
}

/// `name` is without its prefix.
pub fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>> {
    // Unchecked, it allocates nothing.
    let mut attributes = element.attributes();
    for attribute in attributes.with_checks(false) {
        let attribute = attribute.map_err(unreadable)?;
        if attribute.key.local_name().as_ref() == name {
            return Ok(Some(
                attribute
                    .normalized_value(XmlVersion::Implicit1_0)
                    .map_err(unreadable)?
                    .into(),
            ));
        }
    }
    Ok(None)
}

pub fn number<T: FromStr>(element: &BytesStart, name: &str) -> Result<Option<T>> {
    Ok(attribute(element, name)?.and_then(|text| text.parse().ok()))
}

pub fn flag(element: &BytesStart, name: &str) -> Result<Option<bool>> {
    Ok(attribute(element, name)?.map(|text| text == "1" || text == "true"))
}
