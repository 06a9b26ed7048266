import { type KeyboardEventHandler, type ReactNode, useLayoutEffect, useRef } from 'react';
import { Button } from '../../ui/button.tsx';
import type { EditableBrief } from './use-brief.ts';

export function BriefField({ brief, onKeyDown }: { brief: EditableBrief; onKeyDown: KeyboardEventHandler }): ReactNode {
  const { text, isEdited } = brief;
  const box = useRef<HTMLTextAreaElement>(null);
  const selection = useRef<[number, number]>([0, 0]);
  // A newer brief would move the caret to the end, just as the person is about to type.
  useLayoutEffect(() => {
    if (text && !isEdited && document.activeElement === box.current)
      box.current?.setSelectionRange(...selection.current);
  }, [text, isEdited]);
  return (
    <div>
      <label className="field">
        Brief
        <textarea
          ref={box}
          className="brief"
          spellCheck={false}
          value={text}
          onChange={(event) => brief.edit(event.target.value)}
          onSelect={({ currentTarget }) => {
            selection.current = [currentTarget.selectionStart, currentTarget.selectionEnd];
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="brief-note">
        <small className="hint">It is all that the agent is told of the work so far. Secrets are masked.</small>
        {isEdited && <Button onClick={brief.dropEdits}>Drop my edits</Button>}
      </div>
    </div>
  );
}
