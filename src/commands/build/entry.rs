//! The format of a cache entry: a line that names its version, the digest of its key and contents,
//! then each part after its length. One with another version, another key or any damage does not open.

const HEADER: &[u8] = b"brushwork cache 1\n";

/// The digest of all that a result depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Key(blake3::Hash);

impl Key {
    pub(super) fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self(hasher.finalize())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

pub(super) fn seal(parts: &[&[u8]], key: Key) -> Vec<u8> {
    let mut entry = [HEADER, &[0; blake3::OUT_LEN]].concat();
    for part in parts {
        entry.extend((part.len() as u64).to_le_bytes());
        entry.extend_from_slice(part);
    }
    let (head, body) = entry.split_at_mut(HEADER.len() + blake3::OUT_LEN);
    head[HEADER.len()..].copy_from_slice(Key::of(&[key.bytes(), body]).bytes());
    entry
}

pub(super) fn unseal(entry: &[u8], key: Key) -> Option<Vec<Vec<u8>>> {
    let (digest, mut body) = entry.strip_prefix(HEADER)?.split_at_checked(blake3::OUT_LEN)?;
    if digest != Key::of(&[key.bytes(), body]).bytes() {
        return None;
    }
    let mut parts = vec![];
    while let Some((length, rest)) = body.split_first_chunk() {
        let part;
        (part, body) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        parts.push(part.to_vec());
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_opens_only_whole_and_with_its_key() {
        let key = Key::of(&[b"ab", b"c"]);
        let entry = seal(&[b"first", b"", b"third"], key);
        assert_eq!(unseal(&entry, key).unwrap(), [&b"first"[..], b"", b"third"]);
        assert_eq!(unseal(&entry, Key::of(&[b"a", b"bc"])), None);
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 3;
            assert_eq!(unseal(&flipped, key), None, "byte {at} changed");
            assert_eq!(unseal(&entry[..at], key), None, "cut at {at}");
        }
    }
}
