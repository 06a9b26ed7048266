export { type CreateOrgOptions, createOrg } from './accounts/create-org.ts';
export { readServerConfig, type ServerConfig } from './platform/config.ts';
export { type RunningServer, type ServerOptions, startServer } from './server.ts';
