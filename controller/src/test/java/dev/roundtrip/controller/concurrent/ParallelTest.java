package dev.roundtrip.controller.concurrent;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ParallelTest {
    @Test
    void anErrorReachesTheCallerAheadOfAnException() {
        CompletableFuture<Boolean> begun = new CompletableFuture<>();
        CompletableFuture<Thread> refused = new CompletableFuture<>();
        assertThatThrownBy(() -> Parallel.forEach(List.of(true, false), 2, first -> {
                    if (first) {
                        begun.join();
                        refused.complete(Thread.currentThread());
                        throw new IllegalStateException();
                    }
                    begun.complete(true);
                    assertThatCode(refused.join()::join).doesNotThrowAnyException();
                    throw new StackOverflowError();
                }))
                .isInstanceOf(StackOverflowError.class);
    }
}
