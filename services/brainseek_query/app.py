"""The FastAPI application."""

import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from brainseek.backend import Backend
from brainseek.home import RUN_LINK
from brainseek.metrics.gauges import OverviewCollector
from brainseek.metrics.work import WorkCollector
from brainseek.settings import Settings
from brainseek_query import problems, routes, routing
from brainseek_query.context import Services
from brainseek_query.warming import keeping_warm


def create_app(settings: Settings) -> FastAPI:
    services = Services(Backend(settings))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        services.gatekeeper.install_admin_key()
        with keeping_warm(services):
            yield

    # FastAPI's own documentation pages would load scripts from other hosts.
    app = FastAPI(title="BrainSeek", version=version("brainseek"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.services = services
    # Under `brainseek up`, this service speaks for the workers too.
    app.state.collectors = [OverviewCollector(services.backend), WorkCollector(settings.home / RUN_LINK)]
    for module in pkgutil.iter_modules(routes.__path__):
        importlib.import_module(f"{routes.__name__}.{module.name}")
    for router in (routing.reader, routing.writer, routing.admin, routing.public):
        app.include_router(router)
    problems.install(app)
    describe = app.openapi

    def describe_with_key() -> dict[str, Any]:
        document = describe()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        return document

    app.openapi = describe_with_key  # type: ignore[method-assign]
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["Authorization"],
            expose_headers=["Location", "Content-Disposition"],
        )
    return app
