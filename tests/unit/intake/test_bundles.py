import io
import tarfile

import pytest

from brainseek.errors import InputError
from brainseek.intake.bundles import receive


def bundle(*members):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as tar:
        for name, link in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = (tarfile.SYMTYPE, link) if link else (tarfile.REGTYPE, "")
            tar.addfile(member)
    content.seek(0)
    return content


def test_a_files_name_is_taken_without_its_folders(tmp_path):
    assert receive("C:\\scans\\..\\fly.tif", io.BytesIO(b"x"), tmp_path) == tmp_path / "fly.tif"


def test_a_bundle_cannot_write_outside_its_folder(tmp_path):
    with pytest.raises(InputError, match="outside"):
        receive("fly.nhdr.tar", bundle(("fly.nhdr", None), ("../out", None)), tmp_path / "in")
    assert not (tmp_path / "out").exists()


def test_links_in_a_bundle_are_left_out(tmp_path):
    receive("fly.nhdr.tar", bundle(("fly.nhdr", None), ("fly.raw", str(tmp_path / "secret"))), tmp_path / "in")
    assert [path.name for path in (tmp_path / "in").iterdir()] == ["fly.nhdr"]
