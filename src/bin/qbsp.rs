//! The `qbsp` program.

fn main() -> std::process::ExitCode {
    brushwork::qbsp_main()
}
