"""Installs the wheel in the folder `WHEELS` as a user would, and uses it with nothing else on the PATH."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    [wheel] = Path(os.environ["WHEELS"]).glob("*.whl")
    environment = tmp_path_factory.mktemp("environment")
    venv.create(environment, with_pip=True)
    programs = environment / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", "--no-index", wheel], check=True)
    return programs


@pytest.fixture
def explain(programs, tmp_path):
    def run(*arguments):
        environment = {**os.environ, "PATH": str(programs)}
        command = [shutil.which("explain", path=programs), *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, input="", capture_output=True, encoding="utf-8", check=False
        )

    return run


def test_it_explains_a_query_and_runs_its_steps(explain, tmp_path):
    (tmp_path / "query.sql").write_text("SELECT * FROM a JOIN b ON a.id = b.id WHERE a.id = 2")
    result = explain("query.sql", "--verify")
    assert result.returncode == 0, result.stderr
    assert "infer-across-join" in result.stdout
    assert "same on" in result.stdout


def test_it_lints_a_dbt_project(explain, tmp_path):
    shutil.copytree(ROOT / "examples" / "shop", tmp_path / "shop")
    (tmp_path / "shop" / "models" / "unsold.sql").write_text(
        "SELECT * FROM {{ ref('stg_orders') }} o LEFT JOIN refunds r ON r.order_id = o.order_id WHERE r.amount > 0"
    )
    result = explain("lint", "shop")
    assert result.returncode == 1, result.stderr
    assert "unsold.sql" in result.stdout


def test_it_gives_a_lesson(explain):
    result = explain("learn", "2")
    assert result.returncode == 0, result.stderr
    assert "Scan" in result.stdout
