import { useQuery } from '@tanstack/react-query';
import { Folder } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useState } from 'react';
import { client } from '../../api/client.ts';
import { useRepos, useRunners } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { Composer } from '../../shared/composer/composer.tsx';
import type { ComposerState } from '../../shared/composer/use-composer.ts';
import { RunnerStatus } from '../../shared/machines/connectivity.tsx';
import { RepoSelect } from '../../shared/machines/repo-select.tsx';
import { hasKeyboard, isSubmitKey } from '../../ui/keys.ts';
import { type ChatCommand, isComplete, matchingCommands } from './commands.ts';

type RepoProps = { repoId: string | null; onRepo(repoId: string): void };

function RepoPicker({ repoId, onRepo }: RepoProps): ReactNode {
  const repos = useRepos().data ?? [];
  const runners = useRunners();
  const fresh = useFresh(runners);
  // A chat that has no repo yet defaults to the only one.
  const repo = !repoId && repos.length === 1 ? repos[0] : repos.find(({ id }) => id === repoId);
  const runner = runners.data?.find(({ id }) => id === repo?.runnerId);
  return (
    <>
      <span className="repo-picker">
        <Folder />
        <RepoSelect aria-label="Repo" value={repo?.id ?? null} onChange={onRepo} />
      </span>
      {runner && <RunnerStatus runner={runner} fresh={fresh} />}
    </>
  );
}

type Props = RepoProps & { state: ComposerState; onSend(text: string): void; sendDisabled?: boolean };

/** The composer with a repo picker, and a menu of commands that opens on a slash. */
export function ChatComposer({ state, onSend, sendDisabled, ...repo }: Props): ReactNode {
  const menuId = useId();
  const model = useQuery({ queryKey: ['chat-model'], queryFn: () => client.call('GET /v1/chat-model') }).data;
  const [menu, setMenu] = useState({ text: '', index: 0, dismissed: false });
  if (menu.text !== state.text) setMenu({ text: state.text, index: 0, dismissed: false });
  const commands = menu.dismissed ? [] : matchingCommands(state.text);
  const active = commands[menu.index];

  useLayoutEffect(() => {
    const input = state.input.current;
    if (!input || !hasKeyboard()) return;
    input.focus();
    input.setSelectionRange(input.value.length, input.value.length);
  }, [state.input]);

  function choose(command: ChatCommand): void {
    state.setText(`/${command.name} `);
    state.input.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!active) return;
    const move = (by: number): void =>
      setMenu({ ...menu, index: (menu.index + by + commands.length) % commands.length });
    if (event.key === 'ArrowDown') move(1);
    else if (event.key === 'ArrowUp') move(-1);
    else if (event.key === 'Escape') setMenu({ ...menu, dismissed: true });
    else if (event.key === 'Tab' && !event.shiftKey) choose(active);
    else if (isSubmitKey(event) && !isComplete(state.text, active)) choose(active);
    else return;
    event.preventDefault();
  }

  return (
    <div className="chat-composer">
      {active && (
        <div className="composer-menu command-menu" id={menuId} role="listbox" aria-label="Commands">
          {commands.map((command) => (
            <button
              key={command.name}
              id={`${menuId}-${command.name}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={command === active}
              onClick={() => choose(command)}
            >
              <code>{command.usage}</code>
              <span className="clip">{command.summary}</span>
            </button>
          ))}
        </div>
      )}
      <Composer
        state={state}
        onSend={onSend}
        sendDisabled={sendDisabled}
        onKeyDown={onKeyDown}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={active && menuId}
        aria-activedescendant={active && `${menuId}-${active.name}`}
        placeholder={model && model.kind !== 'commands' ? 'Ask, or type / for commands' : 'Type / for commands'}
      >
        <RepoPicker {...repo} />
      </Composer>
      {model && (
        <p className="hint chat-model" title={model.hint ?? undefined}>
          {model.kind === 'commands' ? `${model.label}. ${model.hint}` : `Answers come from ${model.label}.`}
        </p>
      )}
    </div>
  );
}
