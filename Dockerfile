# The server, or any other command, on the store in /data. See docs/install.md.

FROM docker.io/library/rust:1-bookworm AS build
WORKDIR /source
COPY . .
# Where a release is tagged, for `stepwatch init`.
ARG STEPWATCH_REPOSITORY
RUN cargo install --locked --path crates/stepwatch --root /installed

FROM docker.io/library/debian:bookworm-slim
# Debian drops a version when it mends it, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 stepwatch \
    && useradd --uid 10001 --gid 10001 --create-home stepwatch \
    && install --directory --owner 10001 --group 10001 /data
COPY --from=build /installed/bin/stepwatch /usr/local/bin/
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/stepwatch/

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 7070
# Process 1 ignores the signals that it does not handle, so Ctrl-C would not end most commands.
ENTRYPOINT ["tini", "--", "stepwatch"]
# A published port does not reach loopback. The server listens beyond it only once the store has a token.
CMD ["serve", "--listen", "0.0.0.0:7070"]
