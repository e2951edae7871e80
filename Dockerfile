# This image has never been built: callqa is developed and tested without a Docker engine.
FROM python:3.13-slim-trixie

RUN useradd --create-home --uid 1000 callqa \
    && install --directory --owner callqa --mode 0700 /data

RUN --mount=type=bind,target=/src \
    pip install --no-cache-dir --constraint /src/constraints.txt "/src[audio]"

# Now, so that a container needs no download to start or to make a backup.
RUN python -m qa.hosting.postgres_programs

USER callqa
WORKDIR /home/callqa
ENV CALLQA_DATA_DIR=/data XDG_CACHE_HOME=/data/cache CALLQA_LOG_FORMAT=json
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s --interval=10s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["callqa"]
CMD ["serve", "--host", "0.0.0.0"]
