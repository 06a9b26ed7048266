import { Failure, StreamTarget } from '@farhand/protocol';
import type { StreamSource } from '@farhand/protocol/streams';
import { z } from 'zod';
import { openDownload } from '../files/download.ts';
import { findWorkspaceRoot } from '../files/workspace-root.ts';
import { openPicture } from '../pictures/open.ts';
import { portsOf } from '../ports/workspace-ports.ts';
import type { SessionRegistry } from '../sessions/registry.ts';

/** Opens what the server names, if this machine allows it. */
export async function openTarget(registry: SessionRegistry, named: unknown): Promise<StreamSource> {
  const { data: target, error } = StreamTarget.safeParse(named);
  if (!target) throw new Failure('invalid_request', z.prettifyError(error));
  switch (target.kind) {
    case 'file':
      return openDownload(await findWorkspaceRoot(registry, target), target.path);
    case 'picture.recorded':
    case 'picture.attached':
    case 'picture.changed':
      return openPicture(registry, target);
    case 'port':
      return { bytes: await portsOf(registry).connect(target) };
  }
}
