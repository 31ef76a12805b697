FROM python:3.13-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[formats]" \
    && useradd --uid 1000 --create-home edgel \
    && install -d -o edgel /data

USER edgel
ENV EDGEL_STORE=/data/store EDGEL_CACHE_DIR=/data/cache HF_HOME=/data/cache/huggingface
CMD ["edgel", "serve", "--host", "0.0.0.0"]
