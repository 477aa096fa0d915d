package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.cluster.ServedKinds;
import dev.roundtrip.controller.plan.order.DeployPlan;
import dev.roundtrip.controller.sync.run.DependencyGate;
import dev.roundtrip.controller.sync.run.DeployBlocked;
import dev.roundtrip.controller.sync.run.DeployGate;
import dev.roundtrip.controller.sync.run.DeployRequest;
import dev.roundtrip.controller.sync.run.DeployRun;
import dev.roundtrip.controller.sync.run.PlanRunner;
import dev.roundtrip.controller.sync.run.PlanStep;
import dev.roundtrip.controller.sync.state.CheckpointWriter;
import dev.roundtrip.controller.sync.state.SyncContext;
import dev.roundtrip.renderer.model.RenderException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/**
 * One attempt at a deploy, on a worker: render, plan, check the gates, run. The loop goes on undoing drift meanwhile.
 */
public record DeployPipeline(
        SyncContext context,
        CheckpointWriter checkpointWriter,
        RenderStep renderStep,
        DependencyGate dependencies,
        DeployAttributor attributor,
        DesiredStatePublisher publisher,
        PlanStep planStep,
        DeployGate gates,
        PlanRunner runner,
        DeployConclusion conclusion) {

    public DeployResult run(DeployRequest request) {
        conclusion.begin(request);
        try {
            DeployResult result =
                    attempt(request, new ArrayList<>(request.inputs().notices()));
            checkpointWriter.save();
            return result;
        } catch (RenderException | Refusal e) {
            renderStep.failed();
            DeployBlocked failure = DeployBlocked.failed(
                    Reason.RENDER_FAILED, CommandHint.addGitSync(String.valueOf(e.getMessage()), request.sync()));
            return DeployResult.of(
                    e instanceof RenderException render && render.isRetryable() ? failure.withRetry() : failure,
                    List.of());
        } catch (CancellationException _) {
            return DeployResult.none(true, List.of());
        } catch (RuntimeException e) {
            DeployBlocked failure = DeployBlocked.failed(Reason.APPLY_FAILED, context.explain(e));
            return DeployResult.of(failure.withRetry(), List.of());
        } finally {
            renderStep.attemptEnded();
        }
    }

    private DeployResult attempt(DeployRequest request, List<String> notices) throws RenderException {
        RenderStep.Input input = renderStep.prepare(request, notices);
        // A chart is rendered only once, and must then see the CRDs and Secrets that its dependencies bring.
        Optional<DeployBlocked> early = !request.sync().spec().dependsOn().isEmpty() && renderStep.runsHelm(input)
                ? dependencies.check(request)
                : Optional.empty();
        if (early.isPresent()) {
            return DeployResult.of(early.get(), notices);
        }
        RenderStep.Output render = renderStep.render(input, notices);
        Optional<DeployBlocked> empty = publisher.announce(request, render.desired());
        if (empty.isPresent()) {
            renderStep.failed();
            return DeployResult.of(empty.get(), notices);
        }
        // The author is settled first, because somebody else's write can force the deploy's state commit out early.
        attributor.attribute(request, input.request(), render.result(), () -> renderStep.filesOf(input));
        DeployResult result =
                deploy(new DeployRun(request, render.desired(), render.result().release()), render.kinds(), notices);
        if (!request.isStopped()) {
            renderStep.previewUpgrade(input, render);
        }
        return result;
    }

    private DeployResult deploy(DeployRun run, ServedKinds kinds, List<String> notices) {
        DeployPlan plan = planStep.plan(run, publisher.adopt(run), kinds);
        Optional<DeployBlocked> held = gates.check(run.request, plan);
        if (held.filter(gate -> gate.outcome().reason() == Reason.SUSPENDED).isPresent()) {
            // A suspended GitSync keeps the Applied condition of its last deploy.
            return DeployResult.none(false, notices);
        }
        return conclusion.of(run, held.or(() -> runner.run(run, plan)), notices);
    }
}
