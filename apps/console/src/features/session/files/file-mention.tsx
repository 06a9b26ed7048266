import './file-mention.css';
import type { FileFacts } from '@farhand/protocol';
import { type ReactNode, use, useLayoutEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import type { Mention } from '../../../shared/markdown/mention.tsx';
import { Said } from '../../../shared/markdown/said.ts';
import { Picture } from '../../../shared/pictures/picture.tsx';
import { FileLink, fileUrl } from './file-link.tsx';
import { useLocated } from './use-located.ts';
import {
  isClearlyPath,
  namesPicture,
  pathInAddress,
  pathInCode,
  pathsInProse,
  type WrittenPath,
} from './written-path.ts';

type Props = { sessionId: string; mention: Mention };
type Found = Pick<FileFacts, 'path'> & Partial<FileFacts>;

/** The machine has only the file as it is now, which must not pass for what the reply spoke of. */
function FilePicture({ sessionId, file, alt }: { sessionId: string; file: Found; alt: string }): ReactNode {
  const { at } = use(Said);
  const isNewer = at && file.changedAt && Date.parse(file.changedAt) > Date.parse(at);
  return (
    <>
      <Picture src={fileUrl(sessionId, file.path, file.version)} alt={alt} />
      {isNewer && <small className="hint">{file.path} has changed since this reply. This is how it looks now.</small>}
    </>
  );
}

/** A reply shows each picture once: where it has it as an image, or else after the paragraph that first names it. */
function NamedPicture({ sessionId, file }: { sessionId: string; file: Found }): ReactNode {
  const mark = useRef<HTMLSpanElement>(null);
  const [slot, setSlot] = useState<Element | null>();
  useLayoutEffect(() => {
    const reply = mark.current?.closest('.markdown');
    if (!reply) return;
    const same = `[data-picture="${CSS.escape(file.path)}"]`;
    const look = (): void => {
      const first = reply.querySelector(`.named-picture${same}`) ?? reply.querySelector(same);
      setSlot(first === mark.current ? first?.closest(':has(> slot)')?.querySelector(':scope > slot') : null);
    };
    const observer = new MutationObserver(look);
    observer.observe(reply, { subtree: true, childList: true, attributeFilter: ['data-picture'] });
    look();
    return () => observer.disconnect();
  }, [file.path]);
  const picture = (
    <span className="named-picture">
      <FilePicture sessionId={sessionId} file={file} alt={file.path} />
    </span>
  );
  return (
    <span ref={mark} data-picture={file.path}>
      {slot && createPortal(picture, slot)}
    </span>
  );
}

function PathMention({ sessionId, mention, written }: Props & { written: WrittenPath }): ReactNode {
  const { kind, label, plain } = mention;
  const { data, errorUpdateCount } = useLocated(sessionId, written.path);
  const isUnknown = data === undefined && errorUpdateCount > 0;

  if (kind === 'image') {
    // If there is no such picture, its frame says why.
    const file: Found = data ?? written;
    const isAsked = data !== undefined || isUnknown;
    return (
      <span className="named-picture" data-picture={file.path}>
        {isAsked ? (
          <FilePicture sessionId={sessionId} file={file} alt={String(label || file.path)} />
        ) : (
          <span className="picture" />
        )}
      </span>
    );
  }

  // With the machine away, a link leads to a page that says so.
  const guess: Found = { path: written.path, kind: namesPicture(written) ? 'picture' : 'file' };
  const file = data ?? (isUnknown && (kind === 'link' || isClearlyPath(written)) ? guess : undefined);
  if (!file) return plain;
  const path = file.kind === 'folder' && file.path ? `${file.path}/` : file.path;
  return (
    <>
      <FileLink className="file-mention" path={path} line={written.line} title={`Open ${path} in Files`}>
        {kind === 'link' ? label : plain}
      </FileLink>
      {file.kind === 'picture' && !written.line && kind !== 'path' && (
        <NamedPicture sessionId={sessionId} file={file} />
      )}
    </>
  );
}

/** Makes a link of each path that the workspace has, and shows a picture in place. */
export function FileMention({ sessionId, mention }: Props): ReactNode {
  const { kind, target, plain } = mention;
  if (kind === 'text') {
    return pathsInProse(target).map(({ text, written }, index) => {
      const word: Mention = { kind, target: text, plain: text };
      // biome-ignore lint/suspicious/noArrayIndexKey: the words of a reply never move
      return written ? <PathMention key={index} sessionId={sessionId} mention={word} written={written} /> : text;
    });
  }
  const written = kind === 'link' || kind === 'image' ? pathInAddress(target) : pathInCode(target);
  return written ? <PathMention sessionId={sessionId} mention={mention} written={written} /> : plain;
}
