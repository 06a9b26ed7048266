import { CircleAlert, FileIcon, Paperclip, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useStore } from '../../lib/store.ts';
import { useWindowEvent } from '../../lib/use-window-event.ts';
import { IconButton } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';
import type { Attachments } from './attachments.ts';

type Props = { attachments: Attachments };

/** A file dropped anywhere is taken, since the browser would otherwise leave the page to show it. */
function useDrop(attachments: Attachments): boolean {
  const [over, setOver] = useState(false);

  function onDrag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') attachments.add(event.dataTransfer.files);
  }
  useWindowEvent('dragover', onDrag);
  useWindowEvent('dragleave', onDrag);
  useWindowEvent('drop', onDrag);
  return over;
}

export function AttachButton({ attachments }: Props): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const over = useDrop(attachments);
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

export function AttachedFiles({ attachments }: Props): ReactNode {
  return (
    <ul className="attached" aria-label="Attachments" aria-live="polite">
      {useStore(attachments).map(({ id, name, path, problem }) => (
        <li key={id} data-tone={problem ? 'bad' : 'muted'}>
          {problem ? <CircleAlert /> : <FileIcon />}
          <span className={problem ? 'text' : 'clip'} title={path}>
            {name}
            {problem && <Prose>{` was not attached. ${problem}`}</Prose>}
          </span>
          {!path && !problem && <span className="hint">Sending…</span>}
          <IconButton label={`Remove ${name}`} icon={X} onClick={() => attachments.remove(id)} />
        </li>
      ))}
    </ul>
  );
}
