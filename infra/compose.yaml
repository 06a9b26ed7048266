# Two nodes behind TLS. Settings and secrets come from `.env` beside this file; see docs/self-hosting.md.
name: farhand

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-node: &node
  <<: *service
  build:
    context: ..
    dockerfile: infra/Dockerfile
  env_file: .env
  environment:
    DATABASE_URL: postgres://farhand:${POSTGRES_PASSWORD}@postgres:5432/farhand
    REDIS_URL: redis://:${REDIS_PASSWORD}@redis:6379
    FARHAND_SECRET: ${FARHAND_SECRET:?set it in infra/.env}
    FARHAND_PUBLIC_URL: https://${FARHAND_DOMAIN}
    # A wildcard such as https://*.preview.farhand.example.com. Without it, there are no previews.
    FARHAND_PREVIEW_URL: ${FARHAND_PREVIEW_URL:-}
    # Only the proxy reaches a node, from a private address, and it replaces any X-Forwarded-For that a client sends.
    FARHAND_TRUSTED_PROXIES: ${FARHAND_TRUSTED_PROXIES:-loopback,uniquelocal}
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  networks: [front, back]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A node drains for up to 8 s before it closes anything.
  stop_grace_period: 30s

services:
  node1: *node
  node2: *node

  proxy:
    <<: *service
    image: caddy:2-alpine
    environment:
      FARHAND_DOMAIN: ${FARHAND_DOMAIN:?set it in infra/.env}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: farhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      # Over TCP, since the server that first sets the database up listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=farhand]
      interval: 3s
      start_period: 60s
    networks: [back]

  redis:
    <<: *service
    image: redis:7-alpine
    command: [redis-server, /etc/redis.conf]
    configs:
      - source: redis
        target: /etc/redis.conf
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 3s
    networks: [back]

configs:
  redis:
    content: |
      requirepass ${REDIS_PASSWORD:?set it in infra/.env}
      maxmemory-policy noeviction
      save ""

networks:
  front:
  back:
    internal: true

volumes:
  certificates:
  postgres:
