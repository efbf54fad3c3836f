# Cohortlens for an institution. Settings go in a file .env beside this one: see docs/deployment.md.
name: cohortlens

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [inside]
  restart: unless-stopped
  logging:
    driver: local

x-cohortlens: &cohortlens
  <<: *confined
  build: .
  init: true
  tmpfs: [/tmp]
  # Each container's own kernel cache. It starts as the image's, and outlives a restart.
  volumes: [/var/cache/cohortlens]
  env_file:
    - path: .env
      required: false
  environment:
    COHORTLENS_PUBLIC_URL: ${COHORTLENS_PUBLIC_URL:?set it to the address that teachers will open}
    COHORTLENS_DATABASE_URL: postgresql://cohortlens:${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}@database:5432/cohortlens?sslmode=disable
    COHORTLENS_BROKER_URL: redis://:${REDIS_PASSWORD:?make one with openssl rand -hex 32}@broker:6379/0
    COHORTLENS_OIDC_ISSUER: ${COHORTLENS_OIDC_ISSUER:-}
    COHORTLENS_OIDC_CLIENT_ID: ${COHORTLENS_OIDC_CLIENT_ID:-}
    COHORTLENS_OIDC_CLIENT_SECRET: ${COHORTLENS_OIDC_CLIENT_SECRET:-}
    COHORTLENS_SECRET_KEY: ${COHORTLENS_SECRET_KEY:-}
    COHORTLENS_TOKEN: ${COHORTLENS_TOKEN:-}
  depends_on:
    migrate:
      condition: service_completed_successfully
    broker:
      condition: service_healthy

services:
  web:
    <<: *cohortlens
    command: [gunicorn, --config, "python:cohortlens.web.gunicorn"]
    networks: [inside, outside]
    ports: ["${WEB_BIND:-127.0.0.1:8050}:8050"]

  worker:
    <<: *cohortlens
    command: [cohortlens, worker, --health-file, /tmp/healthy]
    deploy:
      replicas: ${WORKER_COUNT:-2}
    healthcheck:
      test: [CMD-SHELL, "find /tmp/healthy -mmin -1 | grep -q ."]
      interval: 30s
      start_period: 60s

  migrate:
    <<: *cohortlens
    command: [cohortlens, migrate]
    restart: "no"
    healthcheck:
      disable: true
    depends_on:
      database:
        condition: service_healthy

  database:
    <<: *confined
    image: postgres:17-bookworm
    user: postgres
    # By default PostgreSQL logs a failed statement with its values, which may be a student's.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic, -c, max_connections=200]
    environment:
      POSTGRES_USER: cohortlens
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}
    volumes: ["database:/var/lib/postgresql/data"]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    healthcheck:
      # By TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cohortlens]
      interval: 5s
      start_period: 60s

  broker:
    <<: *confined
    image: redis:7.2-bookworm
    user: redis
    # It holds nothing that needs to outlive it.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD:?make one with openssl rand -hex 32}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?make one with openssl rand -hex 32}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

networks:
  inside:
    internal: true
  outside:

volumes:
  database:
