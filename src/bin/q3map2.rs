//! The `q3map2` program.

fn main() -> std::process::ExitCode {
    brushwork::q3map2_main()
}
