# callqa on its own PostgreSQL and Redis, with a second worker for bulk work.
# This file has never been run: callqa is developed and tested without a Docker engine.
x-callqa: &callqa
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  volumes: ["data:/data"]
  # ANTHROPIC_API_KEY, CALLQA_PUBLIC_URL and any other settings go in .env.
  env_file: [{path: .env, required: false}]
  environment:
    DATABASE_URL: postgresql://callqa@postgres/callqa
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis:6379/0
    # The port is published to this machine alone, so whatever connects is your proxy.
    CALLQA_TRUSTED_PROXY: "*"

services:
  web:
    <<: *callqa
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  worker:
    <<: *callqa
    command: [worker, --queue, bulk]
    healthcheck: {disable: true}
    depends_on:
      web: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: callqa
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, callqa]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]

volumes:
  data:
  postgres:
  redis:
