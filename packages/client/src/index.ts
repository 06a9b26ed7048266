export * from './client.ts';
export * from './fits-spec.ts';
export type * from './types.ts';
