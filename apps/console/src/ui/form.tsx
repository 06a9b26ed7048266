import { type ComponentProps, type ReactNode, type SyntheticEvent, useId } from 'react';
import { Button } from './button.tsx';
import { ErrorNote } from './callout.tsx';
import { useAction } from './use-action.ts';

export function Field({ label, ...input }: ComponentProps<'input'> & { label: string }): ReactNode {
  return (
    <label className="field">
      {label}
      <input required {...input} />
    </label>
  );
}

/** `options` maps each value to its words. */
type SelectProps = ComponentProps<'select'> & { label: string; options: Record<string, string>; bare?: boolean };

/** A `bare` select is in a row that says what it is for, so only a screen reader gets its label. */
export function Select({ label, options, bare, ...select }: SelectProps): ReactNode {
  const id = useId();
  // A browser would show the first option for a value that has none.
  const unlisted = typeof select.value === 'string' && !(select.value in options) && { [select.value]: select.value };
  return (
    <div className="field" data-bare={bare ? '' : undefined}>
      {!bare && <label htmlFor={id}>{label}</label>}
      <select id={id} aria-label={bare ? label : undefined} {...select}>
        {Object.entries({ ...options, ...unlisted }).map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A form that calls `onSend` in place of loading a page. */
export function PlainForm({
  onSend,
  ...rest
}: ComponentProps<'form'> & { onSend(form: HTMLFormElement): void }): ReactNode {
  function onSubmit(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault();
    onSend(event.currentTarget);
  }
  return <form onSubmit={onSubmit} {...rest} />;
}

/** The form's fields, by their names. */
export type Values = Record<string, string>;

type Props = {
  action: string;
  look?: ComponentProps<typeof Button>['look'];
  /** Shown once it has worked. */
  done?: string;
  /** Empties the fields once it has worked. */
  clears?: boolean;
  run(values: Values): Promise<unknown>;
  children?: ReactNode;
};

/** Keeps what was typed, and says why, if `run` fails. */
export function Form({ action, look = 'primary', done, clears, run, children }: Props): ReactNode {
  const mutation = useAction({
    mutationFn: (form: HTMLFormElement) => run(Object.fromEntries(new FormData(form)) as Values),
    onSuccess: (_, form) => clears && form.reset(),
  });
  return (
    <PlainForm className="form" onInput={() => mutation.isSuccess && mutation.reset()} onSend={mutation.mutate}>
      {children}
      <Button type="submit" look={look} disabled={mutation.isPending}>
        {action}
      </Button>
      <ErrorNote error={mutation.error} />
      {done && mutation.isSuccess && (
        <small role="status" data-tone="good">
          {done}
        </small>
      )}
    </PlainForm>
  );
}
