package dev.roundtrip.e2e.kubeconfig;

import dev.roundtrip.e2e.process.Command;
import java.nio.file.Path;

/** Makes certificates with openssl. Each NAME.crt is for the common name NAME. */
final class Keys {
    private Keys() {}

    static void writeTo(Path folder) {
        Command.of("sh", "-ec", """
                        issue() { name=$1 by=$2; shift 2
                          openssl req -x509 -config /dev/null -nodes -days 2 -subj "/CN=$name" -keyout "$name.key" \\
                            -out "$name.crt" ${by:+-CA $by.crt -CAkey $by.key} -newkey "$@"; }
                        ec="ec -pkeyopt ec_paramgen_curve:P-256" authority="-addext basicConstraints=critical,CA:true"
                        issue ca "" $ec $authority
                        issue other-ca "" $ec $authority
                        issue middle ca $ec $authority
                        issue server ca $ec -addext subjectAltName=IP:127.0.0.1,DNS:api.example
                        issue rsa ca rsa:2048
                        issue ec ca $ec
                        issue p521 ca ec -pkeyopt ec_paramgen_curve:P-521
                        issue ed ca ed25519
                        issue leaf middle $ec
                        cat leaf.crt middle.crt >chain.crt
                        (echo "# Both"; cat other-ca.crt ca.crt) >bundle.crt
                        openssl rsa -in rsa.key -traditional -out rsa-pkcs1.key
                        openssl ec -in p521.key -out p521-sec1.key
                        (openssl ecparam -name P-256; openssl ec -in ec.key) >ec-sec1.key
                        cat ec.key ec.crt | sed 's/$/\\r/' >ec-both.pem
                        openssl pkey -in ec.key -aes128 -passout pass:loopback -out locked.key
                        openssl pkcs12 -export -in server.crt -inkey server.key -passout pass:loopback -iter 1 -out server.p12
                        """).in(folder).run();
    }
}
