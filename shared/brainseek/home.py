"""Where the data folder, the server and the key are. Clients need no more, so this imports little."""

import os
from pathlib import Path

import platformdirs

DEFAULT_PORT = 8750
KEY_FILE = "admin.key"


def home_folder() -> Path:
    given = os.environ.get("BRAINSEEK_HOME")
    return Path(given).expanduser().absolute() if given else platformdirs.user_data_path("brainseek")


def server_url() -> str:
    return os.environ.get("BRAINSEEK_URL") or f"http://127.0.0.1:{DEFAULT_PORT}"


def api_key() -> str | None:
    """The key in the environment, else the one that `brainseek up` keeps in the data folder."""
    kept = home_folder() / KEY_FILE
    return os.environ.get("BRAINSEEK_API_KEY") or (kept.read_text().strip() if kept.exists() else None)
