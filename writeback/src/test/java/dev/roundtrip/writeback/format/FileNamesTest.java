package dev.roundtrip.writeback.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class FileNamesTest {
    private static final Pattern UNPORTABLE = Pattern.compile(
            "(?i)[<>:\"\\\\|?*\\p{Cntrl}]|[. ]$|^$|^(\\.git|git~1|con|prn|aux|nul|com\\d|lpt\\d) *(\\.|$)");

    public static void assertPortable(String path) {
        assertThat(path.split("/", -1))
                .noneMatch(UNPORTABLE.asPredicate())
                .allMatch(part -> part.getBytes(UTF_8).length <= 255);
    }

    public static String folded(String path) {
        return Normalizer.normalize(path, Normalizer.Form.NFD).toLowerCase(Locale.ROOT);
    }

    @ParameterizedTest
    @CsvSource({
        "apps, Deployment, shop, web, shop/deployment.apps/web",
        "'', Namespace, '', nul, _cluster/namespace/%6Eul",
        "'', ConfigMap, nul, kube-root-ca.crt, %6Eul/configmap/kube-root-ca.crt",
        "a.io, Role, _cluster, system:Reader, %5Fcluster/role.a.io/system%3A%52eader",
        "a.io, Aux, shop, .., shop/%61ux.a.io/%2E%2E"
    })
    void namesAreEscapedOnlyWhereNeeded(String group, String kind, String namespace, String name, String stem) {
        assertThat(FileNames.stem(new ObjectKey(group, kind, namespace, name))).isEqualTo(stem);
    }

    @Provide
    Arbitrary<List<String>> names() {
        Arbitrary<String> pieces = Arbitraries.of(
                "a",
                "A",
                ".",
                " ",
                "%",
                "%41",
                "/",
                "\\",
                ":",
                "_",
                "~",
                "\n",
                "aux",
                "com1",
                "git",
                "\u00e9",
                "e\u0301",
                "\ud83d\ude00",
                "a".repeat(119));
        return pieces.list()
                .ofMaxSize(4)
                .map(parts -> String.join("", parts))
                .list()
                .uniqueElements()
                .ofSize(30);
    }

    @Property(seed = "1", tries = 40)
    void differentNamesGiveDifferentPortablePaths(@ForAll("names") List<String> names) {
        assertThat(names).map(name -> folded(FileNames.escape(name))).doesNotHaveDuplicates();
        for (String name : names) {
            String path = FileNames.folder(name, name, name) + "/"
                    + FileNames.status(new ObjectKey(name, "Secret", name, name));
            assertPortable(path);
            assertThat(path.split("/", -1)).hasSize(7);
        }
    }
}
