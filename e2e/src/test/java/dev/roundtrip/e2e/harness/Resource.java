package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.fixtures.Values;
import tools.jackson.databind.JsonNode;

/** One object in the cluster, which may not exist. Every method makes a new request to the API server. */
public record Resource(Environment env, Kind kind, String namespace, String name) {

    /** The object, or a missing node. */
    public JsonNode get() {
        return env.api().get(path());
    }

    public boolean exists() {
        return !get().isMissingNode();
    }

    /** The value at a field path, as {@link Values#at} gives it. The object must exist. */
    public String at(String fieldPath) {
        JsonNode object = get();
        assertThat(object.isMissingNode())
                .withFailMessage("%s does not exist", this)
                .isFalse();
        return Values.at(object, fieldPath);
    }

    public String uid() {
        return at(".metadata.uid");
    }

    public void await(String fieldPath, Object value) {
        eventually(() -> assertThat(at(fieldPath)).as("%s %s", this, fieldPath).isEqualTo(value.toString()));
    }

    public void awaitGone() {
        eventually(() ->
                assertThat(exists()).withFailMessage("%s still exists", this).isFalse());
    }

    /** Plays an operator: merges {@code yaml} into the object as the field manager {@code manager}. */
    public void patchAs(String manager, String yaml) {
        env.api().patch(path(), manager, Values.yaml(yaml));
    }

    /** Plays an operator or a deployer: applies {@code object} on the server, by force, as {@code manager}. */
    public void applyAs(String manager, Fixture object) {
        env.api().apply(path(), manager, object.json());
    }

    /** The same with the operations of a JSON patch, which can reach into a list. */
    public void jsonPatchAs(String manager, String yaml) {
        env.api().jsonPatch(path(), manager, Values.yaml(yaml));
    }

    /** Plays a kubelet or an operator: merges {@code yaml} into the object's status. */
    public void patchStatus(String yaml) {
        env.api().patch(path() + "/status", "kubelet", Values.yaml("status: " + yaml));
    }

    public void delete() {
        env.api().delete(path());
    }

    /** Watches the object from now until the story ends. The API server must already serve its kind. */
    public ObjectHistory watch() {
        var history = new ObjectHistory(this, env.api().watch(kind.collection(namespace), name));
        env.onCleanup(history::close);
        return history;
    }

    private String path() {
        return kind.collection(namespace) + "/" + name;
    }

    @Override
    public String toString() {
        return kind.kind() + " " + (kind.namespaced() ? namespace + "/" : "") + name;
    }
}
