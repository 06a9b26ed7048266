import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';

type Option<Value> = { value: Value; label: string; icon: LucideIcon };
type Props<Value> = { label: string; options: Option<Value>[]; value: Value | undefined; onChange(value: Value): void };

export function Choice<Value extends string>({ label, options, value, onChange }: Props<Value>): ReactNode {
  const name = useId();
  return (
    <fieldset className="choice">
      <legend>{label}</legend>
      {options.map(({ icon: Icon, ...option }) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          <Icon />
          {option.label}
        </label>
      ))}
    </fieldset>
  );
}
