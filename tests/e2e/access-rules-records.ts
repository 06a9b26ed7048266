/** Search, usage and export. See `access-rules.ts`. */
export const RECORD_RULES = {};
