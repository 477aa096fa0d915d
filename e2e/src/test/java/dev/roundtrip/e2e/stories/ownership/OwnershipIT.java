package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.FieldManagers.applyAs;
import static dev.roundtrip.e2e.harness.FieldManagers.awaitKept;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.ObjectHistory;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import java.util.ArrayList;

/** The ownership table, row by row, for a built-in kind and for custom resources with and without a schema. */
class OwnershipIT {
    @Story
    void whatAnOperatorChangesOrAddsOutlastsCommits(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{size: s, release: a}"));

        kinds.patchAs("tuner", "{size: m, id: x1}");
        app.deploy(kinds.declaring("{size: s, release: b}"));

        kinds.assertHolds("{size: m, id: x1, release: b}");
        kinds.awaitKept(".data.size kept by tuner", ".data.id kept by tuner");
        kinds.each(object -> app.state().await("changes", object, "[path=\".data.size\"].by", "tuner"));
    }

    @Story
    void aThirdValueIsAConflictUntilGitCatchesUp(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{size: small, release: a}"));
        kinds.patchAs("tuner", "{size: medium}");

        String revision = app.repo().push(kinds.declaring("{size: large, release: b}"));
        app.sync();

        app.awaitFalse("Applied", "FieldConflict").contains("/plain", ".data.size", "tuner", "medium", "large");
        assertThat(app.status().appliedRevision()).isEqualTo(revision);
        kinds.assertHolds("{size: medium, release: b}");
        kinds.patchAs("tuner", "{size: huge}");
        kinds.each(object -> app.state().await("live", object, ".data.size", "huge"));
        kinds.awaitKept(".data.size conflict by tuner");

        app.deploy(kinds.declaring("{size: huge, release: b}"));
        kinds.awaitKept();
        app.deploy(kinds.declaring("{size: tiny, release: b}"));
        kinds.assertHolds("{size: tiny, release: b}");
    }

    @Story
    @LongRun
    void aConflictEndsWhenTheOperatorGivesTheFieldUp(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{size: s, release: a}"));
        kinds.patchAs("tuner", "{size: m, id: x1}");
        app.attempt(kinds.declaring("{size: l, release: a}"));
        app.awaitFalse("Applied", "FieldConflict");

        kinds.patchAs("tuner", "{size: null, id: null}");

        kinds.await("{size: l, release: a}");
        kinds.awaitKept();
        app.awaitTrue("Applied");
    }

    @Story
    @LongRun
    void gitWinsAFieldThatItDeclaresForTheFirstTime(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{release: a}"));
        kinds.patchAs("tuner", "{size: m}");

        app.deploy(kinds.declaring("{release: a, size: l}"));

        kinds.assertHolds("{release: a, size: l}");
        kinds.awaitKept();
    }

    @Story
    void anEditByHandGoesBackToTheLastValueSeen(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{size: s, release: a}"));
        kinds.patchAs("tuner", "{size: m}");

        // The sandbox's controller has --manual-manager console-*.
        kinds.patchAs("console-eu", "{size: xl, release: hotfix, debug: 'on'}");

        kinds.await("{size: m, release: a}");
        assertThat(app.state().awaitCommit("manual").author()).isEqualTo("console-eu");
        app.deploy(kinds.declaring("{size: s, release: b}"));
        kinds.assertHolds("{size: m, release: b}");
        kinds.awaitKept(".data.size kept by tuner");
    }

    @Story
    @LongRun
    void aRemovalHasNoAuthorAndIsUndoneEvenOfAnEmptyValue(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{size: s, flag: '', release: a}"));

        kinds.patchAs("tuner", "{size: null, flag: null}");

        kinds.await("{size: s, flag: '', release: a}");
        assertThat(app.state().awaitCommit("manual").author()).isEqualTo("unknown");
        app.deploy(kinds.declaring("{release: b}"));
        kinds.assertHolds("{release: b}");
    }

    @Story
    @LongRun
    void aFilledPlaceholderIsNeverAConflict(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{endpoint: '', caBundle: Cg==}"));
        kinds.patchAs("injector", "{endpoint: db, caBundle: real}");

        app.deploy(kinds.declaring("{endpoint: '', caBundle: other}"));

        kinds.assertHolds("{endpoint: db, caBundle: real}");
        kinds.awaitKept(".data.endpoint kept by injector", ".data.caBundle kept by injector");
    }

    @Story
    void anOperatorThatAppliesUnforcedNeverMeetsAConflict(App app) {
        var kinds = new ThreeKinds(app);
        app.deploy(kinds.declaring("{release: a}"));
        kinds.manifests("{id: x1}").forEach(each -> applyAs(app, "provider", each));

        app.deploy(kinds.declaring("{release: b}"));
        kinds.manifests("{id: x2}").forEach(each -> applyAs(app, "provider", each));

        kinds.patchAs("kubectl-edit", "{id: wrong}");
        kinds.await("{release: b, id: x2}");
        awaitHandedBack(kinds);
        kinds.manifests("{id: x3}").forEach(each -> applyAs(app, "provider", each));

        kinds.each(Resource::delete);
        kinds.await("{release: b, id: x3}");
        kinds.awaitKept(".data.id kept by provider");
        awaitHandedBack(kinds);
        kinds.manifests("{id: x4}").forEach(each -> applyAs(app, "provider", each));

        app.deploy(kinds.declaring("{release: c}"));
        kinds.assertHolds("{release: c, id: x4}");
    }

    @Story
    void adoptionLetsGitWinExceptOverAnOperator(App app) {
        var kinds = new ThreeKinds(app);
        kinds.manifests("{release: old, size: s, dropped: x}").forEach(each -> applyAs(app, "kubectl", each));
        kinds.patchAs("tuner", "{size: m}");
        kinds.patchAs("kubectl-edit", "{note: mine}");
        var histories = new ArrayList<ObjectHistory>();
        kinds.each(object -> histories.add(object.watch()));

        app.attempt(kinds.declaring("{release: a, size: s}"));

        app.awaitFalse("Applied", "FieldConflict");
        kinds.assertHolds("{release: a, size: m, note: mine}");
        kinds.awaitKept(".data.size conflict by tuner", ".data.note kept by kubectl-edit");
        assertThat(histories).allMatch(history -> history.deletions() == 0);
    }

    @Story
    @LongRun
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

    /** The field's ownership is restored in a second request, after its value. */
    private static void awaitHandedBack(ThreeKinds kinds) {
        kinds.each(object ->
                object.await(".metadata.managedFields[manager=\"provider\"].fieldsV1[\"f:data\"][\"f:id\"]", "{}"));
    }
}
