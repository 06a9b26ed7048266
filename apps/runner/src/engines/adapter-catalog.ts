// The catalog of adapters and readers of usage. It is a bundle of its own, which only the hosts of these engines load.
export { followUsage as geminiUsage } from './gemini/acp-usage.ts';
export { startAdapter as opencode } from './opencode/adapter.ts';
