import numpy as np
from PySide6.QtCore import Qt

from geomodeler_app.panels.lobes.network import SamplingPanel, TrainingPanel


def test_the_slider_morphs_from_the_first_latent_vector_to_the_second(drive, state, qtbot):
    panel = drive.open(SamplingPanel(state))
    first, morph, last = np.hsplit(panel.live.card.charts[0].heatmap.values, 3)
    np.testing.assert_array_equal(morph, first)
    qtbot.keyClick(drive.reveal(panel.slider), Qt.Key.Key_End)
    np.testing.assert_array_equal(np.hsplit(panel.live.card.charts[0].heatmap.values, 3)[1], last)
    assert state.shown.item.values.shape == (20, 28, 28)
    drive.click(panel, "Draw two other latent vectors")
    drive.settle()
    assert np.nanmax(np.abs(np.hsplit(panel.live.card.charts[0].heatmap.values, 3)[0] - first)) > 0.1


def test_training_takes_the_lobe_settings_shows_losses_stops_and_resumes(drive, state):
    state.remember("form lobes", {"values": {"thickness": 5.0, "compensation": 1.0, "realizations": 3}})
    panel = drive.open(TrainingPanel(state))
    drive.type(panel.form["steps"], 6)
    drive.click(panel, "Train")
    drive.until(lambda: panel.live.card is not None)
    assert [series.name for series in panel.live.card.charts[0].series] == ["Generator", "Discriminator"]
    drive.click(panel, "Stop")
    drive.settle()
    (entry,) = state.entries("model")
    assert state.project.load(entry.id).settings["steps"] < 6
    drive.click(panel, "Resume")
    drive.settle()
    (entry,) = state.entries("model")
    learnt = state.project.load(entry.id).settings
    assert (learnt["steps"], learnt["rules"]["thickness"], learnt["rules"]["compensation"]) == (6, 5.0, 1.0)
    assert not panel.resume_button.isVisible()
