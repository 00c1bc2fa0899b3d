"""Small things that a user would misread."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QCommandLinkButton

from geomodeler_app.views.markers import markers_for
from geomodeler_app.views.subject import Look, Picture, subject_of
from geomodeler_app.widgets.fields import CheckList
from geomodeler_app.widgets.numbers import format_duration
from geomodeler_app.widgets.theme import apply_theme
from geomodeler_engines.core import BoxGrid, Column, HardData, Property, Table, facies_table


def test_a_quick_run_does_not_take_zero_seconds():
    assert format_duration(0.02) == "under 0.1 s"


def test_the_first_screen_keeps_its_icons_when_the_theme_changes(window):
    button = window.welcome.findChild(QCommandLinkButton)
    before = button.icon().cacheKey()
    apply_theme(dark=True)
    apply_theme(dark=False)
    assert button.icon().cacheKey() == before


def test_a_list_scrolls_to_its_ticks(drive):
    entries = CheckList(4)
    entries.fill({number: f"Well {number}" for number in range(20)}, [12])
    drive.open(entries)
    assert entries.viewport().rect().contains(entries.visualItemRect(entries.item(12)).center())


@pytest.mark.parametrize(("names", "own_legend"), [({1: "Body 1"}, True), ({1: "sand"}, False), ({}, False)])
def test_hard_data_take_a_models_colours_only_if_their_codes_can_mean_the_same(names, own_legend):
    model = Property("Model", BoxGrid((2, 3, 3)), np.ones((2, 3, 3), np.int16), facies=facies_table([1], names))
    facies = replace(Column("Facies", np.array([1.0])), facies=facies_table([1], {1: "Sand"}))
    hard = HardData(Table("Wells", (facies,)), cells=np.array([[0, 1, 1]]))
    markers = markers_for(Picture(subject_of("", "", model, "", None), Look()), [], hard)
    assert (markers.colouring is not None) == own_legend


def test_hard_data_whose_facies_the_model_has_under_other_codes_share_its_legend():
    table = facies_table([0, 1], {0: "Shale", 1: "Sand"})
    model = Property("Model", BoxGrid((2, 3, 3)), np.ones((2, 3, 3), np.int16), facies=table)
    facies = replace(Column("Facies", np.array([0.0])), facies=facies_table([0], {0: "Sand"}))
    hard = HardData(Table("Wells", (facies,)), cells=np.array([[0, 1, 1]]))
    markers = markers_for(Picture(subject_of("", "", model, "", None), Look()), [], hard)
    assert markers.colouring is None
    assert "#" + bytes(markers.point_colours[0, :3]).hex() == table[1].colour
