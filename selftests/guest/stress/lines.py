#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: lines.py TITLE OBJECTS COUNTS...

Sum up gcov's view of what was built in the folder OBJECTS, from the .gcda files
under the folders COUNTS. A line is reached if any run reached any copy of it.
"""
import collections
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 90
TOP = Path(__file__).resolve().parents[3]


def gcov(notes, counts):
    """Yields (source file, line, times run)."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.gcno").symlink_to(notes.resolve())
        if counts:
            Path(folder, "a.gcda").symlink_to(counts.resolve())
        result = subprocess.run(["gcov", "--json-format", "--stdout", "a.gcno"],
                                cwd=folder, capture_output=True, check=True)
    report = json.loads(result.stdout)
    for file in report["files"]:
        path = Path(report["current_working_directory"], file["file"]).resolve()
        if TOP in path.parents:
            for line in file["lines"]:
                yield str(path.relative_to(TOP)), line["line_number"], line["count"]


def counts_of(notes, folders):
    """The tool leaves them beside the notes, and a guest among its logs."""
    beside = notes.with_suffix(".gcda")
    if notes.is_relative_to(folders[0]):
        return [beside] if beside.exists() else []
    return [path for folder in folders for path in folder.rglob(beside.name)]


def main(title, objects, *folders):
    files = collections.defaultdict(collections.Counter)
    for notes in Path(objects).rglob("[!.]*.gcno"):
        for counts in counts_of(notes, list(map(Path, folders))) or [None]:
            for name, line, times in gcov(notes, counts):
                if re.match("(kmod|tools|include)/", name):
                    files[name][line] += times
    lines = reached = 0
    for name, times in sorted(files.items()):
        missed = sorted(line for line in times if not times[line])
        lines += len(times)
        reached += len(times) - len(missed)
        if missed:
            print(f"{name}: missed {len(missed)} of {len(times)}:", *missed)
    print(f"{title}: {reached} of {lines} lines, {100 * reached / lines:.1f}%")
    return 100 * reached < TARGET * lines


sys.exit(main(*sys.argv[1:]))
