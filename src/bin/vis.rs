//! The `vis` program.

fn main() -> std::process::ExitCode {
    brushwork::vis_main()
}
