import type { Session } from '@farhand/protocol';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.tsx';
import { ErrorNote } from '../ui/callout.tsx';
import { Field } from '../ui/form.tsx';
import { Modal } from '../ui/modal.tsx';
import { changeSession } from './change-session.ts';

export function RenameDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const [name, setName] = useState(session.title ?? '');
  const rename = useMutation({ mutationFn: () => changeSession(session.id, { name }), onSuccess: onClose });
  return (
    <Modal title="Rename session" description="Leave it empty to go by its first prompt." onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          rename.mutate();
        }}
      >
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
      </form>
    </Modal>
  );
}
