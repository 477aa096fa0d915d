package dev.roundtrip.controller.plan.diff;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import java.math.BigDecimal;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Compares Git's values with stored ones, allowing for reformatted quantities, dropped empty values and defaults. */
public final class JsonValues {
    private static final Pattern QUANTITY = Pattern.compile(
            "([+-]?(?:[0-9]{1,100}+(?:\\.[0-9]{0,100}+)?|\\.[0-9]{1,100}+)(?:[eE][+-]?[0-9]{1,2})?)([numkMGTPE]|[KMGTPE]i)?");
    private static final Set<String> HOLD_QUANTITIES =
            Set.of("resources", "limits", "requests", "hard", "capacity", "overhead", "sizeLimit", "divisor", "target");

    private JsonValues() {}

    /** Whether {@code live} is what Git says, and no more. */
    public static boolean equivalent(FieldPath path, JsonNode declared, JsonNode live) {
        return compare(declared, live, holdsQuantities(path), false);
    }

    /** Whether {@code live} has all that Git says. Its maps may have more fields. */
    public static boolean satisfies(FieldPath path, JsonNode declared, JsonNode live) {
        return compare(declared, live, holdsQuantities(path), true);
    }

    /** Whether both are quantities, and the first is the larger. */
    public static boolean exceeds(JsonNode one, JsonNode other) {
        BigDecimal amount = amount(one);
        BigDecimal otherAmount = amount(other);
        return amount != null && otherAmount != null && amount.compareTo(otherAmount) > 0;
    }

    /** Absent, null, or a string or collection with nothing in it. */
    public static boolean isBlank(JsonNode value) {
        boolean scalar = value.isNumber() || value.isBoolean();
        return value.isString() ? value.stringValue().isEmpty() : value.isEmpty() && !scalar;
    }

    /** Whether the built-in kinds leave this value out when they store an object. */
    public static boolean isZero(JsonNode value) {
        return isBlank(value)
                || (value.isBoolean() && !value.booleanValue())
                || (value.isNumber() && value.decimalValue().signum() == 0)
                || (value.isObject() && value.valueStream().allMatch(JsonValues::isZero));
    }

    private static boolean compare(JsonNode declared, JsonNode live, boolean quantities, boolean extras) {
        if (live.isMissingNode()) {
            return isZero(declared);
        }
        if (declared.isObject() && live.isObject()) {
            return (extras || live.propertyNames().stream().allMatch(declared::has))
                    && declared.properties().stream()
                            .allMatch(field -> compare(
                                    field.getValue(),
                                    live.path(field.getKey()),
                                    quantities || HOLD_QUANTITIES.contains(field.getKey()),
                                    extras));
        }
        if (declared.isArray() && live.isArray()) {
            return declared.size() == live.size()
                    && IntStream.range(0, live.size())
                            .allMatch(i -> compare(declared.path(i), live.path(i), quantities, extras));
        }
        if (Json.same(declared, live) || (extras && declared.isNull())) {
            return true;
        }
        BigDecimal amount = quantities ? amount(declared) : null;
        BigDecimal other = quantities ? amount(live) : null;
        return amount != null && other != null && amount.compareTo(other) == 0;
    }

    private static boolean holdsQuantities(FieldPath path) {
        return path.steps().stream()
                .anyMatch(step -> step instanceof Step.Field field && HOLD_QUANTITIES.contains(field.name()));
    }

    private static @Nullable BigDecimal amount(JsonNode value) {
        if (value.isNumber()) {
            return value.decimalValue();
        }
        Matcher quantity = QUANTITY.matcher(Json.text(value));
        if (!quantity.matches()) {
            return null;
        }
        BigDecimal number = new BigDecimal(quantity.group(1));
        String unit = quantity.group(2);
        if (unit == null) {
            return number;
        }
        return unit.endsWith("i")
                ? number.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(unit.charAt(0)) + 1))
                : number.scaleByPowerOfTen(3 * ("num kMGTPE".indexOf(unit) - 3));
    }
}
