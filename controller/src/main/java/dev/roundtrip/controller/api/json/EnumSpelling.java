package dev.roundtrip.controller.api.json;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Spells a constant as the Kubernetes API does: {@code RENDER_FAILED} is {@code RenderFailed}. */
public final class EnumSpelling {
    private static final Map<Enum<?>, String> CACHE = new ConcurrentHashMap<>();

    private EnumSpelling() {}

    public static String of(Enum<?> constant) {
        return CACHE.computeIfAbsent(constant, EnumSpelling::spell);
    }

    private static String spell(Enum<?> constant) {
        return Arrays.stream(constant.name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
