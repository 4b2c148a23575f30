"""A green verdict is of the core as it is now, and of the message as it is typed."""

import hashlib
import shlex

from Crypto.Hash import KMAC128

from tests.studies.own_core import WRONG, write_core


def test_an_edit_of_the_sources_greys_a_verdict(user, window, cli, tmp_path):
    manifest = write_core(cli, tmp_path / "own")
    user.run(window.picker.open_button, manifest)
    view = user.open(window.verify)
    user.run(view.run_button)
    (manifest.parent / "notes.txt").write_text("no source")
    user.open(window.hash), user.open(view)
    assert view.passed.isEnabled() and view.message.good

    source = manifest.with_name("my_core.v")
    source.write_text(source.read_text().replace(*WRONG[0]))
    user.wait_until(lambda: not view.passed.isEnabled())

    assert "my_core.v has been edited" in view.notice.text() and not view.message.text()


def test_a_failure_greys_the_other_tabs_and_its_lengths_do_not_outlive_it(user, window, tmp_path):
    user.run(window.hash.run_button)
    (tmp_path / "wrong.rsp").write_text(f"Len = 5\nMsg = 68\nMD = {'00' * 32}\n")
    view = user.open(window.verify)
    view.use_files([str(tmp_path / "wrong.rsp")])
    user.run(view.run_button)
    assert not window.hash.agreement.isEnabled()
    assert "Verify tab has failed" in window.hash.notice.text()

    user.click(view.signals_button)
    hashing = user.open(window.hash)
    user.finish()
    assert hashing.bits.text() == "5" and view.failures.isEnabled()
    hashing.form.setCurrentText("Text")
    user.type(hashing.content, "hello")
    user.run(hashing.run_button)

    assert hashing.digest.text() == hashlib.sha256(b"hello").hexdigest()


def test_a_keyed_long_output_is_saved_whole(user, window, cli, tmp_path):
    view = window.hash
    assert not view.key.isVisible()
    window.picker.algorithm.setCurrentText("kmac128")
    for field, text in (
        (view.key, "ab" * 16),
        (view.customisation, "lab 1"),
        (view.output, "8000"),
    ):
        user.type(field, text)
    user.type(view.content, "abc")
    user.run(view.run_button)
    user.run(view.save_button, tmp_path / "tag.bin")
    user.run(view.save_button, tmp_path / "tag.hex")

    tag = KMAC128.new(key=b"\xab" * 16, data=b"abc", mac_len=1000, custom=b"lab 1").digest()
    assert (tmp_path / "tag.bin").read_bytes() == tag
    assert (tmp_path / "tag.hex").read_text() == f"{tag.hex()}\n"
    assert cli(*shlex.split(user.copied_command())[1:], "--json").json["digest"] == tag.hex()
