package dev.roundtrip.controller.sync.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.event.SyncEvent;
import dev.roundtrip.controller.plan.deletion.ApprovalLevel;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.controller.plan.order.DesiredObject;
import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.Samples;
import dev.roundtrip.controller.sync.TestLoop;
import dev.roundtrip.controller.sync.WatchedObject;
import dev.roundtrip.controller.sync.state.ManagedObject;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenderAdoptionTest {
    @AutoClose
    private final TestLoop loop = new TestLoop();

    private final WatchedObject watched = new WatchedObject(loop);
    private final ManagedObject object = watched.managed;

    /** The last column says whether the render is a change for the state branch even before anything is written. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an unchanged object is left out of the plan | applied    | same    | DECLARED | false | false
            a changed one is planned                    | applied    | changed | DECLARED | true  | false
            so is a new one                             | unknown    | same    | -        | true  | false
            one whose write may not have arrived        | pending    | same    | DECLARED | true  | false
            one that has not been read                  | unread     | same    | DECLARED | true  | false
            and one that is not owned yet               | unowned    | same    | DECLARED | true  | false
            a dropped object awaits its prune           | applied    | nothing | DROPPED  | false | false
            one that is gone already is forgotten       | deleted    | nothing | -        | false | true
            unless a worker may be creating it          | recreating | nothing | DROPPED  | false | false
            one that was never owned is not pruned      | unowned    | nothing | -        | false | true
            nor is one that has become a hook           | applied    | hook    | -        | false | true
            one that was only looked at leaves no trace | tracked    | nothing | -        | false | false
            one that was held back stays so             | retired    | nothing | RETIRED  | false | false
            a dropped object can return                 | dropped    | same    | DECLARED | true  | false
            so can one that was held back               | retired    | same    | DECLARED | true  | true
            """)
    void adopting(String rule, String before, String render, String standing, boolean planned, boolean recorded) {
        prepare(before);
        List<DesiredObject> outdated = adopt("b", render);

        assertThat(loop.get(() -> loop.inventory
                        .find(object.key())
                        .map(each -> each.standing().name())
                        .orElse("-")))
                .isEqualTo(standing);
        assertThat(outdated).hasSize(planned ? 1 : 0);
        assertThat(loop.published.stream().anyMatch(SyncEvent.DeployChangedState.class::isInstance))
                .isEqualTo(recorded);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a commit that drops an object        | ''                             | NONE
            a new path that drops it             | spec: {source: {path: other}}  | NEEDS_APPROVAL
            a new target namespace that drops it | spec: {targetNamespace: other} | NEEDS_APPROVAL
            """)
    void whichPrunesNeedApprovalWhateverTheirSize(String rule, String fields, ApprovalLevel level) {
        adopt("a", "same");
        loop.update(fields);
        adopt("b", "nothing");
        Approvals approvals = loop.get(loop.checkpoint::get).approvals();

        assertThat(approvals.of(object.key())).isEqualTo(level);
        assertThat(approvals.baseline().objects()).isOne();
    }

    private void prepare(String state) {
        switch (state) {
            case "applied" -> {}
            case "unknown" -> loop.run(object::forget);
            case "pending" -> loop.run(() -> object.beginApply(object.declared()));
            case "unread" -> loop.run(object.watch()::resetVersion);
            case "unowned" -> loop.run(() -> object.setOwned(false));
            case "deleted" -> watched.play("delete");
            case "dropped" -> watched.play("drop");
            case "retired" -> watched.play("drop; retire");
            case "recreating" -> {
                watched.play("delete");
                loop.run(object.watch()::tryLock);
            }
            case "tracked" -> {
                loop.run(object::forget);
                loop.run(() -> loop.inventory.track(object.key()));
            }
            default -> throw new IllegalArgumentException(state);
        }
    }

    private List<DesiredObject> adopt(String commit, String render) {
        DesiredState desired = switch (render) {
            case "same" -> configMap("data: {a: git}");
            case "changed" -> configMap("data: {a: new}");
            case "hook" -> configMap("metadata: {annotations: {helm.sh/hook: pre-install}}");
            default -> Samples.render();
        };
        return loop.get(() -> new RenderAdoption(loop.inventory, loop.checkpoint, loop.progress)
                .adopt(Samples.request(loop.context.sync(), commit), desired));
    }

    private static DesiredState configMap(String fields) {
        return Samples.render(Samples.manifest("v1", "ConfigMap", "it", fields));
    }
}
