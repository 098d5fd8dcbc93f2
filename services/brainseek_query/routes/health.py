"""For supervisors, load balancers and Prometheus. No API key, and no image ids or metadata."""

from fastapi import Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest

from brainseek.metrics.scraping import admit_scraper
from brainseek.operations.overview import availability
from brainseek_query.routing import public


@public.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@public.get("/readyz", responses={503: {"description": "The catalog or the object store is away"}})
def ready(request: Request, response: Response) -> dict[str, bool]:
    """Searches go on without Redis, so its absence is reported and does not make the service unready."""
    found = availability(request.app.state.services.backend)
    response.status_code = 200 if found["catalog"] and found["objects"] else 503
    return found


@public.get("/metrics", response_class=Response, responses={401: {"description": "It needs BRAINSEEK_METRICS_KEY"}})
def metrics(request: Request) -> Response:
    admit_scraper(request.app.state.services.backend.settings, request.headers.get("authorization", ""))
    text = b"".join(generate_latest(collector) for collector in (REGISTRY, *request.app.state.collectors))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
