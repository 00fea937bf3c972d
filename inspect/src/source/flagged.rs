//! What a side means where flags say so, as in Quake II: its own three numbers, or else its texture's.

use brushwork_common::Result;
use brushwork_common::files::search::SearchPath;
use brushwork_common::map::Face;
use brushwork_common::material::face_flags::FaceFlags;
use rustc_hash::FxHashMap;

/// Finds each texture's numbers once.
pub(super) struct FlagReader<'a> {
    search: Option<&'a SearchPath>,
    known: FxHashMap<Vec<u8>, Option<FaceFlags>>,
}

impl<'a> FlagReader<'a> {
    pub fn new(search: Option<&'a SearchPath>) -> Self {
        Self { search, known: FxHashMap::default() }
    }

    /// `None` if the side has no numbers, and its texture is not at hand.
    pub fn read(&mut self, face: &Face) -> Result<Option<FaceFlags>> {
        if let Some(numbers) = face.surface {
            return Ok(Some(FaceFlags::new(numbers)));
        }
        let name: &[u8] = face.texture();
        if let Some(&flags) = self.known.get(name) {
            return Ok(flags);
        }
        let Some(search) = self.search else { return Ok(None) };
        let flags =
            search.wal(name)?.map(|wal| FaceFlags::new([wal.contents as i32, wal.flags as i32, wal.value]));
        self.known.insert(name.into(), flags);
        Ok(flags)
    }
}
