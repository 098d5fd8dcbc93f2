import warnings

import uvicorn
from pydantic.warnings import UnsupportedFieldAttributeWarning

from brainseek.logs import configure_logging
from brainseek.settings import Settings
from brainseek_query.app import create_app

# FastAPI silences this while it builds its models, and ours are built later, on first use.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
configure_logging("query")
settings = Settings()
# No access log: paths hold image ids and one-time links.
uvicorn.run(
    create_app(settings),
    host=settings.host,
    port=settings.port,
    log_config=None,
    access_log=False,
    timeout_keep_alive=75,
    timeout_graceful_shutdown=3,
)
