package dev.roundtrip.controller.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/** One field of a form, decoded as it is read. Decoding through strings would copy a body of 25 MiB four times. */
@SuppressWarnings("InputStreamSlowMultibyteRead") // Decoding goes byte by byte in any case.
final class FormField extends InputStream {
    private final byte[] form;
    private int at;

    private FormField(byte[] form, int at) {
        this.form = form;
        this.at = at;
    }

    static Optional<InputStream> find(byte[] form, String name) {
        byte[] start = (name + "=").getBytes(US_ASCII);
        for (int i = 0; i + start.length <= form.length; i++) {
            if ((i == 0 || form[i - 1] == '&') && Arrays.equals(form, i, i + start.length, start, 0, start.length)) {
                return Optional.of(new FormField(form, i + start.length));
            }
        }
        return Optional.empty();
    }

    /** @throws IllegalArgumentException at a malformed escape */
    @Override
    public int read() {
        if (at == form.length || form[at] == '&') {
            return -1;
        }
        int next = form[at++] & 0xff;
        if (next != '%') {
            return next == '+' ? ' ' : next;
        }
        if (at + 2 > form.length) {
            throw new IllegalArgumentException("The form ends inside an escape.");
        }
        at += 2;
        return HexFormat.fromHexDigit(form[at - 2]) << 4 | HexFormat.fromHexDigit(form[at - 1]);
    }
}
