/** Changes and attachments. See `access-rules.ts`. */
export const REVIEW_RULES = {};

/** Fields that make a request to these routes well-formed. */
export const REVIEW_INPUT = {};
