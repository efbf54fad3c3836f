FROM python:3.14-slim-bookworm AS build

ENV PATH=/opt/venv/bin:$PATH \
    PIP_CONSTRAINT=/source/requirements.lock \
    NUMBA_CACHE_DIR=/var/cache/cohortlens
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY assets assets
COPY cohortlens cohortlens
COPY components components
COPY core core
RUN python -m venv /opt/venv \
    && pip install --no-cache-dir ".[campus]" \
    && cohortlens compile

FROM python:3.14-slim-bookworm

ENV PATH=/opt/venv/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/cohortlens \
    PYTHONDONTWRITEBYTECODE=1
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin cohortlens
COPY --from=build /opt/venv /opt/venv
COPY --from=build --chown=10001:10001 /var/cache/cohortlens /var/cache/cohortlens

# Besides /tmp, only this is written to: a processor unlike the builder's needs kernels of its own.
VOLUME /var/cache/cohortlens
USER 10001:10001
EXPOSE 8050
# Not through a proxy that the environment names for reaching the sign-in provider.
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8050/readyz', timeout=8)"]
CMD ["gunicorn", "--config", "python:cohortlens.web.gunicorn"]
