package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.process.Program;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Explains why Kustomize failed. Its own messages quote literals, patches and whole objects, and a secret that never
 * parsed cannot be masked. So only the names of objects and fields, at known places in known messages, are passed on.
 */
final class KustomizeErrors {
    private static final String NAME = "([\\w./:~*=\\[\\]-]{1,300})";
    private static final Pattern YAML = Pattern.compile("yaml: |MalformedYAML|unable to parse SM or JSON");
    private static final Pattern ID = Pattern.compile("(\\w+)\\.[^/]*/(.*)\\.([^.]*)");

    /** @param words our message, in which {@code %s} stands for the pattern's {@code NAME} or first group */
    private record Known(Pattern complaint, String words) {
        Known(String complaint, String words) {
            this(Pattern.compile(complaint.replace("NAME", NAME)), words);
        }
    }

    private static final List<Known> KNOWN = List.of(
            new Known("invalid literal source", "a generator's literal lacks its key. Write it as key=value"),
            new Known("unknown anchor", "a value that starts with * is an alias. Put it in quotes"),
            new Known(
                    "unable to parse SM or JSON patch",
                    "a patch is neither a JSON patch nor a manifest with apiVersion, kind and metadata.name. Correct it"),
            new Known("must specify a target for JSON patch", "a JSON patch has no target. Add one"),
            new Known("must specify one of patch and path", "a patch has neither patch nor path. Add one"),
            new Known("patch and path can't be set", "a patch has both patch and path. Keep one"),
            new Known("json: unknown field \"([a-zA-Z]{1,40})\"", "Kustomize knows no field %s. Correct or remove it"),
            new Known(
                    "cannot unmarshal (?:number|bool) into Go struct field \\w*\\.NAME of type string",
                    "%s must be text. Put the value in quotes"),
            new Known(
                    "cannot unmarshal \\w+ into Go struct field \\w*\\.NAME of type",
                    "%s has the wrong type. Check whether it takes a list, a map or text"),
            new Known(
                    "already registered id: NAME", "%s is included twice. Include it once, and change it with a patch"),
            new Known("mapping key \"NAME\" already defined", "a manifest gives the key %s twice. Keep one"),
            new Known(
                    "missing kind in object|missing Resource metadata",
                    "a document lacks apiVersion or kind. Add them, or leave the file out"),
            new Known("missing metadata.name", "a manifest has no metadata.name. Give it one"),
            new Known(
                    "failed to find unique target for patch NAME",
                    "the patch for %s matches no object, or several. Check its kind, name and namespace"),
            new Known(
                    "doc is missing (?:path|key): \"?(/[\\w./~-]*)",
                    "a JSON patch names %s, which its target lacks. Correct the path, or add its parent"),
            new Known(
                    "error in \\w+ for path: 'NAME'",
                    "a JSON patch names %s, which its target lacks. Correct the path"),
            new Known("testing value NAME failed", "a JSON patch's test of %s fails. Correct the test or the object"),
            new Known("NAME illegally repeats the key", "the generator of %s repeats a key. Keep one"),
            new Known(
                    "Name:\"NAME\".{0,300} does not exist; cannot merge",
                    "there is no %s for a generator to merge with or replace. Check its name and namespace"),
            new Known(
                    "Name:\"NAME\".{0,300} behavior must be merge or replace",
                    "a generator makes %s, which exists. Set its behavior to merge or replace"),
            new Known("nothing selected by NAME", "a replacement's source %s matches no object. Correct it"),
            new Known(
                    "multiple matches for selector NAME",
                    "a replacement's source %s matches several objects. Narrow it"),
            new Known(
                    "unable to find field \"NAME\" in replacement",
                    "a replacement's target lacks %s. Correct it, or set options.create"),
            new Known("fieldPath `NAME` is missing", "a replacement's source lacks %s. Correct its fieldPath"),
            new Known(
                    "resource with name NAME does not match",
                    "replicas names %s, which is no workload here. Correct the name"),
            new Known("unable to parse requirement", "a target's selector does not parse. Write it as for kubectl -l"),
            new Known(
                    "kind should be Kustomization|apiVersion for \\w+ should be",
                    "its apiVersion or kind is not a kustomization's. Correct or remove them"),
            new Known("kustomization.yaml is empty", "the kustomization is empty. For no objects, write resources: []"),
            new Known(
                    "expected kind 'Component'",
                    "it is listed under components, but is no Component. List it under resources"),
            new Known("expected kind != 'Component'", "it is a Component. List it under components"),
            new Known(
                    "cycle detected", "a kustomization includes a folder that contains it. Move it beside that folder"),
            new Known("number of previous names", "a name, a prefix or a suffix holds a comma. Remove it"),
            new Known("unable to load builtin", "Kustomize has no built-in plugin of that kind. Correct it"),
            new Known("no 'git' program", "a remote base needs the program git. Put it on the PATH"),
            new Known(
                    "git (?:fetch|checkout|submodule)|failed to run|hit \\w+ timeout|Get \"http|status code|URL is a git",
                    "a remote file or base could not be fetched. Check that its URL can be read without credentials"),
            new Known(
                    "yaml: |MalformedYAML",
                    "a manifest or an inline patch is not valid YAML. Check its indentation and quotes"));

    private KustomizeErrors() {}

    /**
     * @param label the file that the failure is about
     * @param unreadable the build's files that our own parser refuses. Its errors are preferred, since they have a line
     */
    static String explain(Program.Failure failure, String label, Map<String, YamlException> unreadable) {
        if (!unreadable.isEmpty() && YAML.matcher(failure.errors()).find()) {
            YamlException first = unreadable.values().iterator().next();
            return String.valueOf(unreadable.getOrDefault(label, first).getMessage());
        }
        for (Known known : KNOWN) {
            Matcher found = known.complaint().matcher(failure.errors());
            if (found.find()) {
                return label + ": " + known.words().replace("%s", found.groupCount() == 0 ? "" : plain(found.group(1)));
            }
        }
        return "%s: kustomize failed with status %d. Its message can quote secrets, so run kustomize build to read it"
                .formatted(label, failure.status());
    }

    /** Turns Kustomize's {@code Secret.v1.[noGrp]/login.shop} into {@code Secret shop/login}. */
    private static String plain(String name) {
        Matcher id = ID.matcher(name);
        return id.matches()
                ? (id.group(1) + " " + id.group(3) + "/" + id.group(2))
                        .replace("[noNs]/", "")
                        .replace(" [noName]", "")
                : name;
    }
}
