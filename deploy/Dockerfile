# Build it with deploy/image. The context is the distribution, controller/target/roundtrip.
# The base must bring glibc and the C.UTF-8 locale. It needs no shell.
ARG BASE=gcr.io/distroless/java-base-debian13:nonroot
FROM ${BASE}

# COPY keeps the jars' modification times, by which a JVM from 25.0.4 on tells that lib/roundtrip.aot fits.
COPY . /opt/roundtrip

ENV LC_ALL=C.UTF-8 XDG_CACHE_HOME=/tmp
USER 65532:65532
WORKDIR /
EXPOSE 8080

# The JVM starts without the cache if that is missing, and falls back on its own trust store likewise.
ENTRYPOINT ["/opt/roundtrip/libexec/java/bin/java", "@/opt/roundtrip/conf/jvm.options", \
  "-Droundtrip.tools=/opt/roundtrip/libexec", "-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts", \
  "-XX:AOTCache=/opt/roundtrip/lib/roundtrip.aot", "-jar", "/opt/roundtrip/lib/roundtrip.jar"]
CMD ["run"]
