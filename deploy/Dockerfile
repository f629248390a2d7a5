# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.14-slim

COPY . /source
# The cache stays on the builder, so that an upgrade does not download PyTorch again.
RUN --mount=type=cache,target=/root/.cache/pip \
    pip install '/source[s3,research]' \
    && rm -r /source \
    && useradd --create-home --uid 1000 diptych \
    && install -d -o diptych /data /backups

USER diptych
WORKDIR /data
# The model cache is on the volume, so that the weights are downloaded once.
ENV DIPTYCH_HOME=/data HF_HOME=/data/models
EXPOSE 8000
CMD ["diptych", "serve", "--host", "0.0.0.0"]
