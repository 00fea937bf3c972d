//! The `brushwork` program.

fn main() -> std::process::ExitCode {
    brushwork::brushwork_main()
}
