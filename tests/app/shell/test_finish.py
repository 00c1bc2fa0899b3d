"""Small things that a user would misread."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCommandLinkButton, QDialog

from geomodeler_app.views.markers import WellStore, markers_for
from geomodeler_app.views.subject import Look, Picture, subject_of
from geomodeler_app.widgets.basics import Label
from geomodeler_app.widgets.fields import CheckList
from geomodeler_app.widgets.numbers import format_duration
from geomodeler_app.widgets.theme import DARK, LIGHT, apply_theme
from geomodeler_engines.core import BoxGrid, Column, HardData, Log, Property, Table, Well, facies_table


def test_a_quick_run_does_not_take_zero_seconds():
    assert format_duration(0.02) == "under 0.1 s"


def test_the_first_screen_keeps_its_icons_when_the_theme_changes(window):
    button = window.welcome.findChild(QCommandLinkButton)
    before = button.icon().cacheKey()
    apply_theme(dark=True)
    apply_theme(dark=False)
    assert button.icon().cacheKey() == before


def test_an_open_dialog_follows_the_theme(window):
    label = Label("A hint", "muted")
    label.setParent(QDialog(window))
    for scheme in (DARK, LIGHT):
        apply_theme(dark=scheme is DARK)
        label.ensurePolished()
        assert label.palette().windowText().color().name() == scheme.muted


def test_a_list_shows_what_it_was_last_filled_with_whatever_was_ticked_before(qapp):
    entries, rng = CheckList(), np.random.default_rng(0)
    for _ in range(100):
        titles = {key: f"Well {key}" for key in range(8) if key == 0 or rng.random() < 0.9}
        ticked = [key for key in titles if rng.random() < 0.1]
        entries.fill(titles, ticked)
        items = [entries.item(place) for place in range(entries.count())]
        shown = [(item.text(), item.checkState() == Qt.CheckState.Checked) for item in items]
        assert shown == [(title, key in ticked) for key, title in titles.items()]
        clicked = rng.integers(len(items))
        items[clicked].setCheckState(Qt.CheckState.Checked)
        assert entries.ticked() == sorted({*ticked, list(titles)[clicked]})


def test_the_views_wells_follow_those_of_the_project(state):
    def well(name, east):
        return Well(name, (Log("GR", np.array([1000.0, 1001.0]), np.array([40.0, 90.0])),), head=(east, 0.0))

    def heads():
        return {each.name: each.head[0] for each in store.wells()}

    project, store = state.project, WellStore(state.project)
    first = project.add("A", well("A", 10.0))
    assert heads() == {"A": 10}
    second = project.add("B", well("B", 20.0))
    assert heads() == {"A": 10, "B": 20}
    project.replace(second.id, well("B", 30.0))
    assert heads() == {"A": 10, "B": 30}
    project.replace(second.id, well("B", 40.0), cosmetic=True)
    assert heads() == {"A": 10, "B": 40}
    project.delete(first.id)
    assert heads() == {"B": 40}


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
