"""Well-known templates, and the public atlases for them."""

import http.client
import re
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from brainseek.errors import InputError, UnavailableError
from brainseek.imaging.grid import Grid

_TIMEOUT_S = 60
_MOST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Download:
    base_url: str
    labels: str
    names: str


@dataclass(frozen=True)
class KnownSpace:
    name: str
    aliases: tuple[str, ...]
    grid: Grid
    licence: str = ""  # to show before a download
    download: Download | None = None
    advice: str = ""  # where the atlas is, if it cannot be fetched


_VFB_MASKS = (
    "Virtual Fly Brain (https://virtualflybrain.org) serves one NRRD mask per region of the template JRC2018Unisex, "
    "under the terms given there. Download those that you want into one folder, name each after its region, "
    "as in AL_R.nrrd, and give the folder as --atlas."
)
_OWN_LABELS = "Give your lab's label volume as --atlas, and its table of names as --names."

KNOWN_SPACES = (
    KnownSpace(
        "JFRC2",
        ("JFRC2010", "JFRCtemplate2010"),
        Grid((218, 512, 1024), (0.622088,) * 3),
        licence="The JFRC2 neuropil labels are by A. Jenett, K. Shinomiya and K. Ito (Ito et al. 2014, Neuron 81:755), "
        "and are served by Virtual Fly Brain under CC BY 4.0: https://creativecommons.org/licenses/by/4.0/",
        download=Download(
            "https://raw.githubusercontent.com/VirtualFlyBrain/DrosAdultBRAINdomains/master",
            "combinedIndexFiles/JFRCtempate2010.mask130819_Original.nrrd",
            "refData/Original_Index.tsv",
        ),
    ),
    KnownSpace("T1", ("Vienna", "ViennaT1"), Grid((165, 768, 768), (1.0, 0.5489, 0.5489)), advice=_OWN_LABELS),
    KnownSpace(
        "JRC2018_Unisex_20x_HR",
        ("JRC2018U_HR", "JRC2018U_20x_HR", "JRC2018_Unisex_HR"),
        Grid((174, 566, 1210), (1.0, 0.5189, 0.5189)),
        advice=_VFB_MASKS,
    ),
    KnownSpace(
        "JRC2018_Unisex", ("JRC2018U", "JRC2018_Unisex_38um"), Grid((456, 773, 1652), (0.38,) * 3), advice=_VFB_MASKS
    ),
    KnownSpace(
        "JRC2018_VNC_Unisex",
        ("JRC2018_VNC", "JRCVNC2018U", "JRC2018_VNC_Unisex_40x_DS"),
        Grid((219, 1119, 573), (0.7, 0.461, 0.461)),
        advice=_VFB_MASKS.replace("JRC2018Unisex", "JRC2018UnisexVNC").replace("AL_R", "LegNp_T1_R"),
    ),
)


def known_space(name: str) -> KnownSpace | None:
    """The template of this name, whatever its letter case and punctuation."""
    return next((space for space in KNOWN_SPACES if _fold(name) in map(_fold, (space.name, *space.aliases))), None)


def known_grid(name: str) -> Grid | None:
    return space.grid if (space := known_space(name)) else None


def fetch_atlas(name: str, folder: Path, *, base_url: str | None = None) -> tuple[Path, Path]:
    """Downloads a public atlas into `folder`, and returns its labels and its names. `base_url` names a mirror."""
    space = known_space(name)
    if space is None:
        names = ", ".join(known.name for known in KNOWN_SPACES)
        raise InputError(f"{name!r} is not a well-known space ({names}). {_OWN_LABELS}", cause="no-atlas")
    if space.download is None:
        raise InputError(f"There is no atlas to fetch for {space.name}. {space.advice}", cause="no-atlas")
    files = (space.download.labels, space.download.names)
    urls = [f"{(base_url or space.download.base_url).rstrip('/')}/{file}" for file in files]
    try:
        contents = [_get(url) for url in urls]
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UnavailableError(
            f"The atlas for {space.name} could not be fetched ({error}). "
            f"Download {urls[0]} and {urls[1]}, and give them as --atlas and --names."
        ) from error
    folder.mkdir(parents=True, exist_ok=True)
    labels, table = (folder / Path(file).name for file in files)
    for path, content in zip((labels, table), contents, strict=True):
        path.write_bytes(content)
    return labels, table


def _get(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
        content = response.read(_MOST_BYTES)
        if response.length or response.read(1):
            raise ValueError("the answer was cut short, or is far too long")
    return content


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
