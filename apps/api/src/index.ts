export { type RunningServer, type ServerOptions, startServer } from './app/server.ts';
export { asOperator, type Operator } from './features/operator/operator.ts';
export { readServerConfig, type ServerConfig } from './platform/config.ts';
export type { OwnPackage } from './platform/context.ts';
