"""Compares the CPU time of explain's whole text trace with DataFusion's planning of the same queries."""

import argparse
import resource
import statistics
import subprocess
import time
from pathlib import Path

from datafusion import SessionContext


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_explain(binary: Path, schema: Path, queries: list[Path]) -> float:
    start = children_cpu()
    command = [binary, "--isolated", "--steps", "--schema", schema, *queries]
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return children_cpu() - start


def time_datafusion(context: SessionContext, texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        context.sql(text).optimized_logical_plan()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schema", type=Path, help="CREATE TABLE statements")
    parser.add_argument("queries", type=Path, nargs="+", help="files of one query each")
    parser.add_argument("--explain", type=Path, default=Path("target/dist/explain"))
    parser.add_argument("--rounds", type=int, default=11)
    args = parser.parse_args()

    context = SessionContext()
    for statement in filter(str.strip, args.schema.read_text().split(";")):
        context.sql(statement).collect()
    texts = [query.read_text() for query in args.queries]

    # Taking turns spreads the machine's noise over both.
    rounds = [
        (time_explain(args.explain, args.schema, args.queries), time_datafusion(context, texts))
        for _ in range(args.rounds)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"explain {ours:.3f} s, DataFusion {theirs:.3f} s, ratio {ours / theirs:.3f}")


if __name__ == "__main__":
    main()
