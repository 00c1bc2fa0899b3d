"""Nothing is overwritten unasked, damage shows, and a stopped command leaves nothing behind."""

import os
import signal
import stat
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from geomodeler_app.cli import main
from geomodeler_engines.core import Context, InputError
from geomodeler_engines.core.compiled import cache
from geomodeler_engines.formats.atomic import atomic_folder
from geomodeler_engines.project import Project
from geomodeler_engines.runner import perform
from tests import toy_engine
from tests.workflows.commands import output_of, refusal_of

GRID = "DIMENS\n6 6 1 /\nGRIDUNIT\nMETRES /\nDX\n36*10 /\nDY\n36*10 /\nDZ\n36*1 /\nTOPS\n36*2000 /\n"
ROCK = "PORO\n36*0.25 /\nPERMX\n36*100 /\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.grdecl").write_text(f"{GRID}INCLUDE\n'props.grdecl' /\n")
    Path("props.grdecl").write_text(ROCK)


def test_convert_never_replaces_what_it_reads():
    os.link("props.grdecl", "alias.grdecl")
    for target in ("g.grdecl", "props.grdecl", "alias.grdecl"):
        assert "would be overwritten" in refusal_of(f"convert g.grdecl {target} --overwrite")
    assert Path("props.grdecl").read_text() == ROCK


@pytest.mark.parametrize(("target", "existing"), [("b.roff", "b.roff"), ("B.EGRID", "B.INIT")])
def test_convert_replaces_another_file_only_when_asked(target, existing):
    Path(existing).write_text("mine")
    assert f"{existing} exists" in refusal_of(f"convert g.grdecl {target}")
    assert {path.name for path in Path().iterdir()} == {"g.grdecl", "props.grdecl", existing}
    assert Path(existing).read_text() == "mine"
    output_of(f"convert g.grdecl {target} --overwrite")
    assert "mean 0.25" in output_of(f"inspect {target}")


def test_export_does_not_replace_the_deck_that_it_reads():
    output_of("export --model g.grdecl --deck case")
    before = {path: path.read_bytes() for path in Path("case").iterdir()}
    assert "would be overwritten" in refusal_of("export --model case/CASE.DATA --deck case --units field --overwrite")
    assert {path: path.read_bytes() for path in Path("case").iterdir()} == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_exports_are_written_in_a_folder_with_the_usual_rights():
    Path("plain").mkdir()
    with atomic_folder(Path("case")) as partial:
        assert partial.stat().st_mode == Path("plain").stat().st_mode


@pytest.fixture
def run_folder(monkeypatch):
    toy_engine.register(monkeypatch.setattr)
    with Project.create("p", durable=False) as project:
        run = perform(project, project.start_run("toy", {}, {"realizations": 4}).id, Context())
    return Path("p/runs") / run.id


def test_a_truncated_realization_is_marked_and_resuming_makes_it_again(run_folder):
    whole = (run_folder / "00003.json").read_text()
    (run_folder / "00003.json").write_text(whole[:40])
    assert output_of("inspect p").count("The file of realization 3 is damaged") >= 2
    with Project.open("p") as project:
        noise = project.results(run_folder.name)["noise"]
        assert (noise.numbers, bool(noise.problem), project.runs()[0].status) == ((1, 2, 4), True, "damaged")
        assert perform(project, run_folder.name, Context()).status == "finished"
        assert (project.entry(noise.id).numbers, project.entry(noise.id).problem) == ((1, 2, 3, 4), "")
    assert (run_folder / "00003.json").read_text() == whole


@pytest.mark.parametrize("content", ['{"$Run": {"id', "[]", None])
def test_a_run_whose_recipe_is_damaged_stays_listed_with_its_results(run_folder, content):
    (run_folder / "run.json").write_text(content) if content else (run_folder / "run.json").unlink()
    assert "run.json is damaged" in output_of("inspect p")
    with Project.open("p") as project:
        assert len(project.load(project.results(project.runs()[0].id)["noise"].id)) == 4
        with pytest.raises(InputError, match="recipe is lost"):
            project.rerun(run_folder.name)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM that a program can catch")
