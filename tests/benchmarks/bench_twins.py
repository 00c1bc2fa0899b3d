"""Twin experiments at default settings: how often P90 to P10 holds the true pore volume. It takes about an hour."""

from unittest.mock import patch

from click.testing import CliRunner

from geomodeler_app.cli import main

from .harness import Figure, tool

TRUTHS, REALIZATIONS, SEED = 100, 30, 0


def in_process(engine, *options):
    """The command line without its start."""
    done = CliRunner().invoke(main, ["run", engine, *map(str, options), "--workers", "1"])
    assert done.exit_code == 0, done.output


def twin_figures(twins, families, run, truths, seed):
    for name, family in families.items():
        with patch.object(twins, "run", run):
            scores = twins.experiment(family, truths, REALIZATIONS, seed)
        yield Figure(f"{name}: coverage", scores["coverage"], "", "0.72 to 0.88")
        yield Figure(f"{name}: bias", 100 * scores["bias"], "%", "within 2")
        yield Figure(f"{name}: interval score over a t interval's", scores["score"])


def figures():
    twins = tool("twins")
    yield from twin_figures(twins, twins.FAMILIES, in_process, TRUTHS, SEED)
