//! The `light` program.

fn main() -> std::process::ExitCode {
    brushwork::light_main()
}
