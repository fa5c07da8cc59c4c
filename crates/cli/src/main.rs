//! The `flexure` program.

fn main() -> std::process::ExitCode {
    flexure_cli::main(std::env::args_os()).into()
}
