//! The `bsputil` program.

fn main() -> std::process::ExitCode {
    brushwork::bsputil_main()
}
