fn main() -> std::process::ExitCode {
    sql_explain::command_line()
}
