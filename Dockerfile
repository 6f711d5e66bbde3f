FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags='-s -w' -o /out/flash . && mkdir /out/workspace

# DuckDB needs glibc and the C++ runtime, which this image has and little else.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /out/flash /usr/local/bin/flash
COPY --from=build --chown=nonroot:nonroot /out/workspace /workspace
ENV FLASH_WORKSPACE=/workspace
VOLUME /workspace
EXPOSE 8750
ENTRYPOINT ["flash"]
CMD ["serve", "--listen", "0.0.0.0:8750"]
