# Two replicas on the CPU profile, behind nginx, sharing PostgreSQL. See docs/deployment.md.
x-replica: &replica
  build: ..
  environment:
    ANTIPHON_API_KEY: ${ANTIPHON_API_KEY:?Set a long random key}
    ANTIPHON_DATABASE_URL: postgresql://antiphon:${POSTGRES_PASSWORD:?Set a password of letters and digits}@postgres/antiphon
  volumes: [models:/models]
  stop_grace_period: 30s  # longer than drain_timeout_s
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}

services:
  antiphon-1: *replica
  antiphon-2: *replica

  nginx:
    image: nginx:stable
    ports: ["127.0.0.1:8080:8080"]
    volumes: [./nginx.conf:/etc/nginx/nginx.conf:ro]
    restart: unless-stopped
    depends_on: [antiphon-1, antiphon-2]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: antiphon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, antiphon]
      interval: 2s
      retries: 30

volumes:
  models:
  database:
