package dev.roundtrip.controller.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.roundtrip.controller.plan.Kept;
import dev.roundtrip.controller.plan.ObjectState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Clusters hold records like the sample, so it is never edited: a change that cannot read it needs a new format. */
class RecordCodecTest {
    @Test
    void aRecordOfFormatOneOpens() throws IOException {
        RecordCodec.Chunk chunk = RecordCodec.decode(sample());

        assertThat(chunk.head().revision()).isEqualTo("0123456789abcdef0123456789abcdef01234567");
        assertThat(chunk.head().secrets()).containsExactly("example-value");
        assertThat(chunk.head().hooks().runs().get("migrate").state()).isEqualTo(HookLog.State.SUCCEEDED);
        assertThat(chunk.head().hooks().onDelete()).hasSize(1);
        assertThat(chunk.objects())
                .extracting(
                        object -> object.key().toString(),
                        Remembered::appliedUid,
                        Remembered::standing,
                        object -> object.pending() != null)
                .containsExactly(
                        tuple("Deployment shop/web", "uid-1", Remembered.Standing.DECLARED, false),
                        tuple("Namespace old", "uid-2", Remembered.Standing.RETIRED, false),
                        tuple("ConfigMap shop/settings", "", Remembered.Standing.DECLARED, true));
        ObjectState web = chunk.objects().getFirst().state();
        assertThat(web.kept())
                .extracting(Kept::manager, kept -> kept.gitValue().toString(), Kept::conflict)
                .containsExactly(tuple("notary", "", false), tuple("tuner", "2", true));
        assertThat(web.expected().at("/spec/replicas").intValue()).isEqualTo(5);
        assertThat(web.expected().at("/spec/template/spec/containers/0/image").stringValue())
                .isEqualTo("shop:1");
    }

    @Test
    void whatIsWrittenIsReadBack() throws IOException {
        RecordCodec.Chunk first = RecordCodec.decode(sample());
        RecordCodec.Chunk later = new RecordCodec.Chunk(null, first.objects());

        assertThat(RecordCodec.decode(RecordCodec.encode(first))).isEqualTo(first);
        assertThat(RecordCodec.decode(RecordCodec.encode(later))).isEqualTo(later);
    }

    @Test
    void aRecordCutShortAnywhereIsRefused() throws IOException {
        byte[] whole = sample();

        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> RecordCodec.decode(cut)).isInstanceOf(IOException.class);
        }
    }

    private static byte[] sample() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            Files.copy(Path.of("src/test/resources/record/format-1.json"), gzip);
        }
        return bytes.toByteArray();
    }
}
