# From the top of the checkout: docker build -f docker/Dockerfile -t lessmore .
# The base must have glibc: the bundled Java runtime has no build for Alpine.
FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/lessmore && /opt/lessmore/bin/pip install --no-cache-dir /source

FROM python:3.15-slim
COPY --from=build /opt/lessmore /opt/lessmore
ENV PATH=/opt/lessmore/bin:$PATH LESSMORE_HOME=/var/cache/lessmore
RUN useradd --uid 10001 --create-home lessmore && install -d -o lessmore -m 700 "$LESSMORE_HOME"
USER 10001
RUN lessmore-mcp --setup && lessmore-mcp --doctor
EXPOSE 8765
ENTRYPOINT ["lessmore-mcp"]
CMD ["/code"]
