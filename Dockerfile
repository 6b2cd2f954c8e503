# docker build -t harness . && docker run --rm -v "$PWD/logs:/ports/logs" harness build misc/ncnn
#
# With no privileges the container itself is the jail (the engine none). With enough it uses bubblewrap: see docs/ci.md.
ARG BASE=debian:trixie
FROM $BASE

RUN apt-get -q update \
 && DEBIAN_FRONTEND=noninteractive apt-get -qy install --no-install-recommends \
    bubblewrap ca-certificates ccache git libseccomp2 mmdebstrap patch python3-venv \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

# For instance "[cluster]", or "[shared]".
ARG EXTRAS=
COPY . /tmp/source
RUN python3 -m venv /usr/lib/ports-harness \
 && /usr/lib/ports-harness/bin/pip install --no-cache-dir "/tmp/source$EXTRAS" \
 && ln -s /usr/lib/ports-harness/bin/harness /usr/bin/harness \
 && harness init --ports /ports \
 && rm -rf /tmp/source

# HARNESS_DISPOSABLE lets the harness fall back to the engine none, where seccomp and Landlock can confine a job.
ENV HARNESS_CACHE=/cache HARNESS_DISPOSABLE=1
# That engine puts the programs of ports in /usr/local, and root must not run those.
ENV PATH=/usr/sbin:/usr/bin:/sbin:/bin
# On the container's own overlay, each of bubblewrap's roots would be a whole copy.
VOLUME /cache
WORKDIR /ports
ENTRYPOINT ["harness"]
CMD ["--help"]
