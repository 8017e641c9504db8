# The production shape. It has no default secrets: docs/configuration.md shows how to make them.
services:
  anteroom:
    build: .
    restart: unless-stopped
    ports:
      - '${ANTEROOM_LISTEN:-127.0.0.1:3000}:3000'
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: 3000
      ADMIN_KEY: ${ADMIN_KEY:?set ADMIN_KEY in .env}
      MASTER_KEY: ${MASTER_KEY:?set MASTER_KEY in .env}
      DATABASE_URL: postgres://anteroom:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/anteroom
      REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis
      PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:3000}
      # The network below: other containers, and its gateway, which is the host.
      TRUST_PROXY: ${TRUST_PROXY:-${ANTEROOM_SUBNET:-172.29.83.0/24}}
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: anteroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that initialises a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, anteroom]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command:
      - --appendonly
      - 'yes'
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep PONG]
      interval: 5s
      retries: 12

networks:
  default:
    ipam:
      config:
        - subnet: ${ANTEROOM_SUBNET:-172.29.83.0/24}

volumes:
  postgres:
  redis:
