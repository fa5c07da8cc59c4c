//! The `flexure` program.

#[global_allocator]
static MEMORY: flexure_cli::Memory = flexure_cli::Memory;

fn main() -> std::process::ExitCode {
    flexure_cli::main(std::env::args_os()).into()
}
