fn main() -> std::process::ExitCode {
    aiti::cli::main()
}
