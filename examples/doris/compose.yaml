# One frontend and one backend, for a trial on a Linux host, which can reach these addresses.
# First: sysctl -w vm.max_map_count=2000000. The account root starts without a password.
services:
  frontend:
    image: apache/doris:fe-4.0.8
    environment: {FE_SERVERS: "fe1:172.20.80.2:9010", FE_ID: "1"}
    volumes: ["meta:/opt/apache-doris/fe/doris-meta"]
    networks: {doris: {ipv4_address: 172.20.80.2}}
  backend:
    image: apache/doris:be-4.0.8
    depends_on: [frontend]
    environment: {FE_SERVERS: "fe1:172.20.80.2:9010", BE_ADDR: "172.20.80.3:9050"}
    volumes: ["storage:/opt/apache-doris/be/storage"]
    networks: {doris: {ipv4_address: 172.20.80.3}}
networks:
  doris:
    ipam: {config: [{subnet: 172.20.80.0/24}]}
volumes: {meta: {}, storage: {}}
