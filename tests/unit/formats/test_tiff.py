import numpy as np
import pytest
import tifffile
from PIL import Image

from brainseek.imaging.formats import read_header, read_volume
from tests.support.writers import save


@pytest.fixture
def path(tmp_path):
    return tmp_path / "fly.tif"


def test_three_slices_are_not_rgb_and_rgb_is_not_three_slices(path):
    tifffile.imwrite(path, np.ones((3, 6, 7), np.uint8), photometric="minisblack")
    assert (read_header(path).shape_czyx, read_header(path).is_rgb) == ((1, 3, 6, 7), False)
    tifffile.imwrite(path, np.ones((6, 7, 3), np.uint8), photometric="rgb")
    assert (read_header(path).shape_czyx, read_header(path).is_rgb) == ((3, 1, 6, 7), True)


def test_slices_appended_one_by_one_are_one_stack(path, voxels):
    for plane in voxels[0]:
        tifffile.imwrite(path, plane, append=True)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])


def test_a_stack_by_libtiff_at_72_dpi_has_no_voxel_size(path, voxels):
    first, *others = map(Image.fromarray, voxels[0])
    first.save(path, save_all=True, append_images=others, compression="tiff_lzw", dpi=(72, 72))
    np.testing.assert_array_equal(read_volume(path).voxels, voxels[:1])
    assert read_header(path).spacing_zyx == (None, None, None)


def test_an_imagej_stack_that_lists_only_its_first_page_is_read_whole(path, voxels, refusal):
    save("imagej", path.parent, "fly", voxels, (1, 1, 1), truncate=True)
    np.testing.assert_array_equal(read_volume(path).voxels, voxels)
    path.write_bytes(path.read_bytes()[:-100])
    assert refusal(path) == "truncated"


@pytest.mark.parametrize(("unit", "um"), [("micron", 1), ("\\u00B5m", 1), ("nm", 1e-3), ("mm", 1e3)])
def test_imagej_units(unit, um, path, voxels):
    notes = {"axes": "ZYX", "unit": unit, "spacing": 3}
    tifffile.imwrite(path, voxels[0], imagej=True, resolution=(2, 4), metadata=notes)
    assert read_header(path).voxel_size_um_zyx == pytest.approx((3 * um, um / 4, um / 2))


def test_frames_stand_for_slices_unless_there_are_both(path, voxels, refusal):
    tifffile.imwrite(path, voxels[0], imagej=True, metadata={"axes": "TYX"})
    assert read_header(path).shape_czyx == (1, 5, 6, 7)
    tifffile.imwrite(path, voxels, imagej=True, metadata={"axes": "TZYX"})
    assert refusal(path, "one time point") == "unsupported"


def test_a_channel_named_for_the_counterstain_is_the_reference(tmp_path, voxels):
    assert read_header(save("ome-tiff", tmp_path, "a", voxels, (1, 1, 1), names=["GFP", "nc82"])).reference_channel == 2
    assert (
        read_header(save("ome-tiff", tmp_path, "b", voxels, (1, 1, 1), names=["GFP", "RFP"])).reference_channel is None
    )


def test_an_ome_tiff_that_lost_its_description_is_not_read_as_a_plain_stack(tmp_path, voxels, refusal):
    path = save("ome-tiff", tmp_path, "fly", voxels, (1, 1, 1))
    path.write_bytes(path.read_bytes()[:-50])
    assert refusal(path, "description is cut off") == "truncated"


def test_a_tile_far_larger_than_its_image_is_refused(tmp_path, voxels, refusal):
    path = save("bigtiff", tmp_path, "fly", voxels, (1, 1, 1))
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        tiff.pages.first.tags["TileWidth"].overwrite(2**30)
    assert refusal(path, "tiles") == "too-large"


def write_spread(folder, voxels, second_name):
    """One plane in each of two files."""
    links = "".join(
        f'<TiffData FirstZ="{z}" PlaneCount="1"><UUID FileName="{name}">urn:uuid:{z}</UUID></TiffData>'
        for z, name in enumerate(["a.ome.tif", second_name])
    )
    for z, name in enumerate(["a.ome.tif", "b.ome.tif"]):
        xml = (
            f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{z}">'
            '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SizeX="7" SizeY="6" '
            f'SizeZ="2" SizeC="1" SizeT="1">{links}</Pixels></Image></OME>'
        )
        tifffile.imwrite(folder / name, voxels[0, z], description=xml, metadata=None)


def test_an_ome_tiff_in_several_files_is_one_image(tmp_path, voxels, refusal):
    write_spread(tmp_path, voxels, "b.ome.tif")
    np.testing.assert_array_equal(read_volume(tmp_path / "a.ome.tif").voxels, voxels[:1, :2])
    assert refusal(tmp_path / "b.ome.tif", "a.ome.tif") == "part-of-another"
    (tmp_path / "b.ome.tif").unlink()
    assert refusal(tmp_path / "a.ome.tif", "b.ome.tif") == "missing-part"


def test_an_ome_tiff_cannot_name_a_file_outside_its_folder(tmp_path, voxels, refusal):
    write_spread(tmp_path, voxels, "../b.ome.tif")
    assert refusal(tmp_path / "a.ome.tif") == "outside-folder"
