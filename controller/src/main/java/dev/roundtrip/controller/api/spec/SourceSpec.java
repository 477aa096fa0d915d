package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.git.Ref;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.Optional;

/** Where the manifests come from. */
@ValidationRule(
        value =
                "[has(self.branch), has(self.tag), has(self.semver), has(self.commit)].filter(given, given).size() <= 1",
        message = "set at most one of branch, tag, semver and commit")
@ValidationRule(value = SchemaRules.URL_SCHEME, fieldPath = ".url", message = SchemaRules.URL_SCHEME_MESSAGE)
@ValidationRule(value = SchemaRules.URL_PASSWORD, fieldPath = ".url", message = SchemaRules.URL_PASSWORD_MESSAGE)
@ValidationRule(
        value = "!has(self.path) || !self.path.matches(r'(^|/)\\.\\.(/|$)')",
        fieldPath = ".path",
        message = "must be a folder of the repository, without .., like apps/shop")
@ValidationRule(
        value = "duration(self.interval) >= duration('100ms')",
        fieldPath = ".interval",
        message = "must be at least 100ms")
public record SourceSpec(
        @Required
        @Size(max = 2048)
        @JsonPropertyDescription(
                "The repository's URL: https, http, ssh or git@host:path, or file where the controller allows it.")
        String url,

        @Size(min = 1, max = 255)
        @JsonPropertyDescription("The branch to follow. Default: the repository's default branch.")
        String branch,

        @Size(min = 1, max = 255) @JsonPropertyDescription("The tag to deploy.")
        String tag,

        @Size(min = 1, max = 255)
        @JsonPropertyDescription("A version range, like 1.x or >=1.2.0 <2.0.0. The highest tag within it is deployed.")
        String semver,

        @Pattern("^[0-9a-fA-F]{7,40}$") @JsonPropertyDescription("The hash of the commit to deploy.")
        String commit,

        @Size(max = 1024) @JsonPropertyDescription("The folder to render. Default: the root.")
        String path,

        Duration interval,

        @JsonPropertyDescription(
                "A Secret with Flux's keys: username and password, bearerToken, identity and known_hosts, or githubApp*; and ca.crt for a private CA.")
        Optional<SecretRef> secretRef,

        @JsonPropertyDescription("Deploy only commits or tags that are signed by one of these keys.")
        Optional<Verify> verify) {

    public record Verify(
            @Required @JsonPropertyDescription("A Secret whose values are PGP or SSH public keys.")
            SecretRef secretRef) {}

    /** Written as text, because the CRD generator cannot parse the default {@code 1m} as a {@link Duration}. */
    @JsonProperty("interval")
    @Default("1m")
    @Pattern(SchemaRules.DURATION)
    @Size(max = 32)
    @JsonPropertyDescription("How often to poll, like 30s or 1h. Polling continues when a webhook is set up.")
    String intervalText() {
        return Durations.print(interval);
    }

    public Ref ref() {
        if (!commit.isEmpty()) {
            return new Ref.Commit(commit);
        }
        if (!semver.isEmpty()) {
            return new Ref.Semver(semver);
        }
        if (!tag.isEmpty()) {
            return new Ref.Tag(tag);
        }
        return branch.isEmpty() ? new Ref.DefaultBranch() : new Ref.Branch(branch);
    }

    /** The ref for messages, such as {@code branch main}. */
    public String describeRef() {
        return switch (ref()) {
            case Ref.DefaultBranch _ -> "default branch";
            case Ref.Branch(String name) -> "branch " + name;
            case Ref.Tag(String name) -> "tag " + name;
            case Ref.Semver(String range) -> "newest tag in " + range;
            case Ref.Commit(String hash) -> "commit " + hash;
        };
    }
}
