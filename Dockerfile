FROM node:20-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && rm -r .next/cache

FROM node:20-bookworm-slim
ARG PULUMI_VERSION=3.125.0
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl \
  && curl -fsSL https://get.pulumi.com | sh -s -- --version "$PULUMI_VERSION" --install-root /opt/pulumi --no-edit-path \
  && rm -rf /var/lib/apt/lists/* && install -d -o node /data
COPY --from=build --chown=node /source /opt/slipway
RUN ln -s /opt/slipway/dist/cli.js /usr/local/bin/slipway
ENV HOST=0.0.0.0 SLIPWAY_DATA_DIR=/data SLIPWAY_PULUMI_PATH=/opt/pulumi/bin/pulumi
USER node
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["slipway"]
CMD ["serve"]
