package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.FieldManagers.applyAs;
import static dev.roundtrip.e2e.harness.FieldManagers.awaitKept;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import java.util.ArrayList;

/** The ownership table, row by row, for a built-in kind and for custom resources with and without a schema. */
class OwnershipIT {
    @Story
    void whatAnOperatorChangesOrAddsOutlastsCommits(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{size: s, release: a}"));

        trio.patchAs("tuner", "{size: m, id: x1}");
        app.deploy(trio.declaring("{size: s, release: b}"));

        trio.assertHolds("{size: m, id: x1, release: b}");
        trio.awaitKept(".data.size kept by tuner", ".data.id kept by tuner");
        trio.each(object -> app.state().await("changes", object, "[path=\".data.size\"].by", "tuner"));
    }

    @Story
    void aThirdValueIsAConflictUntilGitCatchesUp(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{size: small, release: a}"));
        trio.patchAs("tuner", "{size: medium}");

        String revision = app.repo().push(trio.declaring("{size: large, release: b}"));
        app.sync();

        app.awaitFalse("Applied", "FieldConflict").contains("/plain", ".data.size", "tuner", "medium", "large");
        assertThat(app.status().appliedRevision()).isEqualTo(revision);
        trio.assertHolds("{size: medium, release: b}");
        trio.patchAs("tuner", "{size: huge}");
        trio.each(object -> app.state().await("live", object, ".data.size", "huge"));
        trio.awaitKept(".data.size conflict by tuner");

        app.deploy(trio.declaring("{size: huge, release: b}"));
        trio.awaitKept();
        app.deploy(trio.declaring("{size: tiny, release: b}"));
        trio.assertHolds("{size: tiny, release: b}");
    }

    @Story
    void aConflictEndsWhenTheOperatorGivesTheFieldUp(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{size: s, release: a}"));
        trio.patchAs("tuner", "{size: m, id: x1}");
        app.attempt(trio.declaring("{size: l, release: a}"));
        app.awaitFalse("Applied", "FieldConflict");

        trio.patchAs("tuner", "{size: null, id: null}");

        trio.await("{size: l, release: a}");
        trio.awaitKept();
        app.awaitTrue("Applied");
    }

    @Story
    void gitWinsAFieldThatItDeclaresForTheFirstTime(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{release: a}"));
        trio.patchAs("tuner", "{size: m}");

        app.deploy(trio.declaring("{release: a, size: l}"));

        trio.assertHolds("{release: a, size: l}");
        trio.awaitKept();
    }

    @Story
    void anEditByHandGoesBackToTheLastValueSeen(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{size: s, release: a}"));
        trio.patchAs("tuner", "{size: m}");

        // The sandbox's controller has --manual-manager console-*.
        trio.patchAs("console-eu", "{size: xl, release: hotfix, debug: 'on'}");

        trio.await("{size: m, release: a}");
        assertThat(app.state().awaitCommit("manual").author()).isEqualTo("console-eu");
        app.deploy(trio.declaring("{size: s, release: b}"));
        trio.assertHolds("{size: m, release: b}");
        trio.awaitKept(".data.size kept by tuner");
    }

    @Story
    void aRemovalHasNoAuthorAndIsUndoneEvenOfAnEmptyValue(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{size: s, flag: '', release: a}"));

        trio.patchAs("tuner", "{size: null, flag: null}");

        trio.await("{size: s, flag: '', release: a}");
        assertThat(app.state().awaitCommit("manual").author()).isEqualTo("unknown");
        app.deploy(trio.declaring("{release: b}"));
        trio.assertHolds("{release: b}");
    }

    @Story
    void aFilledPlaceholderIsNeverAConflict(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{endpoint: '', caBundle: Cg==}"));
        trio.patchAs("injector", "{endpoint: db, caBundle: real}");

        app.deploy(trio.declaring("{endpoint: '', caBundle: other}"));

        trio.assertHolds("{endpoint: db, caBundle: real}");
        trio.awaitKept(".data.endpoint kept by injector", ".data.caBundle kept by injector");
    }