def test_sigterm_leaves_no_scratch_files(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    line = "run lobes --cells 40 40 20 --realizations 9000 --workers 1 --out facies.npy"
    command = [sys.executable, "-m", "geomodeler_app", *line.split()]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while not any(scratch.rglob("run.json")) and process.poll() is None:
            time.sleep(0.02)
        assert process.poll() is None
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 1
    assert {path.name for path in tmp_path.rglob("*")} == {"g.grdecl", "props.grdecl", "scratch"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM that a program can catch")
def test_sigterm_inside_generated_code_ends_a_command_like_any_other():
    """Dataclasses and numba run such code, so a signal may well arrive there."""
    Path("stopped.py").write_text(
        "import signal\n"
        "from geomodeler_app.cli import main\n"
        "from geomodeler_app.commands.inspect import inspect\n"
        "inspect.callback = lambda **_: exec('signal.raise_signal(signal.SIGTERM)')\n"
        "main(['inspect', 'g.grdecl'])\n"
    )
    ended = subprocess.run([sys.executable, "-m", "stopped"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr.strip()) == (1, "Aborted!")


def test_a_name_outside_the_consoles_code_page_is_printed():
    Path("Şelmo-1.gslib").write_text("2 1 1\n1\nv\n0.5\n1.5\n")
    result = CliRunner(charset="cp1252").invoke(main, ["inspect", "Şelmo-1.gslib"], catch_exceptions=False)
    assert result.output.startswith("\\u015eelmo-1: property")


@pytest.mark.skipif(os.name == "nt", reason="Windows gives every user a cache folder")
def test_kernels_are_cached_in_a_private_folder_where_nothing_else_can_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(cache, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(cache, "_can_write", lambda folder: False)
    cache.choose_kernel_cache()
    chosen = Path(os.environ["NUMBA_CACHE_DIR"])
    assert (chosen.parent, stat.S_IMODE(chosen.stat().st_mode)) == (tmp_path, 0o700)


@pytest.mark.parametrize(
    ("start", "limit"), [("2 2 1\n1\nv\n", "for the 2 x 2 x 1 cells"), ("ncols 2\nnrows 2\n", "50 times its size")]
)
def test_an_archive_that_unpacks_beyond_reason_is_refused_naming_the_limit(start, limit):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.txt", start + "0\n" * 16_000_000)
    assert limit in refusal_of("inspect a.zip")


@pytest.mark.parametrize("header", ["{[1]: 2}", "{'descr': (), 'fortran_order': False, 'shape': (2, 2)}", "{'a"])
def test_a_damaged_npy_header_is_named_as_such(header):
    np.save("a.npy", np.eye(2))
    content = Path("a.npy").read_bytes()
    Path("a.npy").write_bytes(content[:10] + header.encode().ljust(117) + content[127:])
    assert "is not an array of numbers" in refusal_of("inspect a.npy")


def test_run_writes_all_of_its_files_or_none():
    Path("v.csv").write_text("mine")
    before = set(Path().iterdir())
    command = "run volumes --model g.grdecl --contact 2001 --out v.csv --percentiles-out {}"
    assert "p.odd" in refusal_of(command, "p.odd")
    assert (set(Path().iterdir()), Path("v.csv").read_text()) == (before, "mine")
    output_of(command, "p.csv")
    assert (set(Path().iterdir()), Path("v.csv").read_text()[:11]) == ({*before, Path("p.csv")}, "Realization")


def test_code_that_is_given_two_values_is_refused():
    assert "names 1 twice" in refusal_of("run volumes --model g.grdecl --region-contacts 1=2000 1=2001")


def test_import_takes_the_cell_counts_that_it_asks_for():
    assert "--cells NX NY NZ" in refusal_of("import props.grdecl --project p")
    assert "PORO: property, 9 x 4 x 1 cells" in output_of("import props.grdecl --project p --cells 9 4 1")
