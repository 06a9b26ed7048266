export const REVIEW_METHODS = {} as const;
