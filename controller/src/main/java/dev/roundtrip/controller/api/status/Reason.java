package dev.roundtrip.controller.api.status;

import dev.roundtrip.controller.api.json.EnumSpelling;

/** The reason of a condition. {@link #toString} gives the spelling that the status uses. */
public enum Reason {
    SUCCEEDED,
    SUSPENDED,
    INVALID_SPEC,
    SOURCE_UNAVAILABLE,
    UNVERIFIED,
    RECORD_UNREADABLE,
    RENDER_FAILED,
    EMPTY_RENDER,
    APPLY_FAILED,
    HOOK_FAILED,
    DEPENDENCY_NOT_READY,
    OWNED_BY_OTHER,
    FIELD_CONFLICT,
    CONTESTED,
    AWAITING_TAKEOVER,
    AWAITING_APPROVAL,
    DRIFTED,
    PROGRESSING,
    DEGRADED,
    PUSH_FAILED,
    NOT_A_STATE_BRANCH,
    PUBLIC_REPOSITORY,
    OTHER_CLUSTER,
    WATCH_FAILED,
    INTERNAL_ERROR;

    /** Whether a person has to act, because neither waiting nor retrying will help. */
    public boolean stalls() {
        return switch (this) {
            case SUCCEEDED,
                    SUSPENDED,
                    SOURCE_UNAVAILABLE,
                    APPLY_FAILED,
                    DEPENDENCY_NOT_READY,
                    PROGRESSING,
                    PUSH_FAILED,
                    WATCH_FAILED,
                    INTERNAL_ERROR -> false;
            case INVALID_SPEC,
                    UNVERIFIED,
                    RECORD_UNREADABLE,
                    RENDER_FAILED,
                    EMPTY_RENDER,
                    HOOK_FAILED,
                    OWNED_BY_OTHER,
                    FIELD_CONFLICT,
                    CONTESTED,
                    AWAITING_TAKEOVER,
                    AWAITING_APPROVAL,
                    DRIFTED,
                    DEGRADED,
                    NOT_A_STATE_BRANCH,
                    PUBLIC_REPOSITORY,
                    OTHER_CLUSTER -> true;
        };
    }

    @Override
    public String toString() {
        return EnumSpelling.of(this);
    }
}
