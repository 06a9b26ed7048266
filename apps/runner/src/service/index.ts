export { serviceEnvironment } from './definition.ts';
export { Service } from './service.ts';
