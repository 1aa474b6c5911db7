/// Planning is mostly small allocations, at which the system's allocator is markedly slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sql_explain::command_line()
}
