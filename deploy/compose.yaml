name: diptych

x-diptych: &diptych
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  init: true
  env_file: .env
  logging: {driver: local} # rotates the logs
  environment:
    DATABASE_URL: postgres://diptych:${POSTGRES_PASSWORD:?set it in .env}@postgres/diptych
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - backups:/backups
    - ${PAINTINGS:-./paintings}:/paintings:ro

x-after-web: &after-web
  <<: *diptych
  depends_on:
    web: {condition: service_healthy} # it applies the migrations
    redis: {condition: service_started}

services:
  web:
    <<: *diptych
    command: diptych serve --host 0.0.0.0 --port 8000
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz', timeout=4)"]
      interval: 5s
      start_period: 5m

  # The solo pool never forks, which torch cannot bear. For more at once, start more workers.
  quick:
    <<: *after-web
    command: celery -A workers.app worker --pool=solo --queues=quick
    cpu_shares: 335 # of the usual 1024: on a busy machine, participants come first

  heavy:
    <<: *after-web
    command: celery -A workers.app worker --pool=solo --queues=heavy
    cpu_shares: 15

  beat:
    <<: *after-web
    command: celery -A workers.app beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c shared_buffers=512MB -c work_mem=16MB -c max_connections=200
    shm_size: 256mb
    environment:
      POSTGRES_USER: diptych
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U diptych
      interval: 3s
      start_period: 5m # creating the database, or recovering it after a crash

  # It holds nothing that the database lacks, so it keeps nothing.
  redis:
    image: redis:8
    restart: unless-stopped
    command: redis-server --save ""

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DIPTYCH_PUBLIC_URL: ${DIPTYCH_PUBLIC_URL:?set it in .env}
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

networks:
  default:
    enable_ipv6: true # or Docker would pass on every IPv6 visitor under its own one address

volumes:
  data:
  backups:
  postgres:
  certificates:
