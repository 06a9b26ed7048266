import { existsSync } from 'node:fs';
import { appendFile, mkdir, rename, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ATTACHMENT_METHODS, Handlers } from '@farhand/protocol';
import type { SessionRegistry } from '../sessions/registry.ts';
import { safeName } from './safe-name.ts';

type Upload = { sessionId: string; uploadId: string };

export function attachmentHandlers(registry: SessionRegistry): Handlers<typeof ATTACHMENT_METHODS> {
  function placeOf({ sessionId, uploadId }: Upload): { folder: string; part: string } {
    const folder = registry.require(sessionId).files.attachments;
    return { folder, part: join(folder, `.${uploadId}.part`) };
  }

  return {
    async 'attachment.write'({ offset, data, ...upload }) {
      const { folder, part } = placeOf(upload);
      await mkdir(folder, { recursive: true, mode: 0o700 });
      // A piece that is repeated replaces itself.
      if (offset === 0) await writeFile(part, '', { mode: 0o600 });
      else await truncate(part, offset);
      await appendFile(part, data, 'base64');
      return {};
    },

    async 'attachment.finish'({ name, ...upload }) {
      const { folder, part } = placeOf(upload);
      // Every pasted screenshot is called image.png.
      const path = join(folder, `${upload.uploadId.slice(0, 8)}-${safeName(name)}`);
      if (!existsSync(path)) await rename(part, path);
      return { path, bytes: (await stat(path)).size };
    },

    async 'attachment.discard'(upload) {
      await rm(placeOf(upload).part, { force: true });
      return {};
    },
  };
}
