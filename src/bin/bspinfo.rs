//! The `bspinfo` program.

fn main() -> std::process::ExitCode {
    brushwork::bspinfo_main()
}
