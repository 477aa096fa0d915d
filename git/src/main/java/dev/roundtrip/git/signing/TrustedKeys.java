package dev.roundtrip.git.signing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.git.GitException;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.jgit.lib.Repository;
import org.jspecify.annotations.Nullable;

/** The public keys whose signatures are trusted, from all values of a Secret. They are parsed on first use. */
public final class TrustedKeys {
    private static final Pattern PGP_BLOCK = Pattern.compile(
            "(?s)-----BEGIN PGP PUBLIC KEY BLOCK-----(?:(?!-----).)*+-----END PGP PUBLIC KEY BLOCK-----");

    /** A line of a {@code .pub} file, or of {@code allowed_signers} without options that restrict the key. */
    private static final Pattern SSH_LINE = Pattern.compile("(?:(?!cert-authority)[^\\s=]+\\s+)?"
            + "(?:namespaces=\"(?:[^\"!]*,)?git(?:,[^\"!]*)?\"\\s+)?"
            + "(?:ssh-ed25519|ssh-rsa|ecdsa-sha2-\\w+|sk-\\S+)\\s+(?<key>AAAA(?:[A-Za-z0-9+/]{4})*+"
            + "(?:[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{2}==)?)(?:\\s.*)?");

    private final Map<String, String> values = new TreeMap<>();
    private final Set<String> sshFingerprints = new HashSet<>();
    private final PgpKeys pgp = new PgpKeys();
    private boolean parsed;

    private TrustedKeys(Map<String, byte[]> data) {
        data.forEach((key, value) -> values.put(key, new String(value, ISO_8859_1)));
    }

    public static TrustedKeys fromSecret(Map<String, byte[]> data) {
        return new TrustedKeys(data);
    }

    /** @throws GitException if the Secret is empty, or holds anything but public keys */
    public synchronized void requireKeys() throws GitException {
        if (values.isEmpty()) {
            throw new GitException("The Secret of source.verify is empty. Add the signers' PGP or SSH public keys.");
        }
        if (parsed) {
            return;
        }
        for (Map.Entry<String, String> entry : values.entrySet()) {
            if (!add(entry.getValue())) {
                throw new GitException("The key " + entry.getKey() + " in the Secret of source.verify holds something"
                        + " other than public keys. Store the output of gpg --export --armor, or SSH keys as in a"
                        + " .pub file, one a line and without options.");
            }
        }
        parsed = true;
    }

    private boolean add(String value) {
        if (value.contains("-----BEGIN PGP PUBLIC")) {
            List<String> blocks =
                    PGP_BLOCK.matcher(value).results().map(MatchResult::group).toList();
            return !blocks.isEmpty() && blocks.stream().allMatch(block -> pgp.add(block.getBytes(ISO_8859_1)));
        }
        // The first byte of a binary key has its top bit set.
        if (!value.isEmpty() && value.charAt(0) >= 0x80) {
            return pgp.add(value.getBytes(ISO_8859_1));
        }
        Stream<String> lines = value.lines().map(String::strip);
        return !value.isBlank() && lines.allMatch(line -> line.isEmpty() || line.startsWith("#") || addSsh(line));
    }

    private boolean addSsh(String line) {
        Matcher key = SSH_LINE.matcher(line);
        if (key.matches()) {
            byte[] digest = DigestUtils.sha256(Base64.getDecoder().decode(key.group("key")));
            sshFingerprints.add("SHA256:" + Base64.getEncoder().withoutPadding().encodeToString(digest));
        }
        return key.matches();
    }

    /**
     * Empty if the signature is trusted. Otherwise the problem, worded to follow the name of the commit or tag. Call
     * {@link #requireKeys} first.
     */
    public synchronized Optional<String> findProblem(Repository repository, Optional<SignedObject> signed) {
        if (signed.isEmpty()) {
            return Optional.of("is not signed");
        }
        if (signed.get().armor().startsWith("-----BEGIN SSH SIGNATURE-----")) {
            return SshSignatures.findProblem(repository, signed.get(), sshFingerprints);
        }
        return signed.get().armor().startsWith("-----BEGIN PGP ")
                ? pgp.findProblem(signed.get())
                : Optional.of("has a signature that is neither PGP nor SSH");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TrustedKeys that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }
}
