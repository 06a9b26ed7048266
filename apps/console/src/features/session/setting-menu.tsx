import '../../shared/sessions/session-menu.css';
import { Check, X } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { changeSession } from '../../shared/sessions/change-session.ts';
import { MAX_MODELS_IN_MENU, ModelDialog } from '../../shared/sessions/model-dialog.tsx';
import { IconButton } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Status } from '../../ui/status.tsx';
import { useAction } from '../../ui/use-action.ts';
import { mayChange, SettingButton, type SettingProps, wordsFor } from './setting-button.tsx';

/** `plain` is drawn while it cannot be changed. A change that is under way still tells how it ends. */
export function SettingMenu({ plain, ...props }: SettingProps & { plain: ReactNode }): ReactNode {
  const { session, kind } = props;
  const [open, setOpen] = useState(true);
  const change = useAction({ mutationFn: (name: string) => changeSession(session.id, { [kind]: name }) });
  const [reported, choices] = [session[kind], session.choices[`${kind}s`]];
  // An engine may report a model by a longer name than the one that chooses it, or one that is not offered.
  const alias = kind === 'model' ? choices.find((name) => reported?.split('-').includes(name)) : undefined;
  const current = reported && choices.includes(reported) ? reported : (alias ?? reported);
  const names = current && !choices.includes(current) ? [current, ...choices] : choices;

  const menu = (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={setOpen}>
      <DropdownMenu.Trigger asChild>
        <SettingButton {...props} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="session-menu" side="top" align="start" sideOffset={4} collisionPadding={8}>
          <DropdownMenu.Label asChild>
            <p>For this session only</p>
          </DropdownMenu.Label>
          {names.map((name) => (
            <DropdownMenu.CheckboxItem
              key={name}
              role="menuitemradio"
              checked={name === current}
              disabled={change.isPending}
              onSelect={() => name === current || change.mutate(name)}
            >
              <Check />
              {wordsFor(kind, name)}
              {wordsFor(kind, name) !== name && <code>{name}</code>}
            </DropdownMenu.CheckboxItem>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
  const search = (
    <>
      <SettingButton {...props} aria-haspopup="dialog" onClick={() => setOpen(!change.isPending)} />
      {open && (
        <ModelDialog
          models={choices}
          current={current ?? undefined}
          onChoose={change.mutate}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
  const picker = kind === 'model' && choices.length > MAX_MODELS_IN_MENU ? search : menu;
  return (
    <>
      {mayChange(props) ? picker : plain}
      {change.isPending && (
        <div className="setting-note" role="status">
          <Status tone="busy">{`Changing the ${kind} to ${wordsFor(kind, change.variables)}…`}</Status>
        </div>
      )}
      {change.error && (
        <div className="setting-note">
          <ErrorNote error={change.error} />
          <IconButton label="Dismiss" icon={X} onClick={change.reset} />
        </div>
      )}
    </>
  );
}
