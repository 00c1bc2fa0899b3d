"""What only a whole process can show: its exit, its scale factor and its lack of OpenGL."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from geomodeler_engines.project import Project

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Settings are redirected through XDG variables")


@pytest.fixture
def launch(tmp_path):
    def run(scenario, **variables):
        Project.create(tmp_path / "project").close()
        command = [sys.executable, "-m", "tests.app.shell.scenario", scenario, tmp_path / "project"]
        environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)} | variables
        done = subprocess.run(
            command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("factor", ["1.5", "2.0"])
def test_picks_and_the_render_size_follow_the_scale_factor(launch, factor):
    said = launch("pick", QT_SCALE_FACTOR=factor)
    assert said.startswith("I 2  J 3  K 1")
    assert f"scale {factor}" in said


def test_without_opengl_there_is_a_message_and_the_rest_works(launch):
    said = launch("without_opengl", QT_XCB_GL_INTEGRATION="none")
    assert "Map & section (9, 12, 4)" in said
    assert "mean absolute difference" in said
    assert "needs OpenGL 3.2" in said


def test_quitting_in_mid_run_exits_cleanly_and_errors_go_to_the_log(launch, tmp_path):
    assert "Unexpected ZeroDivisionError" in launch("quit_in_mid_run")
    assert "Traceback" in (tmp_path / "state/geomodeler/log/geomodeler.log").read_text()
    with Project.open(tmp_path / "project") as project:
        assert project.runs()[0].status == "cancelled"
        assert project.entries()[0].numbers[0] == 1


def test_after_kill_9_the_project_has_every_realization_that_was_shown(tmp_path):
    Project.create(tmp_path / "project").close()
    command = [sys.executable, "-m", "tests.app.shell.scenario", "run_until_killed", tmp_path / "project"]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen(command, cwd=Path(__file__).parents[3], env=environment, stdout=subprocess.PIPE) as window:
        shown = [int(window.stdout.readline()) for _ in range(3)]
        window.kill()
    with Project.open(tmp_path / "project") as project:
        noise = project.load(project.entries()[0].id)
        assert project.runs()[0].status == "interrupted"
        assert set(shown) <= set(noise.numbers)
        assert all(member.known.all() for member in noise)


def test_without_a_display_the_command_says_so():
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = subprocess.run(
        [sys.executable, "-m", "geomodeler_app"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, "There is no display" in done.stderr) == (1, True)
