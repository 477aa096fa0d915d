package dev.roundtrip.e2e.stories.leaks;

import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.RunMode;
import dev.roundtrip.e2e.harness.Story;
import java.io.IOException;

/** Secrets that are planted by every route, through random transformations, show nowhere. */
class PlantedSecretsIT {
    private static final String SEEDS = System.getProperty("roundtrip.seeds", RunMode.SOAK ? "1,2,3,4,5,6,7,8" : "1");

    @Story
    void noneIsShownAndOrdinaryValuesStayReadable(Environment env) throws IOException {
        for (String seed : SEEDS.split(",", -1)) {
            try {
                new LeakScenario(env, Long.parseLong(seed)).run();
            } catch (AssertionError e) {
                throw new AssertionError("With -Droundtrip.seeds=" + seed + ": " + e.getMessage(), e);
            }
        }
    }
}
