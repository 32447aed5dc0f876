fn main() -> std::process::ExitCode {
    hullform::run()
}
