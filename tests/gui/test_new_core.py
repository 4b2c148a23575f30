"""The New core tab."""

import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "block-sha256"


def test_sources_become_the_chosen_core_and_its_bug_is_found(user, window, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "rtl", ignore=shutil.ignore_patterns("core.toml"))
    view = user.open(window.new_core)
    assert "Choose the sources" in user.run(view.run_button)

    view.use_sources([str(folder)])
    assert "the vectors pass" in user.run(view.run_button)
    assert view.manifest.toPlainText() == (folder / "core.toml").read_text()
    assert user.copied_command() == f"checker new-core {folder} --from {folder}"
    assert window.picker.choice.core == str(folder / "core.toml")

    source = folder / "sha256_block.v"
    source.write_text(source.read_text().replace("d + t1, e", "d + t1 + (t == 41), e"))
    user.run(user.open(window.verify).run_button)
    assert "block 0, step 41, in `e`" in window.verify.diagnosis.toPlainText()
