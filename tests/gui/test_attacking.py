"""Key recovery in the window."""

import shlex


def test_an_attack_runs_and_its_command_repeats_it(user, window, cli):
    view = user.open(window.measure)
    view.kind.setCurrentText("Key recovery")
    user.type(view.form.fields["noise"], "1")

    said = user.run(view.run_button)
    assert view.pane.shown.name == "attacks"
    repeated = cli(*shlex.split(user.copied_command())[1:], "--json").json
    assert f"Recovered from {repeated['traces_to_disclosure']} traces" in said
