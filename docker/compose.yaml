# CODE=/path/to/project LESSMORE_TOKEN=... docker compose -f docker/compose.yaml up
name: lessmore

services:
  server:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: ["--http", "--host", "0.0.0.0", "/code"]
    environment:
      LESSMORE_TOKEN: ${LESSMORE_TOKEN:?set it to a bearer token of at least 16 characters}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - type: bind
        source: ${CODE:?set it to the absolute path of the directory to serve}
        target: /code
        read_only: true
      # A new volume starts as a copy of the image's cache, toolchain included.
      - cache:/var/cache/lessmore
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

volumes:
  cache:
