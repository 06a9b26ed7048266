export { asOperator, type Operator } from './orgs/operator.ts';
export { readServerConfig, type ServerConfig } from './platform/config.ts';
export { type RunningServer, type ServerOptions, startServer } from './server.ts';
