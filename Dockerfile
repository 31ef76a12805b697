FROM python:3.13-slim

COPY . /source
# The formats extra adds HEIC and JPEG XL. It puts GPL code into the image: the x265 that
# pillow-heif bundles, and the JPEG XL plugin. Without "[formats]" the decoders are LGPL at most.
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[formats]" \
    && useradd --uid 1000 --create-home edgel \
    && install -d -o edgel /data

USER edgel
ENV EDGEL_STORE=/data/store EDGEL_CACHE_DIR=/data/cache HF_HOME=/data/cache/huggingface
CMD ["edgel", "serve", "--host", "0.0.0.0"]
