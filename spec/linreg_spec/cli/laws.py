"""List the laws, or explain one and show its code."""

import argparse

EXAMPLES = """\
  linreg-spec laws
  linreg-spec laws step.never-raises-cost
  linreg-spec laws scaling"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a law, or a chapter")


def run(arguments: argparse.Namespace) -> int:
    from linreg_spec.checking.settings import Settings
    from linreg_spec.laws import LAWS
    from linreg_spec.reports import law_text
    from linreg_spec.reports.console import plain_console

    console = plain_console()
    if arguments.id is None:
        lines = list(law_text.listing(console.width))
    else:
        chosen = filter(Settings(laws=[arguments.id]).selects, LAWS)
        lines = [line for law in chosen for line in law_text.explanation(LAWS[law], console.width)]
    for line in lines:
        console.print(line, soft_wrap=True)
    return 0
