# The app, a Dask scheduler and its workers, with TLS between them. See deployment.md.
name: scalewright

x-scalewright: &scalewright
  build: ..
  restart: unless-stopped
  init: true
  environment: &tls
    DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
    DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /run/secrets/certificate
    DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /run/secrets/certificate
    DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY: /run/secrets/key
    DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /run/secrets/certificate
    DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__KEY: /run/secrets/key
    DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /run/secrets/certificate
    DASK_DISTRIBUTED__COMM__TLS__WORKER__KEY: /run/secrets/key
  secrets: [certificate, key]

services:
  app:
    <<: *scalewright
    environment:
      <<: *tls
      SCALEWRIGHT_SCHEDULER: tls://scheduler:8786
    ports: ["127.0.0.1:8050:8050"]
    volumes: ["data:/data"]

  scheduler:
    <<: *scalewright
    command: >-
      dask scheduler --protocol tls --port 8786 --preload core.runs.tls
      --no-dashboard --dashboard-address 127.0.0.1:0
    healthcheck: { disable: true }

  worker:
    <<: *scalewright
    command: >-
      dask worker tls://scheduler:8786 --nthreads 1 --memory-limit 0 --preload core.runs.tls
      --no-dashboard --dashboard-address 127.0.0.1:0
    healthcheck: { disable: true }
    environment:
      <<: *tls
      MALLOC_TRIM_THRESHOLD_: "67108864"
      MALLOC_MMAP_THRESHOLD_: "33554432"
    # Shared, so that only one worker compiles the kernels.
    volumes: ["kernels:/data"]
    deploy: { replicas: 3 }

secrets:
  certificate: { file: ./tls/certificate.pem }
  key: { file: ./tls/key.pem }

volumes:
  data:
  kernels:
