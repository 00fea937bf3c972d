//! The `maputil` program.

fn main() -> std::process::ExitCode {
    brushwork::maputil_main()
}
