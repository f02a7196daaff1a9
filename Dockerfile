FROM python:3.11-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends build-essential
RUN python -m venv /opt/antiphon
ENV PATH=/opt/antiphon/bin:$PATH
COPY . /source
RUN grep == /source/requirements.txt > /pins.txt
# Not tuned to the building machine's processor, so that the image runs on others.
RUN CMAKE_ARGS="-DLLAVA_BUILD=OFF -DGGML_NATIVE=OFF" \
    pip install --no-cache-dir --constraint /pins.txt '/source[postgres]'

FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home antiphon && install -d -o antiphon /data /models
COPY --from=build /opt/antiphon /opt/antiphon
USER antiphon
ENV PATH=/opt/antiphon/bin:$PATH \
    ANTIPHON_HOST=0.0.0.0 \
    ANTIPHON_DATA_DIR=/data \
    ANTIPHON_CACHE_DIR=/models/converted \
    ANTIPHON_LOG_FORMAT=json \
    HF_HOME=/models/hub
VOLUME /data /models
EXPOSE 8000
HEALTHCHECK --start-period=15m --interval=10s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready')"]
CMD ["antiphon", "serve"]
