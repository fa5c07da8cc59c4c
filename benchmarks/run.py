"""Times Flexure beside its peers, and prints the tables of docs/benchmarks.md."""

import argparse
from importlib import import_module

SUITES = [
    "springs",
    "folding",
    "shells",
    "convergence",
    "layers",
    "design",
    "contact",
    "frames",
    "skins",
    "solids",
    "studio",
    "package",
    "files",
    "jobs",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SUITES, help="run one suite")
    parser.add_argument("--quick", action="store_true", help="small cases only, to see that it all runs")
    arguments = parser.parse_args()
    for suite in [arguments.only] if arguments.only else SUITES:
        import_module(suite).main(arguments.quick)
