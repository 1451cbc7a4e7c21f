fn main() -> std::process::ExitCode {
    biseo::cli::main()
}
