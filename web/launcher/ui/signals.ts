// Events on `host.ui`, by which the separately bundled window and picker hear of each other.

/** The UI was raised or moved. `detail` is true where a modal dialog keeps it inert. */
export const RAISED = "aiti-raised";
/** The picker was armed or disarmed. */
export const PICKING = "aiti-picking";
/** The human picked `detail`. */
export const PICKED = "aiti-picked";
