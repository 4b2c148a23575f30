"""The Compare tab, and the comparison as the first view of the results."""

from PySide6.QtCore import Qt


def test_a_pattern_a_comparison_and_its_return_in_the_results(user, window):
    view = user.open(window.compare)
    window.picker.compare(["sha256"])
    user.type(view.cores.search, "*:fips202")
    assert view.cores.shown.rowCount() == 6
    user.type(view.cores.search, "ascon-h*6")
    user.qtbot.keyClick(view.cores.search, Qt.Key.Key_Return)
    assert window.picker.compared_cores() == ["ascon-hash256", "sha256"]
    view.form.fields["target"].setCurrentText("ecp5")
    view.form.fields["link"].setCurrentText("classic")

    assert user.run(view.run_button) == ""

    answer = view.pane.answer.text()
    assert answer.startswith("For 64 bytes through the classic link on ecp5, ascon-hash256 is")
    assert view.pane.table.isVisible() and view.pane.figure.isVisible()
    assert "compare ascon-hash256 sha256 --target ecp5 --link classic" in user.copied_command()
    results = user.open(window.results)
    user.wait_until(lambda: results.pane.answer.text() == answer)
