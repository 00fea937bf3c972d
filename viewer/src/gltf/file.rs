//! The container: a JSON document of lists, and one buffer that its items point into.

use brushwork_common::{Error, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const VERSION: u32 = 2;
/// Chunks, and the views in a buffer, start on multiples of this.
const ALIGNMENT: usize = 4;
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

#[derive(Default)]
pub(super) struct Glb {
    /// A list may not be there while it is empty.
    lists: BTreeMap<&'static str, List>,
    buffer: Vec<u8>,
}

/// Kept as text, since a tree of values takes fifty times the memory.
#[derive(Default)]
struct List {
    length: usize,
    items: String,
}

impl Glb {
    /// Adds to one of the document's lists, and gives the item's index.
    pub fn add(&mut self, list: &'static str, item: &Value) -> usize {
        let list = self.lists.entry(list).or_default();
        if list.length > 0 {
            list.items.push(',');
        }
        list.items.push_str(&item.to_string());
        list.length += 1;
        list.length - 1
    }

    /// Adds bytes to the buffer, and a view of them that has the fields of `view` as well.
    pub fn add_view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        view["buffer"] = 0.into();
        view["byteOffset"] = self.buffer.len().into();
        view["byteLength"] = bytes.len().into();
        self.buffer.extend_from_slice(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.add("bufferViews", &view)
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if !self.buffer.is_empty() {
            self.add("buffers", &json!({ "byteLength": self.buffer.len() }));
        }
        let mut document = String::from(r#"{"asset":{"generator":"brushwork","version":"2.0"},"scene":0"#);
        for (name, list) in self.lists {
            document.extend([",\"", name, "\":[", &list.items, "]"]);
        }
        document.push('}');
        let mut document = document.into_bytes();
        document.resize(document.len().next_multiple_of(ALIGNMENT), b' ');

        let mut chunks = vec![(b"JSON", document)];
        if !self.buffer.is_empty() {
            chunks.push((b"BIN\0", self.buffer));
        }
        let size =
            HEADER_BYTES + chunks.iter().map(|(_, bytes)| CHUNK_HEADER_BYTES + bytes.len()).sum::<usize>();
        let size = u32::try_from(size).map_err(|_| Error::limit("a .glb file cannot be over 4 GiB"))?;
        let mut file = [*b"glTF", VERSION.to_le_bytes(), size.to_le_bytes()].concat();
        for (kind, bytes) in chunks {
            file.extend((bytes.len() as u32).to_le_bytes());
            file.extend(kind);
            file.extend(bytes);
        }
        Ok(file)
    }
}
