# A web process and two workers on PostgreSQL. Put the variables in .env; docs/operating.md describes them.
x-slipway: &slipway
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://slipway:${POSTGRES_PASSWORD:?letters and digits}@database/slipway
    SLIPWAY_SECRET_KEY: ${SLIPWAY_SECRET_KEY:?}
    SLIPWAY_URL: ${SLIPWAY_URL:-http://localhost:3000}
  # One volume for all, so that they share plugins and, without SLIPWAY_STATE_URL, state.
  volumes: [data:/data]
  depends_on:
    database: { condition: service_healthy }

services:
  web:
    <<: *slipway
    command: [serve, --no-worker]
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:3000/api/health"]
  worker:
    <<: *slipway
    command: [worker]
    deploy: { replicas: 2 }
    # A cluster can take 90 minutes, and a stop waits for it.
    stop_grace_period: 2h
  database:
    image: postgres:15
    restart: unless-stopped
    environment: { POSTGRES_USER: slipway, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -U, slipway]
      interval: 5s

volumes:
  data:
  database:
