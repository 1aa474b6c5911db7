//! Runs the binary as a user would.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    /// Line breaks and indentation do not count, since prose is wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.has(text), "expected `{text}` in stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    pub fn has(&self, text: &str) -> bool {
        [&self.out, &self.err]
            .iter()
            .any(|stream| stream.split_whitespace().collect::<Vec<_>>().join(" ").contains(text))
    }

    #[track_caller]
    pub fn queries(&self) -> Vec<Value> {
        let mut parser = serde_json::Deserializer::from_str(&self.out);
        let whole: Value =
            serde::Deserialize::deserialize(&mut parser).unwrap_or_else(|error| panic!("{error}: {}", self.err));
        whole["queries"].as_array().expect("a list of queries").clone()
    }
}

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_explain"));
    for name in [
        "COLUMNS",
        "GITHUB_ACTIONS",
        "GITHUB_STEP_SUMMARY",
        "GITHUB_WORKSPACE",
        "NO_COLOR",
        "CLICOLOR",
        "CLICOLOR_FORCE",
        "RUST_BACKTRACE",
    ] {
        command.env_remove(name);
    }
    command.current_dir(folder);
    command
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts");
    // A usage error exits without reading its input.
    drop(child.stdin.take().expect("it is piped").write_all(input));
    let output = child.wait_with_output().expect("it ends");
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).expect("output is UTF-8"));
    Run { status: output.status.code().unwrap_or_else(|| panic!("killed by a signal: {err}")), out, err }
}

/// Runs in the repository's root.
pub fn run(args: &[&str]) -> Run {
    finish(command(Path::new(ROOT)).args(args), b"")
}

pub fn explain(sql: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    finish(command(Path::new(ROOT)).args(["--isolated", "-"]).args(flags), sql.as_ref())
}

/// The JSON of a script's last query.
#[track_caller]
pub fn json(sql: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    explain(sql, &[flags, &["--format", "json"]].concat()).exits(0).queries().pop().expect("there is a query")
}

/// A missing key fails, so that no test passes on nothing.
#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    let Some(items) = value.as_array() else { panic!("expected a list, found {value}") };
    items
}

/// For the lists of an operator that are left out when they are empty.
#[track_caller]
fn optional_list<'a>(node: &'a Value, key: &str) -> &'a [Value] {
    assert!(node["op"].is_string(), "expected an operator, found {node}");
    node.get(key).map_or(&[], list)
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    let Some(text) = value.as_str() else { panic!("expected a string, found {value}") };
    text
}

/// Every operator of the final plan, parents first.
pub fn operators(query: &Value) -> Vec<&Value> {
    let mut pending = vec![&query["after"]["plan"]];
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        pending.extend(optional_list(node, "inputs").iter().chain(optional_list(node, "subqueries")).rev());
        found.push(node);
    }
    found
}

pub fn joins(query: &Value) -> Vec<&str> {
    operators(query).into_iter().filter_map(|node| node["kind"].as_str()).collect()
}

/// Each column that a scan filters, as "table.column" in lower case, sorted.
pub fn filtered(query: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for scan in operators(query).into_iter().filter(|node| node["op"] == "scan") {
        let columns = optional_list(scan, "conditions").iter().flat_map(|condition| list(&condition["columns"]));
        found.extend(columns.map(|column| format!("{}.{}", text(&scan["table"]), text(column)).to_lowercase()));
    }
    found.sort();
    found.dedup();
    found
}

/// A folder of files to run in.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().expect("a temporary folder"));
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().expect("it is in the project")).expect("its folder is made");
        std::fs::write(path, content).expect("it is written");
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn remove(&self, name: &str) {
        std::fs::remove_file(self.path().join(name)).expect("it is there");
    }

    /// What git prints. It heeds none of the machine's settings.
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args).current_dir(self.path());
        finish(&mut git, b"").exits(0).out
    }

    pub fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "A change"]);
    }

    pub fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    pub fn run(&self, args: &[&str]) -> Run {
        finish(command(self.path()).args(args), b"")
    }
}

/// The `.sql` files directly in a folder of the repository, each as its path from the root.
pub fn sql_files(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(ROOT).join(folder)).expect("the folder exists").flatten();
    let names = entries.map(|entry| format!("{folder}/{}", entry.file_name().to_string_lossy()));
    let mut files: Vec<String> = names.filter(|name| name.ends_with(".sql")).collect();
    files.sort();
    files
}

pub fn repository_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(path))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
        .replace("\r\n", "\n")
}

pub const ENGINES: [&str; 12] = [
    "default", "presto", "trino", "hive", "hive-cbo", "spark", "flink", "calcite", "dremio", "postgres", "mysql",
    "duckdb",
];
