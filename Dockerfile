FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY bot bot
COPY analytics/chatvane_analytics analytics/chatvane_analytics
RUN python -m venv /opt/chatvane && /opt/chatvane/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 1000 --create-home --home-dir /data chatvane
COPY --from=build /opt/chatvane /opt/chatvane
ENV PATH=/opt/chatvane/bin:$PATH
USER chatvane
# The config, the key, the database and the downloaded embedding model all live here.
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=1m --timeout=30s --start-period=5m CMD ["chatvane", "status"]
ENTRYPOINT ["chatvane"]
CMD ["run"]
