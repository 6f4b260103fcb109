// Each check returns the end of the text that it wrote, or else one of these.

/** The cell is left to the check in TypeScript. */
export const DECLINED: usize = 0;
/** The cell is canonical already. */
export const KEPT: usize = 1;
