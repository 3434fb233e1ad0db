fn main() -> std::process::ExitCode {
    provider_check::main()
}
