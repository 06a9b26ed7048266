export const ATTACHMENT_METHODS = {} as const;
