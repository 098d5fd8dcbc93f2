# One image for all three services: `brainseek serve query`, `ingest` or `model`.
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir "uv>=0.14,<0.15"
ENV UV_PROJECT_ENVIRONMENT=/opt/brainseek UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-default-groups --all-extras --no-install-project
COPY README.md LICENSE ./
COPY shared shared
COPY services services
RUN uv sync --frozen --no-default-groups --all-extras --no-editable

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /data --create-home brainseek
COPY --from=build /opt/brainseek /opt/brainseek
# Every service answers on one port, so that one health check fits all.
ENV PATH=/opt/brainseek/bin:$PATH \
    HOME=/data \
    NUMBA_CACHE_DIR=/data/numba \
    BRAINSEEK_HOME=/data/brainseek \
    BRAINSEEK_HOST=0.0.0.0 \
    BRAINSEEK_METRICS_PORT=8750
USER 10001
WORKDIR /data
EXPOSE 8750
HEALTHCHECK --interval=15s --timeout=5s --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8750); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["brainseek"]
CMD ["serve", "query"]
