package dev.roundtrip.renderer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.References.Role;
import dev.roundtrip.renderer.compare.Words;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decrypts the files of one Kustomize build, and tells whether their secrets may have left the Secrets that hold them. */
final class BuildSecrets {
    /** The fields of a kustomization that can copy a value from one object to another. */
    private static final List<String> COPYING = List.of("replacements", "vars", "transformers");

    /** A JSON patch can copy or move a value within an object. */
    private static final Pattern COPYING_PATCH = Pattern.compile("\\bop\\W{1,8}(?:copy|move)\\b");

    private final Sops sops;
    private final Rendering given;
    private final KustomizeOptions options;
    private final boolean givesStandIns;
    private final Set<String> secrets = new HashSet<>();
    private final List<String> notices = new ArrayList<>();
    private final List<byte[]> committedFiles = new ArrayList<>();
    private boolean hasSecrets;
    private boolean outsideSecrets;
    private boolean copies;

    /** @param given the objects that are already rendered, if the build is an overlay on them */
    BuildSecrets(Sops sops, Rendering given, KustomizeOptions options) {
        this(sops, given, options, false);
    }

    private BuildSecrets(Sops sops, Rendering given, KustomizeOptions options, boolean givesStandIns) {
        this.sops = sops;
        this.given = given;
        this.options = options;
        this.givesStandIns = givesStandIns;
        this.hasSecrets = !given.secrets().isEmpty() || !given.derived().isEmpty();
        this.copies = options.patches().stream()
                .anyMatch(patch ->
                        COPYING_PATCH.matcher(Json.text(patch, "patch")).find());
    }

    /** For the second build, whose files hold other secret values. */
    BuildSecrets standIns() {
        return new BuildSecrets(sops, given, options, true);
    }

    boolean givesStandIns() {
        return givesStandIns;
    }

    /** @param field the field of the kustomization that names the file */
    byte[] open(String file, byte[] committed, String field, Role role) throws IOException, RenderException {
        Plaintext plaintext = sops.open(file, committed);
        if (givesStandIns) {
            return plaintext.standIn();
        }
        secrets.addAll(plaintext.secrets());
        notices.addAll(plaintext.notices());
        if (plaintext.wasEncrypted()) {
            hasSecrets = true;
            outsideSecrets |=
                    !field.startsWith("secretGenerator") && (role == Role.DATA || !plaintext.holdsOnlySecrets());
        }
        if (hasSecrets || sops.decryption().hasKeys()) {
            committedFiles.add(committed);
            copies |= role == Role.PATCH
                    && COPYING_PATCH.matcher(new String(committed, UTF_8)).find();
        }
        return plaintext.bytes();
    }

    /** Takes note of a kustomization that is part of the build. */
    void note(JsonNode kustomization) {
        copies |= COPYING.stream()
                        .anyMatch(field ->
                                !References.spellings(kustomization, field).isEmpty())
                || COPYING_PATCH.matcher(Json.print(kustomization)).find();
    }

    boolean mayHaveSpread() {
        return outsideSecrets || (hasSecrets && copies);
    }

    /** The words of the build's inputs, apart from the secret ones. */
    Words spelled() {
        Stream<String> objects = StandInSecrets.of(given).objects().stream()
                .map(object -> new String(object.manifest().json(), UTF_8));
        Stream<String> files = committedFiles.stream().map(bytes -> new String(Utf8.of(bytes), UTF_8));
        Stream<String> spec = Stream.concat(options.patches().stream(), options.images().stream())
                .flatMap(SecretValues::leaves);
        // A generator writes these without any file naming them.
        Stream<String> generated =
                Stream.of("apiVersion v1 kind ConfigMap Secret metadata name data binaryData type Opaque");
        return new Words(Stream.of(objects, files, spec, generated).flatMap(texts -> texts));
    }

    Rendering addTo(Rendering rendering) {
        return rendering.adding(notices, secrets);
    }
}
