import type { Runner } from '@farhand/protocol';
import { FolderPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { startDialog } from '../sessions/open-start-dialog.ts';
import { CloneRows } from './clone-rows.tsx';

/** The end of a machine's card, for someone who may add repos to it. */
export function AddRepoRows({ runner, isEmpty }: { runner: Runner; isEmpty: boolean }): ReactNode {
  if (!runner.roots) return null;
  return (
    <>
      <CloneRows runner={runner} />
      <li className="row">
        {isEmpty && <span className="row-main row-note">No repos yet.</span>}
        <Button
          look={isEmpty ? 'primary' : 'quiet'}
          icon={FolderPlus}
          aria-label={`Add repo on ${runner.name}`}
          onClick={() => startDialog.set({ addsRepoOn: runner.id })}
        >
          Add repo
        </Button>
      </li>
    </>
  );
}
