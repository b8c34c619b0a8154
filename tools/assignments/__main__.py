"""The teacher's commands: ``python -m tools.assignments hand-out|mark``."""

import argparse
import sys
from pathlib import Path

from avsr_lib.errors import AvsrError
from tools.assignments.interpreter import Limits
from tools.assignments.marks_table import mark_folder
from tools.assignments.masters import find_master, hand_out, tasks_of


def main() -> None:
    """Do what the command line asks."""
    parser = argparse.ArgumentParser(prog="python run.py assignments")
    commands = parser.add_subparsers(dest="command", required=True)
    giving = commands.add_parser("hand-out", help="write the student versions")
    giving.add_argument("folder", type=Path, help="where to put them")
    marking = commands.add_parser("mark", help="run the submissions, and write marks.csv")
    marking.add_argument("assignment", help="its number or name")
    marking.add_argument("folder", type=Path, help="every file in it gets a row, at any depth")
    for option, default, words in [
        ("--seconds", Limits.seconds, "for each statement or test"),
        ("--megabytes", Limits.megabytes, "of memory for a submission"),
    ]:
        marking.add_argument(
            option, type=_positive, default=default, help=f"{words} (default: {default})"
        )
    options = parser.parse_args()
    try:
        if options.command == "hand-out":
            hand_out(options.folder)
            print(f"The student versions are in {options.folder}")
        else:
            tasks = tasks_of(find_master(options.assignment))
            table = mark_folder(tasks, options.folder, Limits(options.seconds, options.megabytes))
            print(f"The marks and feedback are in {table}")
    except (AvsrError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. The marks so far are saved, and the same command marks the rest.")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a whole number above 0")
    return int(text)


if __name__ == "__main__":
    main()
