import type { Socket } from 'node:net';
import { Failure, type PortTarget } from '@farhand/protocol';
import type { SessionRegistry } from '../sessions/registry.ts';

export async function connectPort(_registry: SessionRegistry, { port }: PortTarget): Promise<Socket> {
  throw new Failure('forbidden', `Port ${port} is not this workspace's.`);
}
