package dev.roundtrip.renderer.generated;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.roundtrip.renderer.template.ByteStrings;
import dev.roundtrip.renderer.template.RandomCall;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;

/** Checks a live result of {@code bcrypt}, {@code htpasswd} or {@code encryptAES} against the inputs of a call. */
final class SaltedHashes {
    private static final Pattern SALT_AND_HASH = Pattern.compile("[./A-Za-z0-9]{53}");
    private static final Pattern BCRYPT = Pattern.compile("(\\$2a\\$\\d\\d\\$)(" + SALT_AND_HASH + ")$");

    private static final int BLOCK = 16;

    private SaltedHashes() {}

    /**
     * The part of a call's result that differs between runs. It excludes the user name of {@code htpasswd}, and the
     * prefix {@code $2a$10$}, which charts often rewrite.
     */
    static String saltedPart(RandomCall call) {
        Matcher hash = BCRYPT.matcher(call.value());
        return hash.find() ? hash.group(2) : call.value();
    }

    static boolean fits(RandomCall call, String live) {
        List<String> inputs = call.inputs();
        Matcher hash = BCRYPT.matcher(call.value());
        if (hash.find()) {
            return SALT_AND_HASH.matcher(live).matches()
                    && OpenBSDBCrypt.checkPassword(
                            hash.group(1) + live, inputs.getLast().getBytes(ISO_8859_1));
        }
        return inputs.size() == 2 && decryptsTo(inputs.getFirst(), live, inputs.getLast());
    }

    /** Sprig uses AES-256 in CBC mode, pads the password with zeros, and puts the vector first. */
    private static boolean decryptsTo(String password, String live, String plain) {
        byte[] sealed = ByteStrings.decode(live).getBytes(ISO_8859_1);
        if (sealed.length < 2 * BLOCK) {
            return false;
        }
        try {
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    new SecretKeySpec(Arrays.copyOf(password.getBytes(ISO_8859_1), 2 * BLOCK), "AES"),
                    new IvParameterSpec(sealed, 0, BLOCK));
            return new String(cipher.doFinal(sealed, BLOCK, sealed.length - BLOCK), ISO_8859_1).equals(plain);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }
}
