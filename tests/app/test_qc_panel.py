from dataclasses import replace

import numpy as np

from geomodeler_app.panels.qc import QcPanel
from geomodeler_app.report import write_report
from geomodeler_engines.workflows.samples import sample_job

MARKUP = "<b>A'1</b>"


def fill(drive, state):
    """A QC panel that has filled three facies realizations from two wells."""
    inputs, _ = sample_job("petrophysics")
    drive.add("Channels", inputs["facies"])
    drive.add("Blocked wells", replace(inputs["hard"], wells=np.repeat([MARKUP, "=1+1"], 10)))
    panel = drive.open(QcPanel(state))
    return panel, drive.run(panel.page("Fill"))


def test_ranking_takes_the_facies_and_permeability_of_the_chosen_porosity(drive, state):
    panel, filled = fill(drive, state)
    drive.run(panel.page("Rank"))
    used = {name: state.project.entry(refs[0].id).name for name, refs in state.project.runs()[-1].inputs.items()}
    assert used == {
        "porosity": filled["porosity"].name,
        "facies": "Channels",
        "permeability": filled["permeability"].name,
    }


def test_statistics_and_bodies_run_with_their_defaults(drive, state):
    panel, _ = fill(drive, state)
    assert {"card", "centre", "P90 (low)"} <= drive.run(panel.page("Statistics")).keys()
    assert drive.run(panel.page("Bodies"))["bodies"].role == "facies"


def test_blind_test_leaves_the_well_out_and_the_report_keeps_its_name_as_text(drive, state, tmp_path):
    panel, filled = fill(drive, state)
    blind = panel.page("Blind test")
    drive.choose(blind.ensemble, filled["porosity"].name)
    drive.settle()
    drive.tick(blind, MARKUP, "=1+1")
    assert not blind.run_button.isEnabled()
    drive.tick(blind, MARKUP)
    drive.click(blind.run_button)
    drive.settle()
    repeated, scored = state.project.runs()[-2:]
    assert set(state.project.load(repeated.inputs["hard"][0]).wells) == {"=1+1"}
    assert state.shown.item.tables[0]["Well"].values.tolist() == [MARKUP]
    assert not scored.warnings

    job = write_report(state, tmp_path / "report.html")
    drive.settle()
    assert job.status == "done", job.message
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<td>&lt;b&gt;A&#39;1&lt;/b&gt;</td>" in page
    assert "<b>" not in page
    assert page.count('src="data:image/png;base64,iVBOR') == 9
