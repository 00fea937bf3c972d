//! The pictures that the page needs and that no stage looked for.

use std::sync::Arc;

use brushwork_common::files::search::SearchPath;
use brushwork_common::level::Skybox;
use brushwork_common::{Game, Level, Result};
use bstr::BString;

use crate::commands::build::plan::Job;
use crate::files;

/// A skybox that was found. It is kept while the map names it, since its six pictures are slow to read.
#[derive(Clone)]
pub(super) struct KeptSkybox {
    game: &'static Game,
    name: Option<BString>,
    skybox: Arc<Skybox>,
}

/// Gives a level its skybox, and the pixels that it lacks: a map that leaks has not been through light, which finds them.
pub(super) fn dress(
    level: &mut Level,
    job: &Job,
    earlier: Option<&KeptSkybox>,
) -> Result<Option<KeptSkybox>> {
    let search = SearchPath::new(&job.files.map, &job.tools.search_options(), level.game)?;
    level.find_pixels(files::folder_of(&job.files.map), &search)?;
    let (game, name) = (level.game, level.skybox_name().map(BString::from));
    let kept = match earlier.filter(|kept| kept.game == game && kept.name == name) {
        Some(kept) => Some(kept.clone()),
        None => level.find_skybox(&search)?.map(|skybox| KeptSkybox { game, name, skybox: Arc::new(skybox) }),
    };
    if let Some(kept) = &kept {
        level.skybox = Some(kept.skybox.clone());
    }
    Ok(kept)
}
