// Apart from the package's index, because it needs Node and the console imports that.
export * from './join.ts';
export * from './resets.ts';
export * from './streams.ts';
