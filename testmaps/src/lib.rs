//! The maps and textures that brushwork is tested with.
