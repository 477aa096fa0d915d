package dev.roundtrip.renderer.kustomize;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.compare.PublicWords;
import dev.roundtrip.renderer.kustomize.FileReferences.Role;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.TextFiles;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.SecretValues;
import dev.roundtrip.renderer.sops.DecoySecrets;
import dev.roundtrip.renderer.sops.Plaintext;
import dev.roundtrip.renderer.sops.Sops;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decrypts the files of one Kustomize build, and detects whether their secrets may be copied out of Secrets. */
public final class BuildSecrets {
    /** The fields of a kustomization that can copy a value from one object to another. */
    private static final List<String> COPYING = List.of("replacements", "vars", "transformers");

    /** A JSON patch can copy or move a value within an object. */
    private static final Pattern COPYING_PATCH = Pattern.compile("\\bop\\W{1,8}(?:copy|move)\\b");

    private final Sops sops;
    private final RenderResult given;
    private final KustomizeOptions options;
    private final boolean usesDecoys;
    private final Set<String> secrets = new HashSet<>();
    private final List<String> notices = new ArrayList<>();
    private final List<byte[]> committedFiles = new ArrayList<>();
    private boolean hasSecrets;
    private boolean outsideSecrets;
    private boolean copies;

    /** @param given the objects that are already rendered, if the build is an overlay on them */
    public BuildSecrets(Sops sops, RenderResult given, KustomizeOptions options, boolean usesDecoys) {
        this.sops = sops;
        this.given = given;
        this.options = options;
        this.usesDecoys = usesDecoys;
        this.hasSecrets = !given.secrets().isEmpty() || !given.derived().isEmpty();
        this.copies = options.patches().stream()
                .anyMatch(patch ->
                        COPYING_PATCH.matcher(Json.text(patch, "patch")).find());
    }

    /** The same for the second build, in which the files hold decoys. */
    BuildSecrets withDecoys() {
        return new BuildSecrets(sops, given, options, true);
    }

    boolean usesDecoys() {
        return usesDecoys;
    }

    /** @param field the field of the kustomization that names the file */
    public byte[] open(String file, byte[] committed, String field, Role role) throws IOException, RenderException {
        Plaintext plaintext = sops.open(file, committed);
        if (usesDecoys) {
            return plaintext.decoy();
        }
        secrets.addAll(plaintext.secrets());
        notices.addAll(plaintext.notices());
        if (plaintext.wasEncrypted()) {
            hasSecrets = true;
            outsideSecrets |=
                    !field.startsWith("secretGenerator") && (role == Role.DATA || !plaintext.holdsOnlySecrets());
        }
        if (mayExist()) {
            committedFiles.add(committed);
            copies |= role == Role.PATCH
                    && COPYING_PATCH.matcher(new String(committed, UTF_8)).find();
        }
        return plaintext.bytes();
    }

    public void note(JsonNode kustomization) {
        copies |= COPYING.stream()
                        .anyMatch(field ->
                                !FileReferences.namesOf(kustomization, field).isEmpty())
                || COPYING_PATCH.matcher(Json.print(kustomization)).find();
    }

    /** Whether the build has secrets, or the keys to decrypt some. */
    boolean mayExist() {
        return hasSecrets || sops.decryption().hasKeys();
    }

    public boolean mayHaveSpread() {
        return outsideSecrets || (hasSecrets && copies);
    }

    /** The words of the build's inputs, apart from the secret ones. */
    PublicWords publicWords() {
        Stream<String> objects = DecoySecrets.of(given).objects().stream()
                .map(object -> new String(object.manifest().json(), UTF_8));
        Stream<String> files = committedFiles.stream().map(TextFiles::decode);
        Stream<String> spec = Stream.concat(options.patches().stream(), options.images().stream())
                .flatMap(SecretValues::scalars);
        // A generator writes these without any file naming them.
        Stream<String> generated =
                Stream.of("apiVersion v1 kind ConfigMap Secret metadata name data binaryData type Opaque");
        return new PublicWords(Stream.of(objects, files, spec, generated).flatMap(texts -> texts));
    }

    RenderResult addTo(RenderResult rendering) {
        return rendering.withAdded(notices, secrets);
    }
}
