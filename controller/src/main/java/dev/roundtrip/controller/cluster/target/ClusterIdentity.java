package dev.roundtrip.controller.cluster.target;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.Namespaces;
import dev.roundtrip.renderer.manifest.Json;
import java.security.SecureRandom;
import java.util.Base64;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import tools.jackson.databind.node.ObjectNode;

/** The cluster's UID, and the key of the digests that replace its secrets. */
public final class ClusterIdentity {

    private static final String KEY_SECRET = "roundtrip-digest-key";

    private final String uid;
    private final byte[] key;

    private ClusterIdentity(String uid, byte[] key) {
        this.uid = uid;
        this.key = key;
    }

    /** Reads both. On the first start, it creates the key and its namespace. */
    public static ClusterIdentity establish(ApiServer api, String namespace) {
        String uid = Json.text(api.get(ApiResource.NAMESPACES.path("", "kube-system")), "metadata", "uid");
        String path = ApiResource.SECRETS.path(namespace, KEY_SECRET);
        if (api.find(path).isEmpty()) {
            Namespaces.ensure(api, namespace);
            ObjectNode secret = Json.object().put("immutable", true);
            secret.putObject("metadata").put("name", KEY_SECRET);
            secret.putObject("data").put("key", Base64.getEncoder().encodeToString(randomKey()));
            Namespaces.createIfAbsent(api, ApiResource.SECRETS.path(namespace), secret);
        }
        return new ClusterIdentity(uid, Base64.getDecoder().decode(Json.text(api.get(path), "data", "key")));
    }

    /** A key for digests that are never compared with stored ones. */
    public static byte[] randomKey() {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        return key;
    }

    public String uid() {
        return uid;
    }

    /** The key of the GitSyncs that act as the controller. */
    public byte[] digestKey() {
        return key.clone();
    }

    /** A tenant's own key. With a shared key, a tenant could have guesses digested and compare them with another's. */
    public byte[] digestKeyOf(String sync) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_512, key).hmac("key of " + sync);
    }
}
