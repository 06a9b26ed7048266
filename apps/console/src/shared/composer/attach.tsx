import './attach.css';
import { CircleAlert, FileIcon, Paperclip, X } from 'lucide-react';
import { type ClipboardEvent, type ReactNode, type RefObject, useRef, useState } from 'react';
import { useStore } from '../../lib/store.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { IconButton } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';
import type { Attached } from './attachments.ts';
import type { Outgoing } from './outgoing.ts';

type Attachments = Outgoing<Attached> & { add(files: Iterable<File>): void };
type Props = { attachments: Attachments };

/** A file dropped anywhere is taken, since the browser would otherwise leave the page to show it. */
function useDrop(attachments: Attachments, picker: RefObject<HTMLElement | null>): boolean {
  const [over, setOver] = useState(false);

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    // A dialog that takes files comes before the page behind it.
    if (document.querySelector('[role=dialog] .attach')?.contains(picker.current) === false) return;
    setOver(event.type === 'dragover');
    if (event.type === 'drop') attachments.add(event.dataTransfer.files);
  }
  useWindowEvent('dragover', onDrag);
  useWindowEvent('dragleave', onDrag);
  useWindowEvent('drop', onDrag);
  return over;
}

export function attachPasted(event: ClipboardEvent, attachments: Attachments): void {
  const { files, types } = event.clipboardData;
  // Cells copied from a spreadsheet come with a picture of themselves, and the text is what was meant.
  if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
  event.preventDefault();
  attachments.add(files);
}

export function AttachButton({ attachments }: Props): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const over = useDrop(attachments, picker);
  return (
    <span className="attach" data-over={over ? '' : undefined}>
      <IconButton label="Attach a file" icon={Paperclip} onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attachments.add(target.files ?? []);
          target.value = '';
        }}
      />
    </span>
  );
}

/** With `isHeld`, the files wait in the browser, and are not on their way yet. */
export function AttachedFiles({ attachments, isHeld }: Props & { isHeld?: boolean }): ReactNode {
  return (
    <ul className="attached" aria-label="Attachments" aria-live="polite">
      {useStore(attachments).map(({ id, name, path, problem }) => (
        <li key={id} data-tone={problem ? 'bad' : 'muted'}>
          {problem ? <CircleAlert /> : <FileIcon />}
          <span className={problem ? 'text' : 'clip'} title={path}>
            {name}
            {problem && <Prose>{` was not attached. ${problem}`}</Prose>}
          </span>
          {!path && !problem && !isHeld && <span className="hint">Sending…</span>}
          <IconButton label={`Remove ${name}`} icon={X} onClick={() => attachments.remove(id)} />
        </li>
      ))}
    </ul>
  );
}
