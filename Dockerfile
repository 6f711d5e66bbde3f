FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags='-s -w' -o /out/flash . && mkdir /out/workspace

# DuckDB needs glibc and the C++ runtime, which this image has.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/flash /usr/local/bin/flash
COPY --from=build --chown=65532:65532 /out/workspace /workspace
USER 65532:65532
ENV FLASH_WORKSPACE=/workspace
VOLUME /workspace
EXPOSE 8750
ENTRYPOINT ["flash"]
CMD ["serve", "--listen", "0.0.0.0:8750"]
