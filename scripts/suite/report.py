"""Draws the plots and writes report.md, in the folder that measure.py filled. usage: report.py FOLDER"""

import json
import sys
from pathlib import Path

from plots import FIGURES
from results import Results

INTRODUCTIONS = {
    "ranking": "The cost of ranking one list, beside the textbook methods, and then by phase.",
    "splitters": "Few splitters leave long walks and idle threads. Many leave a long list of sublists to rank.",
    "lists": "Ranks and prefix sums of lists of other shapes, many lists, and cycles.",
    "trees": "Rooting a tree, sums over it, and a query for each vertex.",
    "forests": "The spanning forest lock-free (`msf`), by transactions and with 64-bit weights; and components.",
    "transactions": "Boruvka's algorithm on uniform random graphs, by size and density.",
    "postings": "Decoding by codec. The lists have gaps of 8 on average, but 1.25 if dense and 4,096 if sparse.",
    "streaming": "The forest of a graph 8 times the memory limit, beside its upload; the number is its edges a vertex.",
    "threads": "Ranking a random list, a road-like graph's forest, and decoding a bit-packed list, on the CPU.",
    "files": "Loading and writing a graph, by format and kind of id.",
    "indexing": "Building an index of generated text, from the file to the file.",
    "dictionaries": "Numbering and sorting the terms of generated text, on one core.",
    "versions": "BM25 queries at a time, by the number of windows, beside the same queries on all versions.",
    "concurrency": "Many small calls, shared among host threads.",
    "partitions": "Partitions with 3% imbalance, beside METIS on one core.",
    "calls": "The main calls of the library, from small inputs to large.",
}


def main(folder: Path) -> None:
    machine = json.loads((folder / "machine.json").read_text())
    lines = [
        "# Unspool's experiments" + (", in quick mode" if machine["quick"] else ""),
        "",
        "| device | processor | commit | date | seed | warm runs, of which the median counts |",
        "|---|---|---|---|---|---|",
        "| {device} | {processor} | {commit} | {date} | {seed} | {repeats} |".format(**machine),
        "",
        "Each time is that of a whole library call, with its input and result on the device. Every result was checked.",
    ]
    for name in machine["experiments"]:
        results = Results.read(folder / f"{name}.csv")
        lines += ["", f"## {name.capitalize()}", "", f"{INTRODUCTIONS[name]} Data: [{name}.csv]({name}.csv)."]
        for image, draw in FIGURES[name].items():
            draw(results).savefig(folder / f"{image}.png", dpi=90)
            lines += ["", f"![{image}]({image}.png)"]
    (folder / "report.md").write_text("\n".join(lines) + "\n")
    print(f"wrote {folder / 'report.md'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
