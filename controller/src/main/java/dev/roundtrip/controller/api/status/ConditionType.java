package dev.roundtrip.controller.api.status;

import dev.roundtrip.controller.api.json.EnumSpelling;

/** A GitSync's conditions, in the order that its status lists them. {@link Conditions} derives the first three. */
public enum ConditionType {
    READY,
    RECONCILING,
    STALLED,
    FETCHED,
    APPLIED,
    HEALTHY,
    RECORDED;

    @Override
    public String toString() {
        return EnumSpelling.of(this);
    }
}
