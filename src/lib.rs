//! The compilers, their utilities and `brushwork`: their command lines, files and terminal.
//!
//! This library only serves those binaries.

mod commands;
mod console;
mod exit;
mod files;
mod flags;
mod light;
mod machine;
mod outputs;
mod program;
mod q3map2;
mod qbsp;
mod record;
mod sources;
mod stage;
mod utilities;
mod vis;

use std::process::ExitCode;

#[doc(hidden)]
pub fn qbsp_main() -> ExitCode {
    stage::main::<qbsp::Flags>()
}

#[doc(hidden)]
pub fn vis_main() -> ExitCode {
    stage::main::<vis::Flags>()
}

#[doc(hidden)]
pub fn light_main() -> ExitCode {
    stage::main::<light::Flags>()
}

#[doc(hidden)]
pub fn q3map2_main() -> ExitCode {
    q3map2::main()
}

#[doc(hidden)]
pub fn bspinfo_main() -> ExitCode {
    utilities::bspinfo::BSPINFO.main()
}

#[doc(hidden)]
pub fn bsputil_main() -> ExitCode {
    utilities::bsputil::BSPUTIL.main()
}

#[doc(hidden)]
pub fn maputil_main() -> ExitCode {
    utilities::maputil::MAPUTIL.main()
}

#[doc(hidden)]
pub fn brushwork_main() -> ExitCode {
    commands::main()
}
