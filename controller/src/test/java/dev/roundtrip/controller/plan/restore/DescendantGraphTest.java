package dev.roundtrip.controller.plan.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DescendantGraphTest {
    private final DescendantGraph lineage = new DescendantGraph();

    @Test
    void whoeverFollowsWhatIsTouchedAgreesWithASearchFromScratch() {
        Random random = new Random(1);
        Map<ObjectKey, DescendantGraph.Links> roots = new HashMap<>();
        Map<ObjectKey, DescendantGraph.Links> others = new HashMap<>();
        Set<ObjectKey> followed = new HashSet<>();
        Set<ComposedRef> wanted = new HashSet<>();
        for (int step = 0; step < 5000; step++) {
            int number = random.nextInt(10);
            boolean root = number < 2;
            ObjectKey key = ref(number).key(true);
            DescendantGraph.Links ties = random.nextInt(4) == 0
                    ? null
                    : new DescendantGraph.Links(
                            "uid" + number,
                            random.ints(random.nextInt(3), 0, 10)
                                    .mapToObj(DescendantGraphTest::ref)
                                    .toList(),
                            random.ints(root ? 0 : random.nextInt(3), 0, 10)
                                    .mapToObj(owner -> "uid" + owner)
                                    .toList());
            (root ? roots : others).compute(key, (_, _) -> ties);
            var _ = root ? lineage.setManaged(key, ties) : lineage.setCandidate(key, ties);

            DescendantGraph.Changes touched = lineage.takeChanges();
            followed.removeAll(touched.objects());
            touched.objects().stream().filter(lineage::descends).forEach(followed::add);
            wanted.removeAll(touched.references());
            touched.references().stream().filter(lineage::isReferenced).forEach(wanted::add);

            List<DescendantGraph.Links> kin = new ArrayList<>(roots.values());
            Set<ObjectKey> found = new HashSet<>();
            for (int i = 0; i < kin.size(); i++) {
                DescendantGraph.Links parent = kin.get(i);
                others.forEach((child, its) -> {
                    boolean tied = its.owners().contains(parent.uid())
                            || parent.composed().stream()
                                    .anyMatch(ref -> ref.key(true).equals(child));
                    if (tied && found.add(child)) {
                        kin.add(its);
                    }
                });
            }
            assertThat(followed).as("step %d", step).isEqualTo(found);
            assertThat(wanted)
                    .as("step %d", step)
                    .isEqualTo(kin.stream()
                            .flatMap(each -> each.composed().stream())
                            .collect(Collectors.toSet()));
        }
    }

    @Test
    void aChangeTouchesOnlyItsOwnFamily() {
        IntStream.range(0, 1000).forEach(i -> {
            lineage.setManaged(
                    ref(i).key(true), new DescendantGraph.Links("uid" + i, List.of(ref(1000 + i)), List.of()));
            lineage.setCandidate(ref(1000 + i).key(true), new DescendantGraph.Links("child" + i, List.of(), List.of()));
        });
        lineage.takeChanges();

        lineage.setManaged(ref(7).key(true), null);

        assertThat(lineage.takeChanges())
                .isEqualTo(new DescendantGraph.Changes(
                        Set.of(ref(7).key(true), ref(1007).key(true)), Set.of(ref(1007))));
    }

    private static ComposedRef ref(int number) {
        return new ComposedRef("example.test/v1", "Part", "shop", "part" + number);
    }
}
