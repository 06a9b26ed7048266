// The catalog of adapters, by engine. It is a bundle of its own, which only the hosts of these engines load.
export { startAdapter as opencode } from './opencode/adapter.ts';
