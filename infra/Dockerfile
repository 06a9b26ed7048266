# The server and the console. Build it from the repository's root: docker build -f infra/Dockerfile -t farhand .
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /source
COPY . .
RUN node scripts/prepare-checkout.js

# The bundle is plain JavaScript. Only a runner and the embedded Postgres need node_modules, so there is none.
FROM node:24-alpine
WORKDIR /opt/farhand
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/bin bin
COPY --from=build /source/apps/cli/dist apps/cli/dist
COPY --from=build /source/infra/ready.js ./
RUN ln -s /opt/farhand/bin/farhand.js /usr/local/bin/farhand
ENV NODE_ENV=production FARHAND_HOST=0.0.0.0 FARHAND_PORT=4780
# The base image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 4780
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["node", "ready.js"]
CMD ["farhand", "server"]
