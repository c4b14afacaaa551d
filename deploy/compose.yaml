# export KAFKA_BROKERS=kafka.example.com:9092 KAFSEEK_AUTH_TOKEN="$(openssl rand -hex 24)"
# docker compose -f deploy/compose.yaml up --build
name: kafseek
services:
  kafseek:
    build: ..
    image: kafseek:dev
    command: [serve, --auth=token, --max-memory=384MiB]
    environment:
      KAFKA_BROKERS: ${KAFKA_BROKERS:?name the brokers as a container reaches them}
      KAFSEEK_AUTH_TOKEN: ${KAFSEEK_AUTH_TOKEN:?choose the token that the page will ask for}
    ports: ["127.0.0.1:8080:8080"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 512m
    cpus: 0.5
    restart: unless-stopped
