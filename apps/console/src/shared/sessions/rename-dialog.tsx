import type { Session } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Field, PlainForm } from '../../ui/form.tsx';
import { Modal } from '../../ui/modal.tsx';
import { useAction } from '../../ui/use-action.ts';
import { changeSession } from './change-session.ts';

export function RenameDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const [initialName] = useState(session.title ?? '');
  const [name, setName] = useState(initialName);
  const rename = useAction({ mutationFn: () => changeSession(session.id, { name }), onSuccess: onClose });
  return (
    <Modal title="Rename session" description="Leave it empty to go by its first prompt." onClose={onClose}>
      {/* A name that was not edited must not undo one that was given elsewhere meanwhile. */}
      <PlainForm onSend={() => (name === initialName ? onClose() : rename.mutate())}>
        <Field
          label="Name"
          required={false}
          data-autofocus
          value={name}
          onFocus={(event) => event.target.select()}
          onChange={(event) => setName(event.target.value)}
        />
        <ErrorNote error={rename.error} />
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look="primary" disabled={rename.isPending}>
            Rename
          </Button>
        </footer>
      </PlainForm>
    </Modal>
  );
}
