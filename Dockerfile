# The HTTP server. See docs/install.md.
FROM python:3.13-slim AS build
WORKDIR /project
COPY pyproject.toml README.md LICENSE-APACHE LICENSE-MIT ./
COPY src src
RUN python -m venv /opt/oxml && /opt/oxml/bin/pip install --no-cache-dir .

FROM python:3.13-slim
COPY --from=build /opt/oxml /opt/oxml
ENV PATH="/opt/oxml/bin:$PATH"
# The server refuses to start while this is empty, so a container is never open by oversight.
# hadolint ignore=DL3064
ENV OXML_MCP_TOKEN=""
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["oxml-mcp", "--transport", "streamable-http", "--host", "0.0.0.0"]
