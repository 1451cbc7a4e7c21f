# The image that an agent with a container runtime runs in. Add the tools that yours needs, then:
#   podman build -t biseo-agent -f Containerfile .
FROM docker.io/library/node:26-trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git socat && rm -rf /var/lib/apt/lists/*
ARG CLAUDE_CODE=2.1.361
RUN npm install --global "@anthropic-ai/claude-code@$CLAUDE_CODE" && npm cache clean --force
ENV DISABLE_AUTOUPDATER=1
