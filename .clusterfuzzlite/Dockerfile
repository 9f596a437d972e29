FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    cmake libdlpack-dev libfp16-dev libprotobuf-c-dev ninja-build protobuf-c-compiler zip
COPY . $SRC/rankle
WORKDIR $SRC/rankle
COPY .clusterfuzzlite/build.sh $SRC/build.sh
