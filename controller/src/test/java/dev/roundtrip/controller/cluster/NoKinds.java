package dev.roundtrip.controller.cluster;

import java.util.List;

/** Lets tests place a render without discovery. Every object then goes to the target namespace. */
public final class NoKinds {
    public static final ServedKinds SERVED = new ServedKinds(List.of(), false);

    private NoKinds() {}
}
