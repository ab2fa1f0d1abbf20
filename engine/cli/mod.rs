//! The command line. One file for each command.

/// Runs the command that the process was called with.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
