//! The command lines of brushwork. The libraries are the `brushwork-*` packages.
