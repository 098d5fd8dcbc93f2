"""The OME-XML of an OME-TIFF: its voxel size, its channels' names, and the other files that hold its planes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

from brainseek.errors import InputError
from brainseek.imaging.formats.body import MAX_HEADER_BYTES
from brainseek.imaging.formats.calibration import calibrated, reference_among
from brainseek.imaging.formats.kinds import part_of
from brainseek.imaging.volume import Header


@dataclass(frozen=True)
class OmeImage:
    """The images that begin in one file. A file that only continues another's is refused as "part-of-another"."""

    xml: str  # of those images alone
    pixels: ElementTree.Element | None  # None while the companion file is not at hand
    parts: tuple[Path, ...]

    @classmethod
    def parse(cls, path: Path, xml: str) -> Self:
        root = ElementTree.fromstring(xml)
        own_id = root.get("UUID")
        parts = []
        if (pointer := root.find("{*}BinaryOnly")) is not None:
            companion = part_of(path.parent, pointer.attrib["MetadataFile"])
            if companion.suffix.lower() not in (".ome", ".xml"):
                raise _continues(companion.name)
            if not companion.is_file():
                return cls(xml, None, (companion,))
            with companion.open("rb") as file:
                root = ElementTree.fromstring(file.read(MAX_HEADER_BYTES))
            parts.append(companion)

        def is_own(link: ElementTree.Element) -> bool:
            return link.text == own_id or link.get("FileName") == path.name

        beginning = None
        for image in root.findall("{*}Image"):
            links = image.findall("{*}Pixels/{*}TiffData/{*}UUID")
            if links and not is_own(links[0]) and len({link.text for link in root.iterfind(".//{*}UUID")}) > 1:
                if any(map(is_own, links)):
                    beginning = links[0].get("FileName")
                root.remove(image)
                continue
            for data in image.findall("{*}Pixels/{*}TiffData"):
                for link in data.findall("{*}UUID"):
                    if link.text == links[0].text:
                        data.remove(link)  # it is this file, whatever it was called then
                    else:
                        parts.append(part_of(path.parent, link.attrib["FileName"]))
        if (pixels := root.find("{*}Image/{*}Pixels")) is None:
            raise _continues(beginning) if beginning else ValueError("its OME-XML describes no image in it")
        return cls(ElementTree.tostring(root, encoding="unicode"), pixels, tuple(dict.fromkeys(parts)))

    def annotate(self, header: Header) -> Header:
        assert self.pixels is not None
        sizes = [float(self.pixels.get(f"PhysicalSize{axis}", 0)) for axis in "ZYX"]
        header = calibrated(header, sizes, [self.pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in "ZYX"])
        names = [channel.get("Name") for channel in self.pixels.findall("{*}Channel")]
        return replace(header, reference_channel=reference_among(names, header))


def _continues(name: str) -> InputError:
    return InputError(f"This file is a part of the image {name!r}. Open that one.", cause="part-of-another")
