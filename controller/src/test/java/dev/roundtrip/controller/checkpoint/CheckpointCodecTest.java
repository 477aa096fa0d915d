package dev.roundtrip.controller.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Clusters hold records like the sample, so it is never edited: a change that cannot read it needs a new format. */
class CheckpointCodecTest {
    @Test
    void aRecordOfFormatOneOpens() throws IOException {
        CheckpointCodec.Chunk chunk = CheckpointCodec.decode(sample());

        assertThat(chunk.head().revision()).isEqualTo("0123456789abcdef0123456789abcdef01234567");
        assertThat(chunk.head().secrets()).containsExactly("example-value");
        assertThat(chunk.head().hooks().runs().get("migrate").state()).isEqualTo(HookLog.State.SUCCEEDED);
        assertThat(chunk.head().hooks().onDelete()).hasSize(1);
        assertThat(chunk.objects())
                .extracting(
                        object -> object.key().toString(),
                        ObjectCheckpoint::appliedUid,
                        ObjectCheckpoint::standing,
                        object -> object.pending() != null)
                .containsExactly(
                        tuple("Deployment shop/web", "uid-1", ObjectCheckpoint.Standing.DECLARED, false),
                        tuple("Namespace old", "uid-2", ObjectCheckpoint.Standing.RETIRED, false),
                        tuple("ConfigMap shop/settings", "", ObjectCheckpoint.Standing.DECLARED, true));
        ObjectState web = chunk.objects().getFirst().state();
        assertThat(web.kept())
                .extracting(KeptField::manager, kept -> kept.gitValue().toString(), KeptField::conflict)
                .containsExactly(tuple("notary", "", false), tuple("tuner", "2", true));
        assertThat(web.expected().at("/spec/replicas").intValue()).isEqualTo(5);
        assertThat(web.expected().at("/spec/template/spec/containers/0/image").stringValue())
                .isEqualTo("shop:1");
    }

    @Test
    void whatIsWrittenIsReadBack() throws IOException {
        CheckpointCodec.Chunk first = CheckpointCodec.decode(sample());
        CheckpointCodec.Chunk later = new CheckpointCodec.Chunk(null, first.objects());

        assertThat(CheckpointCodec.decode(CheckpointCodec.encode(first))).isEqualTo(first);
        assertThat(CheckpointCodec.decode(CheckpointCodec.encode(later))).isEqualTo(later);
    }

    @Test
    void aRecordCutShortAnywhereIsRefused() throws IOException {
        byte[] whole = sample();

        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> CheckpointCodec.decode(cut)).isInstanceOf(IOException.class);
        }
    }

    private static byte[] sample() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            Files.copy(Path.of("src/test/resources/checkpoint/format-1.json"), gzip);
        }
        return bytes.toByteArray();
    }
}
