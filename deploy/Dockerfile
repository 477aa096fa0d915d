# Build it with deploy/image. The context is the distribution, controller/target/roundtrip.
# The base must bring glibc and the C.UTF-8 locale. It needs no shell.
ARG BASE=gcr.io/distroless/java-base-debian12:nonroot
FROM ${BASE}

COPY . /opt/roundtrip

ENV LC_ALL=C.UTF-8 XDG_CACHE_HOME=/tmp
USER 65532:65532
WORKDIR /
EXPOSE 8080

# Where the base has no such trust store, the JVM falls back on its own.
ENTRYPOINT ["/opt/roundtrip/libexec/java/bin/java", "@/opt/roundtrip/conf/jvm.options", \
  "-Droundtrip.tools=/opt/roundtrip/libexec", "-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts", \
  "-jar", "/opt/roundtrip/lib/roundtrip.jar"]
CMD ["run"]
