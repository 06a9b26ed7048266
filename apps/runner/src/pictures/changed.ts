import { type ChangedPictureTarget, Failure, MAX_DIFF_BYTES, MAX_PICTURE_BYTES, maskSecrets } from '@farhand/protocol';
import { listChanges } from '../checkpoints/list-changes.ts';
import { explainRefusal } from '../git/git.ts';
import { readable } from '../git/names.ts';
import { findPictures } from '../review/picture-sides.ts';
import { findStore } from '../review/session-folder.ts';
import { findView } from '../review/views.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { readLfsObject } from './lfs.ts';
import { SVG, sniffPictureType } from './media-type.ts';
import { tooLarge } from './refusals.ts';

/** An SVG is text, and whoever gets the picture can read it. So it is sent only if a diff would show it as it is. */
function requireNothingToMask(svg: Buffer): void {
  if (svg.length > MAX_DIFF_BYTES)
    throw new Failure('too_large', 'This SVG is too large to check for secrets, so it is not drawn. Open it in Files.');
  const text = svg.toString();
  if (text.includes('PRIVATE KEY') || text.split('\n').some((line) => maskSecrets(line) !== line))
    throw new Failure('conflict', 'This SVG seems to hold a secret, so it is not drawn. Read its masked diff.');
}

async function readListed(registry: SessionRegistry, target: ChangedPictureTarget): Promise<Buffer> {
  const { path, side, version } = target;
  const { git, store } = await findStore(registry, target);
  const view = await findView(registry, store, target);
  const changes = (await listChanges(view)).filter(({ name }) => readable(name) === path);
  const [sides] = (await findPictures(view, changes)).values();
  const stored = sides?.[side];
  if (!stored)
    throw new Failure('not_found', `These changes have no such picture ${side} the change. Look at the diff again.`);
  if (version && version !== stored.version)
    throw new Failure('conflict', 'This picture has changed again since the diff was read. Look at the diff again.');
  if (stored.bytes > MAX_PICTURE_BYTES) throw tooLarge();

  const bytes = await (stored.lfsId
    ? readLfsObject(git, stored.lfsId, stored.bytes)
    : store.git.run(['cat-file', 'blob', stored.version]));
  if ((await sniffPictureType(bytes)) === SVG) requireNothingToMask(bytes);
  return bytes;
}

/** Someone who may only view can ask for this, so it gives only what the same view of the changes lists. */
export function readChanged(registry: SessionRegistry, target: ChangedPictureTarget): Promise<Buffer> {
  return readListed(registry, target).catch(explainRefusal('The picture could not be read.'));
}
