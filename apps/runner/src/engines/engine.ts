import type { Environment } from './environment.ts';

export interface Engine {
  name: string;
  label: string;
  agent: boolean;
  installHint: string;
  program(env: Environment): string;
}
