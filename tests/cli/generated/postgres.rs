//! A PostgreSQL server in a temporary folder, and one `psql` session on it.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

/// PostgreSQL refuses to run as root, so then it runs as `nobody`.
const NOBODY: u32 = 65_534;

pub struct Postgres {
    folder: tempfile::TempDir,
    programs: PathBuf,
    session: Option<(Child, BufReader<ChildStdout>)>,
}

impl Postgres {
    /// It listens only on a socket in its own folder.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        if owner(folder.path()) == 0 {
            std::os::unix::fs::chown(folder.path(), Some(NOBODY), None).expect("root can give it away");
        }
        let mut server = Self { folder, programs: programs(), session: None };
        let socket = server.folder.path().display().to_string();
        let settings = format!("-k '{socket}' -h '' -c fsync=off -c jit=off -c timezone=UTC -c log_min_messages=fatal");
        let init = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
        for (program, args) in [("initdb", &init[..]), ("pg_ctl", &["start", "-w", "-l", "log", "-o", &settings])] {
            let output = server.command(program).args(args).output().expect("it starts");
            assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        }
        let mut psql = Command::new(server.programs.join("psql"))
            .args(["-XqAt", "-v", "ON_ERROR_STOP=1", "-U", "postgres", "-d", "postgres", "-h", &socket])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("psql starts");
        let output = BufReader::new(psql.stdout.take().expect("it is piped"));
        server.session = Some((psql, output));
        server
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.args(["-D", "data"]).current_dir(self.folder.path()).uid(owner(self.folder.path()));
        command
    }

    /// Runs a script that returns one value, of type `jsonb`.
    pub fn ask(&mut self, script: &str) -> Value {
        let (psql, output) = self.session.as_mut().expect("it was started");
        writeln!(psql.stdin.as_mut().expect("it is piped"), "{script};").expect("psql is running");
        let mut line = String::new();
        output.read_line(&mut line).expect("psql answers");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("psql answered `{line}`: {error}"))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        drop(self.command("pg_ctl").args(["stop", "-m", "immediate"]).output());
        if let Some((mut psql, _)) = self.session.take() {
            drop(psql.wait());
        }
    }
}

fn owner(path: &Path) -> u32 {
    path.metadata().expect("it exists").uid()
}

/// The folder of `initdb`, which Debian keeps off the PATH.
fn programs() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders = std::env::split_paths(&path).chain(versions.map(|version| version.path().join("bin")));
    let initdb = folders.find_map(|folder| folder.join("initdb").canonicalize().ok());
    initdb.expect("PostgreSQL's server is installed").parent().expect("it is in a folder").to_owned()
}