    @Story
    void anOperatorThatAppliesUnforcedNeverMeetsAConflict(App app) {
        var trio = new ThreeKinds(app);
        app.deploy(trio.declaring("{release: a}"));
        trio.manifests("{id: x1}").forEach(each -> applyAs(app, "provider", each));

        app.deploy(trio.declaring("{release: b}"));
        trio.manifests("{id: x2}").forEach(each -> applyAs(app, "provider", each));

        trio.patchAs("kubectl-edit", "{id: wrong}");
        trio.await("{release: b, id: x2}");
        awaitHandedBack(trio);
        trio.manifests("{id: x3}").forEach(each -> applyAs(app, "provider", each));

        trio.each(Resource::delete);
        trio.await("{release: b, id: x3}");
        trio.awaitKept(".data.id kept by provider");
        awaitHandedBack(trio);
        trio.manifests("{id: x4}").forEach(each -> applyAs(app, "provider", each));

        app.deploy(trio.declaring("{release: c}"));
        trio.assertHolds("{release: c, id: x4}");
    }

    @Story
    void adoptionLetsGitWinExceptOverAnOperator(App app) {
        var trio = new ThreeKinds(app);
        trio.manifests("{release: old, size: s, dropped: x}").forEach(each -> applyAs(app, "kubectl", each));
        trio.patchAs("tuner", "{size: m}");
        trio.patchAs("kubectl-edit", "{note: mine}");
        var histories = new ArrayList<ObjectHistory>();
        trio.each(object -> histories.add(object.watch()));

        app.attempt(trio.declaring("{release: a, size: s}"));

        app.awaitFalse("Applied", "FieldConflict");
        trio.assertHolds("{release: a, size: m, note: mine}");
        trio.awaitKept(".data.size conflict by tuner", ".data.note kept by kubectl-edit");
        assertThat(histories).allMatch(history -> history.deletions() == 0);
    }

    @Story
    void aSchemasDefaultsAreNotDriftAndItsKeyedItemsAreOwnedApart(App app) {
        ThreeKinds.define(app);
        Resource pools = app.object(ThreeKinds.TYPED, "pools");
        app.deploy(object(ThreeKinds.TYPED, "pools", "spec: {pools: [{zone: a, size: 1}, {zone: b, size: 1}]}"));
        app.state().await("live", pools, ".spec.tier", "basic");
        app.state().assertOnlyDeploys();

        applyAs(
                app,
                "scaler",
                object(ThreeKinds.TYPED, "pools", "spec: {pools: [{zone: b, size: 4}]}"),
                "--force-conflicts");
        pools.jsonPatchAs("kubectl-edit", "[{op: add, path: /spec/pools/-, value: {zone: c}}]");
        pools.await(".spec.pools[zone=\"c\"]", "");
        app.deploy(object(ThreeKinds.TYPED, "pools", "spec: {pools: [{zone: a, size: 2}, {zone: b, size: 1}]}"));
        assertThat(pools.get().at("/spec/pools"))
                .isEqualTo(yaml("[{zone: a, size: 2, disk: 10}, {zone: b, size: 4, disk: 10}]"));
        awaitKept(app, pools, ".spec.pools[zone=\"b\"].size kept by scaler");

        app.deploy(object(ThreeKinds.TYPED, "pools", "spec: {pools: [{zone: a, size: 2}]}"));
        pools.await(".spec.pools[zone=\"b\"]", "");
        awaitKept(app, pools);
    }

    /** Ownership goes back in a request of its own, after the value. */
    private static void awaitHandedBack(ThreeKinds trio) {
        trio.each(object ->
                object.await(".metadata.managedFields[manager=\"provider\"].fieldsV1[\"f:data\"][\"f:id\"]", "{}"));
    }
}
