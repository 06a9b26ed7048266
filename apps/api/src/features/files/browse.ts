import type {
  FileQuery,
  FileText,
  FindQuery,
  FolderPage,
  FolderQuery,
  FoundFiles,
  LocatedFiles,
  LocateFiles,
} from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { askInFolder } from '../review/reach.ts';

export async function listFolder(ctx: MemberContext, sessionId: string, query: FolderQuery): Promise<FolderPage> {
  const session = await getSessionToDrive(ctx, sessionId);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'files.list', query));
}

export async function findFiles(ctx: MemberContext, sessionId: string, query: FindQuery): Promise<FoundFiles> {
  const session = await getSessionToDrive(ctx, sessionId);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'files.find', query));
}

export async function locateFiles(ctx: MemberContext, sessionId: string, body: LocateFiles): Promise<LocatedFiles> {
  const session = await getSessionToDrive(ctx, sessionId);
  return asSeenBy(ctx, session, await askInFolder(ctx, session, 'files.locate', body));
}

export async function readFileText(ctx: MemberContext, sessionId: string, query: FileQuery): Promise<FileText> {
  const session = await getSessionToDrive(ctx, sessionId);
  // The runner has masked the text line by line. Masked as one text, it would lose the lines of a private key.
  const { text, ...facts } = await askInFolder(ctx, session, 'files.text', query);
  return { ...asSeenBy(ctx, session, facts), text };
}
